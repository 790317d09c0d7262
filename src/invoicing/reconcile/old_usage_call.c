#include "invoicing/reconcile/old_usage_call.h"

#include "invoicing/reconcile/unclosed_months.h"
#include "invoicing/reconcile/unclosed_months_flow.h"
#include "model/billing_start.h"
#include "model/name.h"
#include "platform/db/transaction.h"
#include "platform/kernel/changes_sql.h"
#include "platform/kernel/closed_months_sql.h"
#include "platform/tenants/tenants_sql.h"

typedef struct {
    Call *call;
    int64_t change_id;
} Imported;

static bool is_of_usage(const Change *change)
{
    static const char *const kinds[] = {CHANGE_JOBS, CHANGE_TOKENS, CHANGE_EVENTS,
                                        CHANGE_PROMETHEUS, NULL};
    return g_strv_contains(kinds, change->kind) && !range_is_empty(change->span);
}

static bool warn(void *data, GError **error G_GNUC_UNUSED)
{
    Call *call = ((Imported *)data)->call;
    Context *context = call->context;
    Change change;
    if (!store_get_change(context->store, ((Imported *)data)->change_id, &change) ||
        !is_of_usage(&change))
        return true;
    Calendar calendar = {context->settings.zone};
    Month first = calendar_month_at(&calendar, change.span.from_ms),
          current = calendar_month_at(&calendar, context->now_ms);
    ShortText period = month_format(first);
    /* Last month's usage is usually imported in order to bill it. */
    Range old = {change.span.from_ms,
                 MIN(change.span.to_ms, calendar_month(&calendar, current - 1).from_ms)};
    if (range_is_empty(old) || store_month_closed_ms(context->store, period.text))
        return true;
    g_autoptr(GArray) closed = store_list_closed_months(context->store);
    bool is_overlooked = month_is_overlooked(
        first,
        closed->len ? month_of_period(g_array_index(closed, ClosedMonth, closed->len - 1).period)
                    : 0,
        current);
    g_autoptr(GArray) tenants = store_list_tenants(context->store, "");
    for (guint i = 0; i < tenants->len; i++) {
        const Tenant *tenant = &g_array_index(tenants, Tenant, i);
        if ((is_overlooked || tenant->is_prepaid) && !text_equal(tenant->id, UNATTRIBUTED) &&
            tenant_has_billable_usage(context, tenant->id, old)) {
            call_warn(call,
                      "This usage goes back to %s, and counts against the balance of tenants such "
                      "as %s. If it is history that you do not want to bill, run `settings set "
                      "billing_start DATE`.",
                      period.text, tenant->id);
            break;
        }
    }
    return true;
}

void old_usage_warn(Call *call, int64_t change_id)
{
    /* The usage is stored by now, so a failure to warn is no failure of the call. */
    if (text_equal(call->context->settings.billing_start.text, BILLING_START_NONE))
        IGNORE_RESULT(store_read(call->context->store, warn, &(Imported){call, change_id}, NULL));
}
