#include "invoicing/documents/adjustments_flow.h"

#include "accounts/receivables/adjustments_sql.h"
#include "metering/evidence/changed_days_flow.h"
#include "metering/evidence/quarantine_flow.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenants_sql.h"

static void store_and_audit(Context *context, const Adjustment *adjustment, Month month)
{
    store_add_adjustment(context->store, adjustment);
    g_autofree char *source = g_strconcat("adjustment ", adjustment->id, NULL);
    changed_days_add_terms(
        context, &(Cause){adjustment->tenant, CAUSE_ADJUSTMENT, source, month_middle(month)});
    audit(context, "adjustment.added", "id", adjustment->id, "tenant", adjustment->tenant, "period",
          adjustment->period, "amount",
          money_format(tenant_currency(context, adjustment->tenant), adjustment->amount).text);
}

bool adjustment_store(Context *context, const Adjustment *adjustment, Month month, GError **error)
{
    Store *store = context->store;
    store_lock(store, "adjustments");
    Tenant tenant;
    Adjustment known;
    if (!store_get_tenant(store, adjustment->tenant, &tenant))
        return fail(error, ERROR_NOT_FOUND, "there is no tenant \"%s\"; see `tenants list`",
                    adjustment->tenant);
    if (store_get_adjustment(store, adjustment->id, &known))
        return (known.amount == adjustment->amount &&
                text_equal(known.tenant, adjustment->tenant) &&
                text_equal(known.period, adjustment->period)) ||
               fail(error, ERROR_CONFLICT,
                    "another adjustment has the id \"%s\"; see `adjustments list`, and give a new "
                    "id",
                    adjustment->id);
    if (!month_has_evidence(store, month, error))
        return fail_within(error, "adjust a later month, because ");
    store_and_audit(context, adjustment, month);
    return true;
}

typedef struct {
    Context *context;
    const Adjustment *adjustment;
    Month month;
} Adding;

static bool store_adjustment(void *data, GError **error)
{
    const Adding *adding = data;
    return adjustment_store(adding->context, adding->adjustment, adding->month, error);
}

bool adjustment_add(Context *context, const Adjustment *adjustment, Month month, GError **error)
{
    return store_write(context->store, store_adjustment, &(Adding){context, adjustment, month},
                       error);
}
