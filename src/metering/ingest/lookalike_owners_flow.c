#include "metering/ingest/lookalike_owners_flow.h"

#include "metering/live/owners_sql.h"
#include "model/name.h"
#include "platform/tenants/tenants_sql.h"

static void remark(const Import *import, guint index, const char *owner, const char *mapped)
{
    faults_add(
        &import->sheet->remarks, g_array_index(import->sheet->lines, int64_t, index), NULL,
        "the owners \"%s\" and \"%s\" look alike, but a mapping of one does not apply to the "
        "other",
        owner, mapped);
}

/* For each likeness, an array of the MappingRecord whose owners have it. It borrows them. */
static GHashTable *index_by_likeness(const GArray *mappings)
{
    GHashTable *index =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < mappings->len; i++) {
        MappingRecord *mapping = &g_array_index(mappings, MappingRecord, i);
        g_autofree char *likeness = name_likeness(mapping->owner);
        if (!g_hash_table_contains(index, likeness))
            g_hash_table_insert(index, g_strdup(likeness), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(index, likeness), mapping);
    }
    return index;
}

static const GPtrArray *mappings_like(GHashTable *index, const char *owner)
{
    g_autofree char *likeness = name_likeness(owner);
    return g_hash_table_lookup(index, likeness);
}

/* To map ACME to acme is the cure for such a slip, and no slip itself. */
static bool joins(const MappingRecord *mapping, const char *tenant)
{
    return !*mapping->split && text_equal(mapping->tenant, tenant);
}

static const char *find_missed_owner(GHashTable *index, GHashTable *unmapped,
                                     const MappingRecord *mapping)
{
    const GPtrArray *alike = mappings_like(index, mapping->owner);
    for (guint i = 0; alike && i < alike->len; i++) {
        const MappingRecord *other = alike->pdata[i];
        if (!text_equal(other->owner, mapping->owner) &&
            !(text_equal(other->tenant, mapping->tenant) &&
              text_equal(other->split, mapping->split)))
            return other->owner;
    }
    g_autofree char *likeness = name_likeness(mapping->owner);
    const char *tenant = g_hash_table_lookup(unmapped, likeness);
    return tenant && !joins(mapping, tenant) ? tenant : NULL;
}

/* By likeness, the ids of the tenants that are the owner of no mapping. */
static GHashTable *index_unmapped_tenants(Store *store, const GArray *mappings)
{
    g_autoptr(GHashTable) mapped = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < mappings->len; i++)
        g_hash_table_add(mapped, (char *)g_array_index(mappings, MappingRecord, i).owner);
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) tenants = store_list_tenants(store, "");
    for (guint i = 0; i < tenants->len; i++) {
        char *id = (char *)g_array_index(tenants, Tenant, i).id;
        if (!g_hash_table_contains(mapped, id))
            g_hash_table_insert(index, name_likeness(id), id);
    }
    return index;
}

bool lookalike_owners_remark_on_mappings(void *data, GError **error G_GNUC_UNUSED)
{
    const Import *import = data;
    Store *store = import->context->store;
    g_autoptr(GArray) mappings = store_list_mappings(store, NULL);
    g_autoptr(GHashTable) index = index_by_likeness(mappings);
    g_autoptr(GHashTable) unmapped = index_unmapped_tenants(store, mappings);
    for (guint i = 0; i < import->sheet->values->len; i++) {
        const MappingRecord *mapping = &g_array_index(import->sheet->values, Record, i).mapping;
        const char *missed = *mapping->owner ? find_missed_owner(index, unmapped, mapping) : NULL;
        if (missed)
            remark(import, i, mapping->owner, missed);
    }
    return true;
}

static const char *find_missed_mapping(GHashTable *index, const char *owner)
{
    const GPtrArray *alike = mappings_like(index, owner);
    const char *missed = NULL;
    for (guint i = 0; alike && i < alike->len; i++) {
        const MappingRecord *mapping = alike->pdata[i];
        if (text_equal(mapping->owner, owner))
            return NULL;
        missed = joins(mapping, owner) ? missed : mapping->owner;
    }
    return missed;
}

void lookalike_owners_remark_on_usage(const Import *import, size_t owner_offset)
{
    GArray *values = import->sheet->values;
    size_t size = g_array_get_element_size(values);
    g_autoptr(GArray) mappings = store_list_mappings(import->context->store, NULL);
    g_autoptr(GHashTable) index = index_by_likeness(mappings);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; mappings->len > 0 && i < values->len; i++) {
        char *owner = *(char **)(values->data + i * size + owner_offset);
        const char *missed =
            g_hash_table_add(seen, owner) ? find_missed_mapping(index, owner) : NULL;
        if (missed)
            remark(import, i, owner, missed);
    }
}
