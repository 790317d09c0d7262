#include "platform/tenants/tenants_call.h"

#include "model/name.h"
#include "platform/kernel/call.h"
#include "platform/tenants/tenants_sql.h"

enum {
    WARNINGS_MAX = 10
};

static bool may_be_new(const NewTenants *created, const char *id)
{
    bool is_found = created->count > NEW_TENANTS_NAMED_MAX;
    for (int64_t i = 0; !is_found && i < created->count; i++)
        is_found = text_equal(created->ids[i], id);
    return is_found;
}

/* Ids are compared exactly, as Unix user names are. So a typing slip would split one customer's
 * bill in two without any error. */
void tenants_warn_of_lookalikes(Call *call, const NewTenants *created)
{
    if (created->count == 0)
        return;
    g_autoptr(GArray) tenants = store_list_tenants(call->context->store, "");
    g_autoptr(GHashTable) by_simple_id =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < tenants->len && call->messages->len < WARNINGS_MAX; i++) {
        const char *id = g_array_index(tenants, Tenant, i).id;
        char *simple_id = name_likeness(id);
        const char *twin = g_hash_table_lookup(by_simple_id, simple_id);
        if (twin && (may_be_new(created, twin) || may_be_new(created, id)))
            call_warn(
                call,
                "The tenants \"%s\" and \"%s\" look alike, but get separate invoices. If they "
                "are one customer, check the spelling.",
                twin, id);
        g_hash_table_insert(by_simple_id, simple_id, (char *)id);
    }
}

bool call_tenant(const Call *call, Tenant *tenant, GError **error)
{
    const char *id = call_text(call, "tenant");
    return store_get_tenant(call->context->store, id, tenant) ||
           fail(error, ERROR_NOT_FOUND, "there is no tenant \"%s\"; see `gpumeter tenants list`",
                id);
}

StatusReader call_status_reader(const Call *call, const Tenant *tenant)
{
    const Settings *settings = &call->context->settings;
    const Argument *language = call_argument(call, "language"),
                   *zone = call_argument(call, "timezone");
    return (StatusReader){
        settings, tenant->id,
        (language ? language->language : status_message_language(settings, tenant))->catalogue,
        zone ? zone->zone : context_zone(call->context, tenant->timezone)};
}
