#include <inttypes.h>

#include "detection/detectors/detectors.h"
#include "detection/findings/remedy.h"
#include "detection/findings/review_flow.h"
#include "format/cell.h"
#include "format/table_writer.h"
#include "platform/kernel/call.h"
#include "platform/kernel/operation.h"
#include "platform/kernel/parameter.h"
#include "platform/notify/findings_sql.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenants_sql.h"

// clang-format off
#define FINDING_FILTERS                                                                            \
    TENANT_FILTER,                                                                                 \
    {"kind", PARAMETER_CHOICE, "only findings of this kind", finding_kinds,                        \
     .placeholder = "KIND"},                                                                       \
    {"severity", PARAMETER_CHOICE, "only findings of this severity", severity_names},              \
    RANGE_FILTER
#define FINDING_ID                                                                                 \
    {"id", PARAMETER_COUNT, "the finding's id, from `findings list`", .required = true,            \
     .positional = true}
// clang-format on

static const Column columns[] = {
    {"id", COLUMN_COUNT, .key_rank = 1},
    {"raised", COLUMN_TIME, .programs_only = true},
    {"start", COLUMN_TIME},
    {"end", COLUMN_TIME, .programs_only = true},
    {"tenant"},
    {"kind"},
    {"severity", .choices = severity_names},
    {"action"},
    {"state"},
    {"amount", COLUMN_MONEY},
    {"cause"},
    {"message", .is_slow = true},
    {"sessions", .programs_only = true, .is_slow = true},
    {"nodes", .programs_only = true, .is_slow = true},
    {"keys", .programs_only = true, .is_slow = true},
    {"spared", .programs_only = true},
    {"remedy", .programs_only = true, .is_slow = true},
    {"closed", COLUMN_TIME, .programs_only = true},
    {"reason", .programs_only = true},
    {"code", .programs_only = true},
    {"arguments", .programs_only = true},
    {"clue", .programs_only = true, .is_slow = true},
    {"blocks", .programs_only = true},
    {"closed_by", .programs_only = true},
    {"api_key", .programs_only = true},
    {"expected", COLUMN_MONEY, .programs_only = true},
    {"exposure_limit", COLUMN_MONEY, .programs_only = true},
    {0},
};

/* Passes the finding's row to `take`. The other arguments are for the slow columns, or NULL. */
static bool offer_finding(Call *call, bool (*take)(Call *call, const Cell *cells),
                          const Finding *finding, const char *message, const char *remedy,
                          const json_t *details)
{
    const Zone *zone = call->context->settings.zone;
    const Currency *currency = tenant_currency(call->context, finding->tenant);
    bool is_surge = text_equal(finding->kind, FINDING_SURGE);
    return take(call,
                (const Cell[]){COUNT_CELL(finding->id),
                               TIME_CELL(finding->raised_ms, zone),
                               TIME_CELL(finding->span.from_ms, zone),
                               TIME_CELL(finding->span.to_ms, zone),
                               TEXT_CELL(finding->tenant),
                               TEXT_CELL(finding->kind),
                               TEXT_CELL(NAME_IN(severity_names, finding->severity)),
                               TEXT_CELL(NAME_IN(response_names, finding->response)),
                               TEXT_CELL(NAME_IN(finding_state_names, finding->state)),
                               finding->amount_at_risk == AT_RISK_UNKNOWN
                                   ? NO_CELL
                                   : MONEY_CELL(finding->amount_at_risk, currency),
                               TEXT_CELL(finding->cause),
                               TEXT_CELL(message),
                               TEXT_CELL(words_argument(details, "sessions")),
                               TEXT_CELL(words_argument(details, "nodes")),
                               TEXT_CELL(words_argument(details, "keys")),
                               TEXT_CELL(finding->spared),
                               TEXT_CELL(finding->state == FINDING_OPEN ? remedy : ""),
                               finding->closed_ms ? TIME_CELL(finding->closed_ms, zone) : NO_CELL,
                               TEXT_CELL(finding->comment),
                               TEXT_CELL(finding->code),
                               TEXT_CELL(finding->arguments),
                               TEXT_CELL(words_argument(details, "clue")),
                               TEXT_CELL(finding_holds_documents(finding) ? "yes" : "no"),
                               TEXT_CELL(finding->closed_by),
                               TEXT_CELL(finding->api_key),
                               is_surge ? MONEY_CELL(finding->expected_amount, currency) : NO_CELL,
                               is_surge ? MONEY_CELL(finding->exposure_limit, currency) : NO_CELL});
}

