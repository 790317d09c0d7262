#include "server/admin/checklist_flow.h"

#include "accounts/pricing/prices_sql.h"
#include "invoicing/reconcile/unclosed_months_flow.h"
#include "metering/live/usage_flow.h"
#include "model/name.h"
#include "platform/tenants/tenants_sql.h"
#include "server/admin/counts_sql.h"

/* Moves the checklist's month back, if this tenant has usage before it. */
static void find_first_month(Context *context, const Tenant *tenant, Checklist *checklist)
{
    Range extent = usage_extent(context, tenant->id);
    if (range_is_empty(extent))
        return;
    Calendar calendar = {context_zone(context, tenant->timezone)};
    Month last = calendar_month_at(&calendar, extent.to_ms - 1);
    if (checklist->month)
        last = MIN(last, checklist->month - 1);
    for (Month month = calendar_month_at(&calendar, extent.from_ms); month <= last; month++) {
        Range range = calendar_month(&calendar, month);
        if (tenant_has_billable_usage(context, tenant->id, range)) {
            checklist->month = month;
            checklist->closes_ms =
                range.to_ms + context->settings.late_tolerance_seconds * SECOND_MS;
            return;
        }
    }
}

Checklist checklist_now(Context *context)
{
    g_autoptr(GArray) prices = store_list_prices(context->store);
    bool has_invoice = store_count(context->store, COUNT_FIRST_INVOICE) > 0;
    Checklist checklist = {{[STEP_ISSUER] = *context->settings.issuer_name.text,
                            [STEP_PRICES] = has_invoice || prices->len > 0,
                            [STEP_USAGE] = has_invoice,
                            [STEP_INVOICE] = has_invoice}};
    if (has_invoice)
        return checklist;
    g_autoptr(GArray) tenants = store_list_tenants(context->store, "");
    for (guint i = 0; i < tenants->len; i++)
        if (!text_equal(g_array_index(tenants, Tenant, i).id, UNATTRIBUTED))
            find_first_month(context, &g_array_index(tenants, Tenant, i), &checklist);
    checklist.is_done[STEP_USAGE] = checklist.month != 0;
    return checklist;
}
