#include "detection/findings/response_flow.h"

#include "accounts/receivables/account_flow.h"
#include "accounts/receivables/account_status_flow.h"
#include "accounts/receivables/api_keys_flow.h"
#include "accounts/receivables/label_suspensions_sql.h"
#include "accounts/receivables/wallets_sql.h"
#include "detection/detectors/counted_usage_sql.h"
#include "detection/detectors/detectors.h"
#include "detection/findings/questions_flow.h"
#include "detection/findings/remedy.h"
#include "metering/live/usage_flow.h"
#include "metering/nodes/nodes_flow.h"
#include "platform/db/state.h"
#include "platform/kernel/audit_flow.h"
#include "platform/notify/findings_sql.h"
#include "platform/notify/notices_flow.h"
#include "platform/notify/raise_finding_flow.h"

void response_close_finding(Context *context, Finding *finding, FindingState state)
{
    const char *before = NAME_IN(finding_state_names, finding->state);
    finding->state = state;
    finding->closed_ms = context->now_ms;
    finding->closed_by = state < FINDING_EXPIRED ? context->actor : "";
    finding->comment = context->reason && state < FINDING_EXPIRED ? context->reason : "";
    store_put_finding(context->store, finding);
    audit(context, "finding.closed", "id", decimal_format(finding->id, 1, 0).text, "tenant",
          finding->tenant, "before", before, "after", finding_state_names[state]);
    if (finding_holds_documents(finding))
        store_put_counter(context->store, RECOUNT_COUNTER, 1);
}

void response_clear_review(Context *context, const char *code, const char *tenant,
                           const char *period)
{
    g_autoptr(GArray) open = store_list_open_findings(context->store, tenant);
    for (guint i = 0; i < open->len; i++) {
        Finding *finding = &g_array_index(open, Finding, i);
        json_auto_t *arguments = json_loads(finding->arguments, 0, NULL);
        if (text_equal(finding->code, code) &&
            text_equal(words_argument(arguments, "period"), period))
            response_close_finding(context, finding, FINDING_CLEARED);
    }
}

/* Stores the tenant's daily usage for the whole months that the finding touches. */
static void keep_snapshot(Context *context, const Finding *finding)
{
    g_auto(Account) account = account_load(context, finding->tenant);
    const Calendar *calendar = &account.calendar;
    Range months =
        range_hull(calendar_month(calendar, calendar_month_at(calendar, finding->span.from_ms)),
                   calendar_month(calendar, calendar_month_at(calendar, finding->span.to_ms - 1)));
    g_autoptr(Tally) days = tally_new(
        (Windows){WINDOWS_DAY, calendar, account.tariff.prices, account.tariff.skus}, false);
    usage_read_tumbling(context, finding->tenant, months, days);
    const GPtrArray *rows = tally_rows(days, NULL);
    if (rows)
        store_add_snapshot(context->store, finding->id, rows);
}

static void start_recovery(Context *context, const Finding *finding)
{
    keep_snapshot(context, finding);
    json_auto_t *details = json_loads(finding->details, 0, NULL);
    /* This fails only for an unknown node, which has no batches to send. */
    if (detector_of(finding)->requests_batches_again)
        IGNORE_RESULT(
            node_want_again(context->store, words_argument(details, "nodes"), finding->span, NULL));
}

static bool is_frozen_already(Store *store, const Finding *finding)
{
    account_lock_months(store, finding->tenant);
    if (!*finding->api_key)
        return store_get_conditions(store, finding->tenant).since_ms[CONDITION_FROZEN] != 0;
    g_autoptr(GArray) all =
        store_list_suspensions_of_label(store, finding->tenant, LABEL_API_KEY, finding->api_key);
    for (guint i = 0; i < all->len; i++)
        if (g_array_index(all, LabelSuspension, i).finding == finding->id)
            return true;
    return false;
}

/* Returns whether that changed anything. A tenant that was frozen already has another cause, which
 * is not for it to lift. */
static bool freeze(Context *context, const Finding *finding)
{
    bool is_at_limit = text_equal(finding->code, SURGE_AT_LIMIT);
    if (text_equal(finding->kind, FINDING_SURGE) &&
        !(is_at_limit && is_frozen_already(context->store, finding)))
        question_note_freeze(context, finding, is_at_limit);
    return *finding->api_key ? api_key_freeze_for_leak(context, finding->tenant, finding->api_key,
                                                       finding->id, finding->amount_at_risk)
                             : account_status_freeze(context, finding->tenant, true, finding->id);
}

static void act(Context *context, FindingChange *change, Responses *responses)
{
    Finding *finding = &change->finding;
    if (finding_blocks(finding))
        start_recovery(context, finding);
    if (change->response == RESPONSE_CORRECT && change->severity > SEVERITY_LOW)
        store_put_counter(context->store, RECOUNT_COUNTER, 1);
    bool freezes = change->response == RESPONSE_FREEZE;
    bool has_frozen = freezes && freeze(context, finding);
    if (change->response == RESPONSE_ASK)
        question_ask(context, finding);
    responses->frozen += has_frozen;
    if (change->severity == SEVERITY_LOW ||
        (freezes && !has_frozen && change->update == INCIDENT_ESCALATES))
        return;
    Finding notified = *finding;
    notified.severity = change->severity;
    notified.response = change->response;
    notices_send_finding(context, &notified, finding_notice_codes(&notified));
}

void response_apply(Context *context, const Examination *examination, bool may_freeze,
                    Responses *responses)
{
    for (guint i = 0; i < examination->changes->len; i++) {
        FindingChange change = g_array_index(examination->changes, FindingChange, i);
        Finding *finding = &change.finding;
        if (change.update == INCIDENT_ENDED) {
            response_close_finding(context, finding, FINDING_CLEARED);
            responses->cleared++;
            responses->released += finding_holds_documents(finding);
            continue;
        }
        if (change.response == RESPONSE_FREEZE && !may_freeze) {
            finding->spared = SPARED_BY_BREAKER;
            change.response = finding->response = finding_blocks(finding) ? RESPONSE_BLOCK
                                                  : text_equal(finding->kind, FINDING_SURGE)
                                                      ? RESPONSE_ASK
                                                      : RESPONSE_REVIEW;
        }
        store_put_finding(context->store, finding);
        if (change.is_counted)
            store_put_counted_usage(context->store, finding->id, examination->counted);
        if (change.update < INCIDENT_ESCALATES)
            continue;
        bool is_new = change.update == INCIDENT_RAISED;
        ++*(is_new ? &responses->raised : &responses->escalated);
        finding_audit(context, is_new ? "finding.raised" : "finding.escalated", finding);
        act(context, &change, responses);
    }
}