static bool give_finding(Call *call, const Finding *finding)
{
    if (offer_finding(call, call_passes_over, finding, NULL, NULL, NULL))
        return call_needs_rows(call);
    const Currency *currency = tenant_currency(call->context, finding->tenant);
    g_autofree char *arguments = notice_arguments(finding, "", "", currency);
    g_autofree char *message = words_render(call_words(call), finding->code, arguments);
    g_autofree char *remedy = finding_remedy(finding, currency);
    json_auto_t *details = json_loads(finding->details, 0, NULL);
    return offer_finding(call, call_row, finding, message, remedy, details);
}

typedef struct {
    Call *call;
    Range range;
} Filter;

static bool selects(const Finding *finding, void *data)
{
    const Filter *filter = data;
    const Argument *kind = call_argument(filter->call, "kind"),
                   *severity = call_argument(filter->call, "severity");
    return call_selects(filter->call, "tenant", finding->tenant) &&
           (!kind || text_equal(finding_kinds[kind->choice], finding->kind)) &&
           (!severity || severity->choice == finding->severity) &&
           range_touches(filter->range, finding->span);
}

static bool list_finding(const Finding *finding, void *data)
{
    Filter *filter = data;
    return (finding->state != FINDING_OPEN && !call_is_on(filter->call, "all")) ||
           !selects(finding, filter) || give_finding(filter->call, finding);
}

static bool list_findings(Call *call, GError **error)
{
    Filter filter = {call};
    if (!call_range(call, call->context->settings.zone, &filter.range, error))
        return false;
    store_visit_findings(call->context->store, call_first_number(call),
                         call_is_on(call, "newest-first"), list_finding, &filter);
    return true;
}

const Operation findings_list_operation = {
    .command = "findings list",
    .summary = "List open findings: abnormal use, gaps and other incidents to review",
    .method = "GET",
    .route = "/api/v1/findings",
    .roles = FOR_READERS,
    .parameters = (const Parameter[]){FINDING_FILTERS,
                                      {"all", PARAMETER_SWITCH, "include closed findings"},
                                      NEWEST_FIRST,
                                      IN_LANGUAGE,
                                      {0}},
    .columns = columns,
    .handle = list_findings,
};

static bool find_finding(const Call *call, Finding *finding, GError **error)
{
    return review_find(call->context->store, call_argument(call, "id")->count, finding, error);
}

static bool show_finding(Call *call, GError **error)
{
    Finding finding;
    if (!find_finding(call, &finding, error))
        return false;
    if (call->format != FORMAT_TABLE)
        return give_finding(call, &finding);
    const Settings *settings = &call->context->settings;
    const char *remedy = finding.state == FINDING_OPEN ? finding_notice_codes(&finding).remedy : "";
    g_autofree char *arguments =
        notice_arguments(&finding, "", remedy, tenant_currency(call->context, finding.tenant));
    g_autofree char *text = notice_text(call_words(call), arguments);
    table_writer_remark(call->writer,
                        "Finding %" PRId64 "%s%s: %s, %s, %s%s%s\nFrom %s to %s\n\n%s", finding.id,
                        *finding.tenant ? " on " : "", finding.tenant, finding.kind,
                        NAME_IN(severity_names, finding.severity),
                        NAME_IN(finding_state_names, finding.state), *finding.comment ? ": " : "",
                        finding.comment, instant_format(finding.span.from_ms, settings->zone).text,
                        instant_format(finding.span.to_ms, settings->zone).text, text);
    if (*finding.closed_by)
        table_writer_remark(call->writer, "Closed by %s at %s", finding.closed_by,
                            instant_format(finding.closed_ms, settings->zone).text);
    return true;
}

const Operation findings_show_operation = {
    .command = "findings show",
    .summary = "Show a finding's figures, its likely cause, and what to do",
    .method = "GET",
    .route = "/api/v1/findings/{id}",
    .roles = FOR_READERS,
    .parameters = (const Parameter[]){FINDING_ID, IN_LANGUAGE, {0}},
    .columns = columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = show_finding,
};

static bool show_snapshot(Call *call, GError **error)
{
    Finding finding;
    if (!find_finding(call, &finding, error))
        return false;
    Tenant tenant = tenant_default(finding.tenant);
    store_get_tenant(call->context->store, finding.tenant, &tenant);
    const Zone *zone = context_zone(call->context, tenant.timezone);
    g_autoptr(GArray) rows = store_list_snapshot(call->context->store, finding.id);
    for (guint i = 0; i < rows->len; i++) {
        const Usage *usage = &g_array_index(rows, Usage, i);
        call_cells(call, TIME_CELL(usage->window.from_ms, zone),
                   TIME_CELL(usage->window.to_ms, zone), TEXT_CELL(usage->meter->name),
                   TEXT_CELL(usage->sku), QUANTITY_CELL(usage->quantity, usage->meter),
                   UNIT_CELL(usage->meter));
    }
    return true;
}

