#include "accounts/customers/billing_start_flow.h"

#include "metering/evidence/changed_days_flow.h"
#include "metering/ingest/retraction_flow.h"
#include "platform/kernel/billing_starts_sql.h"
#include "platform/kernel/change_flow.h"
#include "platform/kernel/closed_months_sql.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/kernel/settings_flow.h"

/* The start that applies now, with a date read in the store's zone. */
static int64_t start_ms_of(Context *context, const char *tenant)
{
    return billing_start_ms(store_get_billing_start(context->store, tenant, EPOCH_LATEST),
                            &(Calendar){context->settings.zone});
}

bool billing_start_put(Context *context, const char *tenant, const char *start,
                       BillingStartChange *result, GError **error)
{
    Store *store = context->store;
    *result = (BillingStartChange){0};
    store_lock(store, "billing starts");
    if (text_equal(start, store_get_own_billing_start(store, tenant, EPOCH_LATEST)))
        return true;
    int64_t before_ms = start_ms_of(context, tenant);
    setting_add_billing_start(context, tenant, start);
    int64_t after_ms = start_ms_of(context, tenant);
    if (after_ms < before_ms &&
        !retraction_check_not_final(context, (Range){after_ms, before_ms}, 0, error))
        return fail_within(error, "billing cannot start that early, because ");

    /* Two zones' midnights can be more than a day apart. */
    Range span = {MAX(0, MIN(before_ms, after_ms) - 2 * DAY_MS),
                  MAX(before_ms, after_ms) + 2 * DAY_MS};
    changed_days_add_terms(context,
                           &(Cause){tenant, CAUSE_BILLING_START, "the billing start", span});
    /* What an undo or an approval changes depends on the starts that are in force by then. */
    change_reach(context, ALL_TIME);
    *result = (BillingStartChange){true, span.from_ms < store_invoiced_until_ms(store, tenant),
                                   context->change->id};
    return true;
}

typedef struct {
    Context *context;
    const char *start;
    BillingStartChange *result;
} Work;

static bool store_start(void *data, GError **error)
{
    const Work *work = data;
    if (!billing_start_put(work->context, "", work->start, work->result, error))
        return false;
    if (!work->result->is_changed)
        return true;
    change_summarize(work->context, "change.billing_start", "start", work->start);
    return change_apply_guard(work->context, error);
}

bool billing_start_change(Context *context, const char *start, BillingStartChange *result,
                          GError **error)
{
    if (!change_write(context, CHANGE_BILLING_START, store_start, &(Work){context, start, result},
                      error)) {
        if (!context->guard || !context->guard->repeated_id)
            return false;
        g_clear_error(error);
        *result = (BillingStartChange){0};
    }
    return context_refresh(context, error);
}
