#include "accounts/receivables/api_keys_flow.h"

#include "accounts/receivables/account_flow.h"
#include "accounts/receivables/account_status_flow.h"
#include "accounts/receivables/key_report.h"
#include "accounts/receivables/label_suspensions_flow.h"
#include "accounts/receivables/label_suspensions_sql.h"
#include "platform/kernel/audit_flow.h"
#include "platform/notify/findings_sql.h"
#include "platform/notify/notices_flow.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenants_sql.h"

bool api_key_find_freeze(Store *store, const char *tenant, const char *api_key,
                         LabelSuspension *freeze)
{
    g_autoptr(GArray) all = store_list_suspensions_of_label(store, tenant, LABEL_API_KEY, api_key);
    if (all->len == 0)
        return false;
    *freeze = g_array_index(all, LabelSuspension, 0);
    return label_suspension_is_freeze(freeze);
}

/* Suspends the tenant for as long as one of its leaked keys calls for that. */
static bool update_tenant(Context *context, const char *tenant)
{
    g_autoptr(GArray) all = store_list_label_suspensions(context->store, tenant);
    bool is_suspended = false;
    for (guint i = 0; i < all->len; i++)
        is_suspended |= g_array_index(all, LabelSuspension, i).suspends_tenant != 0;
    return account_status_suspend_for_leak(context, tenant, is_suspended);
}

static void tell_tenant(Context *context, const LabelSuspension *freeze, KeyNews news)
{
    Tenant tenant = tenant_default(freeze->tenant);
    store_get_tenant(context->store, tenant.id, &tenant);
    g_autofree char *arguments =
        key_report_arguments(&tenant, tenant_currency(context, tenant.id), freeze, news,
                             store_freeze_awaits_answer(context->store, tenant.id, freeze->value));
    notices_send_status(
        context, &tenant,
        &(Notice){0, tenant.id, context->now_ms, freeze->finding,
                  freeze->cause == SUSPENDED_BY_TENANT ? SEVERITY_MEDIUM : SEVERITY_HIGH,
                  key_report_title(freeze, news), arguments});
}

bool api_key_freeze(Context *context, LabelSuspension freeze)
{
    freeze.name = LABEL_API_KEY;
    freeze.since_ms = freeze.since_ms ? freeze.since_ms : context->now_ms;
    if (!label_suspension_begin(context, freeze))
        return false;
    audit(context, "api_key.frozen", "tenant", freeze.tenant, "api_key", freeze.value, "cause",
          suspension_cause_name(freeze.cause));
    update_tenant(context, freeze.tenant);
    tell_tenant(context, &freeze, KEY_FROZEN);
    return true;
}

bool api_key_freeze_for_leak(Context *context, const char *tenant, const char *api_key,
                             int64_t finding, int64_t amount)
{
    return api_key_freeze(context,
                          (LabelSuspension){tenant, .value = api_key, SUSPENDED_AS_LEAK, finding,
                                            .amount = amount, .suspends_tenant = true,
                                            .reason = context->reason ? context->reason : ""});
}

static void end_freeze(Context *context, const LabelSuspension *freeze)
{
    label_suspension_end(context, *freeze);
    audit(context, "api_key.unfrozen", "tenant", freeze->tenant, "api_key", freeze->value, "cause",
          suspension_cause_name(freeze->cause));
    bool has_resumed_tenant = update_tenant(context, freeze->tenant);
    if (!api_key_find_freeze(context->store, freeze->tenant, freeze->value, &(LabelSuspension){0}))
        tell_tenant(context, freeze, KEY_UNFROZEN);
    else if (has_resumed_tenant)
        tell_tenant(context, freeze, KEY_TENANT_RESUMED);
}

bool api_key_unfreeze(Context *context, const char *tenant, const char *api_key)
{
    account_lock_months(context->store, tenant);
    g_autoptr(GArray) all =
        store_list_suspensions_of_label(context->store, tenant, LABEL_API_KEY, api_key);
    bool was_frozen = false;
    /* The most severe ends last, so that the tenant gets one message, about that one. */
    for (guint i = all->len; i-- > 0;)
        if (label_suspension_is_freeze(&g_array_index(all, LabelSuspension, i))) {
            end_freeze(context, &g_array_index(all, LabelSuspension, i));
            was_frozen = true;
        }
    return was_frozen;
}

int64_t api_keys_unfreeze_for_finding(Context *context, const char *tenant, int64_t finding)
{
    account_lock_months(context->store, tenant);
    g_autoptr(GArray) all = store_list_label_suspensions(context->store, tenant);
    int64_t count = 0;
    for (guint i = 0; i < all->len; i++)
        if (g_array_index(all, LabelSuspension, i).finding == finding) {
            end_freeze(context, &g_array_index(all, LabelSuspension, i));
            count++;
        }
    return count;
}

bool api_keys_resume_tenant(Context *context, const char *tenant)
{
    account_lock_months(context->store, tenant);
    g_autoptr(GArray) all = store_list_label_suspensions(context->store, tenant);
    for (guint i = 0; i < all->len; i++) {
        const LabelSuspension *leak = &g_array_index(all, LabelSuspension, i);
        if (!leak->suspends_tenant)
            continue;
        store_confine_leaks_to_keys(context->store, tenant);
        audit(context, "tenant.unfrozen", "tenant", tenant);
        update_tenant(context, tenant);
        tell_tenant(context, leak, KEY_TENANT_RESUMED);
        return true;
    }
    return false;
}