const Operation findings_snapshot_operation = {
    .command = "findings snapshot",
    .summary = "Show a tenant's usage as it was when a finding put its invoice on hold",
    .method = "GET",
    .route = "/api/v1/findings/{id}/snapshot",
    .roles = FOR_READERS,
    .parameters = (const Parameter[]){FINDING_ID, {0}},
    .columns = (const Column[]){{"start", COLUMN_TIME},
                                {"end", COLUMN_TIME},
                                {"meter"},
                                {"sku"},
                                {"quantity", COLUMN_QUANTITY},
                                {"unit", COLUMN_UNIT},
                                {0}},
    .handle = show_snapshot,
};

static bool read_ids(const char *text, GArray *ids, GError **error)
{
    g_auto(GStrv) parts = g_strsplit_set(text, ", ", -1);
    for (char **part = parts; *part; part++) {
        int64_t id = 0;
        if (**part && !decimal_parse(*part, 0, INT64_MAX, &id, NULL))
            return fail(error, ERROR_USAGE,
                        "ids: \"%s\" is not a finding's id; give numbers such as 4,7",
                        text_excerpt(*part).text);
        if (**part)
            g_array_append_val(ids, id);
    }
    return true;
}

static bool has_filter(const Call *call)
{
    static const Parameter filters[] = {FINDING_FILTERS};
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++)
        if (call_argument(call, filters[i].name))
            return true;
    return call_is_on(call, "all");
}

static bool resolve_findings(Call *call, GError **error)
{
    const char *named = call_text(call, "ids");
    if (!named == !has_filter(call))
        return fail(error, ERROR_USAGE,
                    "give either the findings' ids, or filters such as %s low, or %s",
                    call_label(call, "severity").text, call_label(call, "all").text);
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(int64_t)),
                      resolved = g_array_new(false, false, sizeof(Finding));
    Filter filter = {call};
    Review review = {named ? ids : NULL, selects, &filter,
                     (FindingState)(FINDING_CONFIRMED + call_argument(call, "as")->choice),
                     resolved};
    if ((named && !read_ids(named, ids, error)) ||
        !call_range(call, call->context->settings.zone, &filter.range, error) ||
        !review_resolve_findings(call->context, &review, error))
        return false;
    for (guint i = 0; i < resolved->len; i++)
        give_finding(call, &g_array_index(resolved, Finding, i));
    call_say(call, "%u finding%s %s.", resolved->len, resolved->len == 1 ? " is" : "s are",
             finding_state_names[review.state]);
    if (review.unfrozen)
        call_say(call, "Tenants unfrozen: %" PRId64 ".", review.unfrozen);
    if (review.keys_unfrozen)
        call_say(call, "API keys unfrozen: %" PRId64 ".", review.keys_unfrozen);
    if (review.gaps_left)
        call_warn(call, "Gaps that keep an invoice on hold, left for `gaps resolve`: %" PRId64 ".",
                  review.gaps_left);
    call->follow_up.issues_released = review.released > 0;
    return true;
}

static const char *const resolutions[] = {"confirmed", "dismissed", "planned", NULL};

const Operation findings_resolve_operation = {
    .command = "findings resolve",
    .summary = "Close findings as confirmed, dismissed or planned",
    .method = "POST",
    .route = "/api/v1/findings/resolve",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters =
        (const Parameter[]){{"ids", PARAMETER_LONG_NAME,
                             "the findings' ids, from `findings list`, separated by commas",
                             .positional = true},
                            {"as", PARAMETER_CHOICE,
                             "the resolution: confirmed keeps the usage out of the baseline; "
                             "dismissed and planned lift a freeze",
                             resolutions, .required = true},
                            FINDING_FILTERS,
                            {"all", PARAMETER_SWITCH, "close every open finding"},
                            REQUIRED_REASON("why the findings are closed, for the audit log"),
                            {0}},
    .columns = columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = resolve_findings,
};

static bool reopen_finding(Call *call, GError **error)
{
    Finding finding;
    if (!review_reopen_finding(call->context, call_argument(call, "id")->count, &finding, error))
        return false;
    give_finding(call, &finding);
    call_say(call, "Finding %" PRId64 " is open.", finding.id);
    if (finding_holds_documents(&finding))
        call_say(call, "It holds any invoice or debit note for its time that is not yet issued.");
    if (finding.response == RESPONSE_FREEZE)
        call_say(call, "Reopening does not freeze %s; `tenants freeze` does.", finding.tenant);
    return true;
}

const Operation findings_reopen_operation = {
    .command = "findings reopen",
    .summary = "Put a closed finding back in the review queue",
    .method = "POST",
    .route = "/api/v1/findings/{id}/reopen",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_NONE,
    .parameters =
        (const Parameter[]){
            FINDING_ID, REQUIRED_REASON("why the finding is reopened, for the audit log"), {0}},
    .columns = columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = reopen_finding,
};
