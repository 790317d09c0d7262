#include "invoicing/reconcile/follow_up_call.h"

#include "accounts/pricing/lookalike_labels_call.h"
#include "accounts/receivables/documents_sql.h"
#include "base/interval_set.h"
#include "detection/findings/detection_flow.h"
#include "detection/findings/response_flow.h"
#include "invoicing/documents/issuing_flow.h"
#include "invoicing/reconcile/old_usage_call.h"
#include "platform/db/transaction.h"
#include "platform/kernel/call.h"
#include "platform/kernel/closed_months_sql.h"

#include <inttypes.h>

void follow_up_say_reconciled(Call *call, const Reconciliation *reconciliation)
{
    const Report *report = &reconciliation->report;
    if (report->late_batches > 0)
        call_say(call, "Late batches applied: %" PRId64 ".", report->late_batches);
    if (report->repaired > 0)
        call_say(call, "Live sums repaired: %" PRId64 ".", report->repaired);
    for (guint i = 0; i < reconciliation->closings->len; i++) {
        const Closing *closing = &g_array_index(reconciliation->closings, Closing, i);
        if (closing->closed == CLOSED_VOID)
            call_warn(call, "The invoice of %s is void; `close %s` issues its replacement.",
                      closing->tenant, month_format(closing->month).text);
        if (closing->closed != CLOSED_ISSUED)
            continue;
        if (closing->month != reconciliation->closes)
            call_say(call, "Issued %s to %s for %s.", closing->detail, closing->tenant,
                     month_format(closing->month).text);
        for (guint j = 0; j < closing->remarks->len; j++)
            call_say(call, "%s, for %s: %s.", closing->detail, closing->tenant,
                     (char *)closing->remarks->pdata[j]);
    }
    g_autoptr(GPtrArray) alerts = reconciliation_alerts(reconciliation);
    for (guint i = 0; i < alerts->len; i++)
        call_say(call, "%s", (char *)alerts->pdata[i]);
    call->needs_person |= alerts->len > 0;
    call->needs_attention |= report->flaws || report->alerts ||
                             reconciliation->unreadable_segments || reconciliation->stuck_batches;
    call->has_reconciled = true;
}

typedef struct {
    Call *call;
    Range range;
    bool is_closed;
} MonthSearch;

static bool find_closed(void *data, GError **error G_GNUC_UNUSED)
{
    MonthSearch *search = data;
    search->is_closed = search->range.from_ms < store_closed_until_ms(search->call->context->store);
    return true;
}

static bool correct_closed_months(Call *call, Range changed, GError **error)
{
    MonthSearch search = {call, changed};
    g_auto(Reconciliation) reconciliation = {SCOPE_RANGE, changed};
    if (!store_read(call->context->store, find_closed, &search, error) ||
        (search.is_closed && !reconcile(call->context, &reconciliation, error)))
        return fail_within(error, "the change is stored, but could not be billed yet; `reconcile` "
                                  "will bill it. The cause: ");
    if (search.is_closed)
        follow_up_say_reconciled(call, &reconciliation);
    return true;
}

static bool find_months_on_hold(void *data, GError **error G_GNUC_UNUSED)
{
    MonthSearch *search = data;
    g_autoptr(GArray) months = store_list_months_on_hold(search->call->context->store);
    interval_set_normalize(months);
    search->range = interval_set_hull(months);
    return true;
}

static bool issue_released(Call *call, GError **error)
{
    MonthSearch search = {call};
    bool needs_person = call->needs_person;
    if (!store_read(call->context->store, find_months_on_hold, &search, error) ||
        !correct_closed_months(call, search.range, error))
        return false;
    call->needs_person = needs_person; /* This call did not cause the holds that remain. */
    return true;
}

static bool recheck_blocks(Call *call, GError **error)
{
    Responses responses = {0};
    if (!detection_run(call->context, SCAN_BLOCKS, NO_TIME, &responses, error))
        return fail_within(error, "the change is stored, but the findings that hold invoices could "
                                  "not be checked again: ");
    if (responses.released == 0)
        return true;
    call_say(call, "Findings that no longer hold an invoice: %" PRId64 ".", responses.released);
    return issue_released(call, error);
}

static bool reconcile_if_due(Call *call, GError **error)
{
    bool is_due = false;
    g_auto(Reconciliation) reconciliation = {SCOPE_CHANGED};
    if (!detection_wants_reconciliation(call->context, &is_due, error) ||
        (is_due && !reconcile(call->context, &reconciliation, error)))
        return false;
    if (is_due)
        follow_up_say_reconciled(call, &reconciliation);
    return true;
}

bool follow_up_run(Call *call, GError **error)
{
    const FollowUp *asked = &call->follow_up;
    if (asked->checks_label) /* The change is stored by now, so a failure to warn is none. */
        IGNORE_RESULT(store_read(call->context->store, lookalike_labels_warn_of_limit, call, NULL));
    if (asked->imported_change)
        old_usage_warn(call, asked->imported_change);
    return (range_is_empty(asked->changed) || correct_closed_months(call, asked->changed, error)) &&
           (!asked->rechecks_blocks || recheck_blocks(call, error)) &&
           (!asked->issues_released || call->has_reconciled || issue_released(call, error)) &&
           (!asked->reconciles_if_due || reconcile_if_due(call, error));
}
