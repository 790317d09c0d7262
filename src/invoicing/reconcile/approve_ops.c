#include "invoicing/documents/issuing_flow.h"
#include "invoicing/reconcile/reconcile_flow.h"
#include "platform/kernel/call.h"
#include "platform/kernel/operation.h"
#include "platform/tenants/currency_flow.h"

/* This reconciles first, so that it never issues a correction that is out of date. */
static bool approve(Call *call, GError **error)
{
    int64_t total = 0;
    Month month = call_argument(call, "period")->month;
    ShortText period = month_format(month);
    Approval approval = {call_text(call, "tenant"), period.text,
                         call_argument(call, "total") ? &total : NULL};
    g_auto(Reconciliation) reconciliation = {SCOPE_RANGE, month_middle(month)};
    if (!call_money(call, "total", tenant_currency(call->context, approval.tenant), &total,
                    error) ||
        !reconcile(call->context, &reconciliation, error))
        return false;
    if (reconciliation.report.flaws)
        return fail(error, ERROR_CONFLICT,
                    "nothing was approved, because evidence does not verify; run `verify`");
    for (guint i = 0; i < reconciliation.closings->len; i++) {
        const Closing *closing = &g_array_index(reconciliation.closings, Closing, i);
        if (closing->closed == CLOSED_ISSUED && closing->month == month &&
            text_equal(closing->tenant, approval.tenant))
            approval.number = text_excerpt(closing->detail);
    }
    if (!*approval.number.text && !issuing_approve_correction(call->context, &approval, error))
        return false;
    call_say(call, "Issued %s.", approval.number.text);
    return call_cells(call, TEXT_CELL(approval.number.text));
}

static const Parameter approve_parameters[] = {
    {"tenant", PARAMETER_NAME, "the tenant whose correction you approve", .required = true},
    {"period", PARAMETER_MONTH, "the month that is corrected, such as 2026-03", .required = true},
    {"total", PARAMETER_MONEY,
     "the total that you reviewed; a correction that has changed since is not issued",
     .placeholder = "AMOUNT"},
    {0},
};

const Operation invoices_approve_operation = {
    .command = "invoices approve",
    .summary = "Approve and issue a credit or debit note that is on hold",
    .method = "POST",
    .route = "/api/v1/approvals",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_ON_REQUEST,
    .parameters = approve_parameters,
    .columns = (const Column[]){{"number"}, {0}},
    .shown = SHOWN_AS_MESSAGE,
    .handle = approve,
};
