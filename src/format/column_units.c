#include "format/column_units.h"

#include "base/currency.h"

const char *column_unit_start(const char *heading)
{
    static const char *const brackets[][2] = {{"(", ")"}, {"[", "]"}, {"【", "】"}};
    for (size_t i = 0; i < G_N_ELEMENTS(brackets); i++)
        if (g_str_has_suffix(heading, brackets[i][1]))
            return strstr(heading, brackets[i][0]);
    return NULL;
}

char *column_unit_of(const char *heading)
{
    g_autofree char *narrow = g_strstrip(text_narrow(heading));
    const char *start = column_unit_start(narrow);
    if (!start)
        return NULL;
    const char *first = g_utf8_next_char(start), *end = g_utf8_prev_char(strchr(start, '\0'));
    return g_strstrip(g_strndup(first, (gsize)(end - first)));
}

/* Patterns of columns and of their units. The group `currency` must name the store's. */
static const char *const units[][2] = {
    {"tax_rate|discount|share", "%|percent|百分比"},
    {"low_balance|exposure_limit", "(?<currency>.+)"},
    {"monthly_budget|commitment", "(?<currency>.+?)( ?/ ?(month|月)| per month)?"},
    {"price", ".+"},
    {"cost", "(?<currency>.+?)(( ?/ ?| per )((GPU[ -])?(hour|hr|h)|小时|卡时))?"},
    {".*_seconds", "s|seconds|秒"},
    {"payment_days", "days|天"},
    {"daily_card_hours", "h|hours|GPU-hours|小时|卡时"},
    {"gpus", "张|卡|块|个"},
    {"cpus", "cores|核|个"},
    {".*_gib", "GiB"},
    {".*_tokens", "tokens|个"},
};

static GRegex *whole(const char *pattern)
{
    g_autofree char *anchored = g_strconcat("^(?:", pattern, ")$", NULL);
    return g_regex_new(anchored, G_REGEX_CASELESS, 0, NULL);
}

bool column_unit_fits(const char *column, const char *unit, const char *currency_code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        g_autoptr(GRegex) columns = whole(units[i][0]), allowed = whole(units[i][1]);
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(columns, column, 0, NULL) || !g_regex_match(allowed, unit, 0, &match))
            continue;
        g_autofree char *currency = g_match_info_fetch_named(match, "currency");
        return !currency || currency_is_named(currency_code, currency);
    }
    return false;
}
