#include "accounts/receivables/hook_events_flow.h"

#include "accounts/receivables/condition.h"
#include "accounts/receivables/unused_accounts_sql.h"
#include "accounts/receivables/wallets_sql.h"
#include "metering/live/attribution.h"
#include "metering/live/owners_sql.h"
#include "platform/notify/outbox_flow.h"
#include "platform/notify/outbox_sql.h"

static Payers payers_now(const Context *context, const char *owner, const char *cluster)
{
    g_autoptr(GArray) mappings = store_list_mappings(context->store, owner);
    return payers_at(&(Payer){owner, cluster, NULL, mappings}, context->now_ms,
                     &(int64_t){NEVER_MS});
}

static bool has_other_suspended(Store *store, const Hook *hook, Payers payers, const char *tenant)
{
    FOR_EACH_PAYER (each, payers) {
        Conditions conditions =
            conditions_seen(store_get_conditions(store, each.tenant), hook->takes_keys);
        if (!text_equal(each.tenant, tenant) && conditions_suspend(&conditions))
            return true;
    }
    return false;
}

/* The names under which the tenant runs in a cluster now. An owner that is split cannot run without
 * costing each of its tenants, so it is stopped with any of them, and resumed with the last. */
static json_t *owners_of(const Context *context, const char *tenant, const Hook *hook, bool resumes)
{
    g_autoptr(GArray) names = store_list_owners_of(context->store, tenant);
    g_array_append_val(names, tenant);
    g_array_sort(names, text_compare_slots);
    json_t *owners = json_array();
    for (guint i = 0; i < names->len; i++) {
        const char *owner = g_array_index(names, const char *, i);
        Payers payers = payers_now(context, owner, hook->cluster);
        if (*owner && payers_include(payers, tenant) &&
            !(resumes && has_other_suspended(context->store, hook, payers, tenant)))
            json_array_append_new(owners, json_string(owner));
    }
    return owners;
}

/* `tenant.resumed` also lists the owners that the suspension listed and that have since been
 * mapped to another tenant, unless that tenant is suspended. Nothing else would resume them. */
static void add_moved_owners(const Context *context, const Hook *hook, const char *tenant,
                             json_t *owners)
{
    json_auto_t *body =
        json_loads(store_last_body(context->store, hook->name, tenant, EVENT_SUSPENDED), 0, NULL);
    json_t *suspended = json_object_get(json_object_get(body, "data"), "owners");
    for (size_t i = 0; i < json_array_size(suspended); i++) {
        Payers payers =
            payers_now(context, json_string_value(json_array_get(suspended, i)), hook->cluster);
        if (!payers_include(payers, tenant) &&
            !has_other_suspended(context->store, hook, payers, tenant))
            json_array_append(owners, json_array_get(suspended, i));
    }
}

/* A freeze is somebody's decision about this very tenant, so hooks always hear of it. */
static bool concerns_hooks(Store *store, const char *tenant)
{
    Conditions conditions = store_get_conditions(store, tenant);
    return conditions_freeze(&conditions) || store_has_run(store, tenant);
}

static bool knows_of_suspension(Store *store, const Hook *hook, const char *tenant)
{
    return text_equal(store_last_ordered_type(store, hook->name, tenant), EVENT_SUSPENDED);
}

GArray *hook_event_list_hooks(Store *store, bool takes_keys)
{
    GArray *hooks = store_list_hooks(store);
    for (guint i = hooks->len; i-- > 0;) {
        const Hook *hook = &g_array_index(hooks, Hook, i);
        if (hook_is_channel(hook) || hook->takes_keys != takes_keys)
            g_array_remove_index(hooks, i);
    }
    return hooks;
}

bool hook_event_is_untold(Store *store, const Hook *hook, const char *tenant)
{
    return !knows_of_suspension(store, hook, tenant) && concerns_hooks(store, tenant);
}

void hook_event_send(Context *context, const Hook *hook, const char *type, const char *tenant,
                     json_t *data)
{
    bool resumes = text_equal(type, EVENT_RESUMED);
    if (resumes ? !knows_of_suspension(context->store, hook, tenant)
                : !concerns_hooks(context->store, tenant))
        return;
    json_t *own =
        json_pack("{ss so}", "tenant", tenant, "owners", owners_of(context, tenant, hook, resumes));
    if (resumes)
        add_moved_owners(context, hook, tenant, json_object_get(own, "owners"));
    json_object_update(own, data);
    outbox_put(context, hook, type, tenant, own);
}
