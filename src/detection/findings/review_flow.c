#include "detection/findings/review_flow.h"

#include <inttypes.h>

#include "accounts/receivables/account_status_flow.h"
#include "accounts/receivables/api_keys_flow.h"
#include "accounts/receivables/wallets_sql.h"
#include "detection/detectors/detectors.h"
#include "detection/findings/questions_sql.h"
#include "detection/findings/response_flow.h"
#include "model/name.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "platform/notify/findings_sql.h"
#include "platform/notify/notices_flow.h"
#include "platform/notify/raise_finding_flow.h"
#include "platform/tenants/tenants_sql.h"

static bool change_freeze(Context *context, const char *tenant, bool is_frozen)
{
    bool changed = account_status_freeze(context, tenant, is_frozen, 0);
    if (changed)
        notices_send_freeze(context, tenant, is_frozen);
    return changed;
}

/* Whether findings caused the tenant's present freeze, and none of them is open or confirmed. */
static bool freeze_has_no_cause_left(Store *store, const Finding *resolved)
{
    int64_t since_ms = store_get_conditions(store, resolved->tenant).since_ms[CONDITION_FROZEN];
    g_autoptr(GArray) findings = store_list_findings_of(store, resolved->tenant);
    bool has_cause = false;
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        if (finding->response != RESPONSE_FREEZE || finding->escalated_ms < since_ms)
            continue;
        if (finding->state == FINDING_OPEN || finding->state == FINDING_CONFIRMED)
            return false;
        has_cause |= finding->raised_ms <= since_ms;
    }
    return since_ms && has_cause;
}

bool review_lift_freeze(Context *context, const Finding *resolved)
{
    return resolved->response == RESPONSE_FREEZE &&
           freeze_has_no_cause_left(context->store, resolved) &&
           change_freeze(context, resolved->tenant, false);
}

/* The command that must be used in place of `findings resolve`, or NULL. */
static const char *releasing_command(const Finding *finding)
{
    return finding_blocks(finding) ? detector_of(finding)->released_only_by : NULL;
}

static void resolve(Context *context, Review *review, Finding *finding)
{
    review->released += finding->state == FINDING_OPEN && finding_holds_documents(finding);
    if (finding->state != review->state)
        response_close_finding(context, finding, review->state);
    review->unfrozen += review_lift_freeze(context, finding);
    if (finding->response == RESPONSE_FREEZE && finding->state != FINDING_CONFIRMED)
        review->keys_unfrozen +=
            api_keys_unfreeze_for_finding(context, finding->tenant, finding->id);
    g_array_append_vals(review->resolved, finding, 1);
}

typedef struct {
    Context *context;
    Review *review;
    const char *tenant;
    bool is_frozen, changed;
} Work;

bool review_find(Store *store, int64_t id, Finding *finding, GError **error)
{
    return store_get_finding(store, id, finding) ||
           fail(error, ERROR_NOT_FOUND,
                "there is no finding %" PRId64 "; `findings list --all` shows the ids", id);
}

static bool find_uncleared(Store *store, int64_t id, Finding *finding, GError **error)
{
    return review_find(store, id, finding, error) &&
           (finding->state != FINDING_CLEARED ||
            fail(error, ERROR_CONFLICT,
                 "finding %" PRId64 " has cleared by itself, and needs no decision", id));
}

static bool resolve_named(Context *context, Review *review, GError **error)
{
    for (guint i = 0; i < review->ids->len; i++) {
        int64_t id = g_array_index(review->ids, int64_t, i);
        Finding finding;
        if (!find_uncleared(context->store, id, &finding, error))
            return false;
        if (releasing_command(&finding))
            return fail(error, ERROR_CONFLICT,
                        "finding %" PRId64
                        " is a %s that keeps an invoice on hold; resolve it with `%s`",
                        id, finding.kind, releasing_command(&finding));
        resolve(context, review, &finding);
    }
    return true;
}

static bool store_review(void *data, GError **error)
{
    Context *context = ((Work *)data)->context;
    Review *review = ((Work *)data)->review;
    g_array_set_size(review->resolved, 0);
    review->gaps_left = review->unfrozen = review->keys_unfrozen = review->released = 0;
    lock_findings(context->store);
    if (review->ids)
        return resolve_named(context, review, error);
    g_autoptr(GArray) open = store_list_open_findings(context->store, NULL);
    for (guint i = 0; i < open->len; i++) {
        Finding *finding = &g_array_index(open, Finding, i);
        if (!review->selects(finding, review->selector))
            continue;
        if (releasing_command(finding))
            review->gaps_left++;
        else
            resolve(context, review, finding);
    }
    return true;
}

bool review_resolve_findings(Context *context, Review *review, GError **error)
{
    return store_write(context->store, store_review, &(Work){context, review}, error);
}

void review_reopen(Context *context, Finding *finding)
{
    if (finding->state == FINDING_OPEN)
        return;
    audit(context, "finding.reopened", "id", decimal_format(finding->id, 1, 0).text, "tenant",
          finding->tenant, "before", NAME_IN(finding_state_names, finding->state), "after",
          finding_state_names[FINDING_OPEN]);
    finding->state = FINDING_OPEN;
    finding->reopened_ms = context->now_ms;
    finding->closed_ms = 0;
    finding->closed_by = finding->comment = "";
    store_put_finding(context->store, finding);
}

typedef struct {
    Context *context;
    int64_t id;
    Finding *finding;
} Reopening;

static bool store_reopening(void *data, GError **error)
{
    const Reopening *work = data;
    Context *context = work->context;
    Finding *finding = work->finding;
    lock_findings(context->store);
    if (!find_uncleared(context->store, work->id, finding, error))
        return false;
    review_reopen(context, finding);
    return true;
}

bool review_reopen_finding(Context *context, int64_t id, Finding *finding, GError **error)
{
    return store_write(context->store, store_reopening, &(Reopening){context, id, finding}, error);
}

static bool store_freeze(void *data, GError **error)
{
    Work *work = data;
    if (text_equal(work->tenant, UNATTRIBUTED) ||
        !store_get_tenant(work->context->store, work->tenant, &(Tenant){0}))
        return fail(error, ERROR_NOT_FOUND, "there is no tenant \"%s\"; see `tenants list`",
                    work->tenant);
    if (work->is_frozen)
        store_forget_limit_freeze(work->context->store, work->tenant);
    work->changed = change_freeze(work->context, work->tenant, work->is_frozen);
    work->changed |= !work->is_frozen && api_keys_resume_tenant(work->context, work->tenant);
    return true;
}

bool review_freeze_tenant(Context *context, const char *tenant, bool is_frozen, bool *changed,
                          GError **error)
{
    Work work = {context, .tenant = tenant, is_frozen};
    bool stored = store_write(context->store, store_freeze, &work, error);
    *changed = work.changed;
    return stored;
}
