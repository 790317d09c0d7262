#include "flow/response.h"

#include "flow/account.h"
#include "flow/journal.h"
#include "flow/nodes.h"
#include "flow/notices.h"
#include "flow/standing.h"
#include "flow/usage.h"
#include "model/notice.h"
#include "store/findings.h"
#include "store/state.h"

char *finding_message(const Context *context, const Finding *finding)
{
    g_autofree char *arguments = notice_arguments(finding, "", &context->settings.currency);
    return words_render(english, finding->code, arguments);
}

static void audit_finding(Context *context, const char *code, const Finding *finding)
{
    g_autofree char *why = finding_message(context, finding);
    audit(context, code, "id", decimal_format(finding->id, 1, 0).text, "tenant", finding->tenant,
          "kind", finding->kind, "severity", severity_names[finding->severity], "after",
          response_names[finding->response], "why", why);
}

void finding_raise(Context *context, Finding *finding)
{
    finding->raised_ms = finding->escalated_ms = context->now_ms;
    store_put_finding(context->store, finding);
    audit_finding(context, "finding.raised", finding);
    if (finding->severity > SEVERITY_LOW)
        notify_of_finding(context, finding);
}

void finding_close(Context *context, Finding *finding, FindingState state)
{
    const char *before = NAME_IN(finding_state_names, finding->state);
    finding->state = state;
    finding->closed_ms = context->now_ms;
    finding->note = context->reason && state < FINDING_EXPIRED ? context->reason : "";
    store_put_finding(context->store, finding);
    audit(context, "finding.closed", "id", decimal_format(finding->id, 1, 0).text, "tenant",
          finding->tenant, "before", before, "after", finding_state_names[state]);
    if (finding_blocks(finding))
        store_put_mark(context->store, RECOUNT_MARK, 1);
}

void finding_raise_review(Context *context, const char *code, const char *const *names_and_values)
{
    g_autofree char *arguments = words_pack(names_and_values);
    json_auto_t *parsed = json_loads(arguments, 0, NULL);
    Finding finding = finding_blank(FINDING_BOOKS, words_argument(parsed, "tenant"),
                                    (Range){context->now_ms, context->now_ms + 1});
    lock_findings(context->store);
    g_autoptr(GArray) open = store_list_open_findings(context->store, finding.tenant);
    for (guint i = 0; i < open->len; i++)
        if (text_equal(g_array_index(open, Finding, i).code, code) &&
            text_equal(g_array_index(open, Finding, i).arguments, arguments))
            return;
    finding.code = code;
    finding.arguments = arguments;
    finding.severity = SEVERITY_MEDIUM;
    finding_raise(context, &finding);
}

/* Of the whole months that the finding touches, by day. */
static void keep_snapshot(Context *context, const Finding *finding)
{
    g_auto(Account) account = account_load(context, finding->tenant);
    const Calendar *calendar = &account.calendar;
    Range months =
        range_hull(calendar_month(calendar, calendar_month_at(calendar, finding->span.from_ms)),
                   calendar_month(calendar, calendar_month_at(calendar, finding->span.to_ms - 1)));
    g_autoptr(Tally) days =
        tally_new((Windows){WINDOWS_DAY, calendar, .skus = account.tariff.skus}, false);
    usage_read_tumbling(context, finding->tenant, months, days);
    const GPtrArray *rows = tally_rows(days, NULL);
    if (rows)
        store_add_snapshot(context->store, finding->id, rows);
}

static void start_recovery(Context *context, const Finding *finding)
{
    keep_snapshot(context, finding);
    json_auto_t *behind = json_loads(finding->behind, 0, NULL);
    if (text_equal(finding->kind, FINDING_GAP))
        node_want_again(context->store, words_argument(behind, "nodes"), finding->span, NULL);
}

static void act(Context *context, FindingChange *change, Responses *responses)
{
    Finding *finding = &change->finding;
    if (finding_blocks(finding))
        start_recovery(context, finding);
    if (change->response == RESPONSE_CORRECT && change->severity > SEVERITY_LOW)
        store_put_mark(context->store, RECOUNT_MARK, 1);
    bool freezes = change->response == RESPONSE_FREEZE;
    bool has_frozen = freezes && standing_freeze(context, finding->tenant, true);
    responses->frozen += has_frozen;
    if (change->severity == SEVERITY_LOW ||
        (freezes && !has_frozen && change->news == NEWS_ESCALATES))
        return;
    Finding told = *finding;
    told.severity = change->severity;
    told.response = change->response;
    notify_of_finding(context, &told);
}

void respond(Context *context, const Examination *examination, bool may_freeze,
             Responses *responses)
{
    for (guint i = 0; i < examination->changes->len; i++) {
        FindingChange change = g_array_index(examination->changes, FindingChange, i);
        Finding *finding = &change.finding;
        if (change.news == NEWS_ENDED) {
            finding_close(context, finding, FINDING_CLEARED);
            responses->cleared++;
            responses->released += finding_blocks(finding);
            continue;
        }
        if (change.response == RESPONSE_FREEZE && !may_freeze) {
            finding->spared = SPARED_BY_BREAKER;
            change.response = finding->response =
                finding_blocks(finding) ? RESPONSE_BLOCK : RESPONSE_REVIEW;
        }
        store_put_finding(context->store, finding);
        if (change.news < NEWS_ESCALATES)
            continue;
        bool is_new = change.news == NEWS_RAISED;
        ++*(is_new ? &responses->raised : &responses->escalated);
        audit_finding(context, is_new ? "finding.raised" : "finding.escalated", finding);
        act(context, &change, responses);
    }
}
