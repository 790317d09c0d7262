#include "invoicing/documents/causes.h"

#include <inttypes.h>

#include "accounts/pricing/rounding.h"

#define AND_OTHERS " and others"

enum {
    SOURCES_NAMED_MAX = 16
};

static bool has_rounding(const GArray *lines)
{
    for (guint i = 0; i < lines->len; i++)
        if (g_array_index(lines, Line, i).kind == LINE_ROUNDING)
            return true;
    return false;
}

static bool is_repriced(const GArray *lines)
{
    for (guint i = 0; i < lines->len; i++)
        if (g_array_index(lines, Line, i).quantity < 0)
            return true;
    return has_rounding(lines);
}

static bool has_meter(const GArray *lines, const Meter *meter)
{
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = &g_array_index(lines, Line, i);
        if (line->meter && meter_hourly(line->meter) == meter_hourly(meter))
            return true;
    }
    return false;
}

/* The source of a price starts with its meter. */
static bool prices_new_meter(const Cause *cause, const GArray *lines, const GArray *billed)
{
    for (guint i = 0; i < lines->len && text_equal(cause->kind, CAUSE_PRICE); i++) {
        const Meter *meter = g_array_index(lines, Line, i).meter;
        g_autofree char *start = meter ? g_strconcat(meter->name, " on ", NULL) : NULL;
        if (meter && g_str_has_prefix(cause->source, start) && !has_meter(billed, meter))
            return true;
    }
    return false;
}

Range causes_range(Range month, const GArray *lines)
{
    return has_rounding(lines) ? rounding_range(month) : month;
}

/* The length of the kind as a document states it. */
static size_t stated_length(const Cause *cause)
{
    return strlen(cause->kind) -
           (g_str_has_suffix(cause->kind, CAUSE_TO_APPROVE) ? strlen(CAUSE_TO_APPROVE) : 0);
}

static bool is_same_kind(const Cause *left, const Cause *right)
{
    return stated_length(left) == stated_length(right) &&
           strncmp(left->kind, right->kind, stated_length(left)) == 0;
}

bool causes_need_approval(const GArray *causes)
{
    for (guint i = 0; i < causes->len; i++)
        if (g_str_has_suffix(g_array_index(causes, Cause, i).kind, CAUSE_TO_APPROVE))
            return true;
    return false;
}

StatedCauses causes_state(const GArray *causes, const GArray *lines, const GArray *billed,
                          int64_t epoch)
{
    GString *kinds = g_string_new(NULL), *evidence = g_string_new(NULL);
    g_string_printf(evidence, "reconciliation %" PRId64, epoch);
    const Cause *previous = NULL;
    bool has_others = false, names_prices = is_repriced(lines);
    for (guint i = 0, named = 0; i < causes->len; i++) {
        const Cause *cause = &g_array_index(causes, Cause, i);
        if (!names_prices && !prices_new_meter(cause, lines, billed) &&
            (text_equal(cause->kind, CAUSE_PRICE) || text_equal(cause->kind, CAUSE_ALIAS)))
            continue;
        bool is_new_kind = !previous || !is_same_kind(previous, cause);
        if (is_new_kind)
            g_string_append_printf(kinds, "%s%.*s", kinds->len ? "," : "",
                                   (int)stated_length(cause), cause->kind);
        if (!*cause->source || named == SOURCES_NAMED_MAX)
            has_others = true;
        else if (is_new_kind || !text_equal(previous->source, cause->source))
            g_string_append_printf(evidence, "%s %s", named++ ? "," : ":", cause->source);
        previous = cause;
    }
    g_string_append(evidence, has_others ? AND_OTHERS : "");
    g_string_append(kinds, previous ? "" : CAUSE_DRIFT);
    return (StatedCauses){g_string_free(kinds, false), g_string_free(evidence, false)};
}

void causes_clear(StatedCauses *stated)
{
    g_clear_pointer(&stated->kinds, g_free);
    g_clear_pointer(&stated->evidence, g_free);
}

char *causes_translate_evidence(const Document *document, const Phrase *catalogue)
{
    if (catalogue != chinese || text_equal(document->causes, CAUSE_VOID))
        return g_strdup(document->evidence);
    bool has_others = g_str_has_suffix(document->evidence, AND_OTHERS);
    g_autofree char *named = g_strndup(
        document->evidence, strlen(document->evidence) - (has_others ? strlen(AND_OTHERS) : 0));
    g_auto(GStrv) parts = g_strsplit(named, ": ", 2);
    if (!parts[0])
        return g_steal_pointer(&named);
    /* A comma may also be in an id, or between the tiers of a price. */
    g_auto(GStrv) sources = g_regex_split_simple(
        ", (?=(?:session|events of|gap|questioned gap|adjustment|alias of|contract from|change|"
        "\\w+ on) )",
        parts[1] ? parts[1] : "", 0, 0);
    g_autofree char *reconciliation = message_translate(parts[0], WORDING_CHINESE);
    GString *text = g_string_new(reconciliation);
    for (char **source = sources; *source; source++) {
        g_autofree char *translation = message_translate(*source, WORDING_CHINESE);
        g_string_append_printf(text, "%s%s", source == sources ? "：" : "、", translation);
    }
    return g_string_free(g_string_append(text, has_others ? " 等" : ""), false);
}
