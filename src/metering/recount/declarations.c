#include "metering/recount/declarations.h"

#include "model/name.h"

static int64_t revision_of(const Record *record)
{
    return record->type == RECORD_LEASE ? record->lease.revision : record->assignment.revision;
}

/* The caller frees the copy, whose text lives in `strings`. */
static Record *record_kept(const Record *record, GStringChunk *strings)
{
    Record copy = record_with_text_in(record, strings);
    return g_memdup2(&copy, sizeof copy);
}

Declarations declarations_new(void)
{
    return (Declarations){
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        g_string_chunk_new(65536)};
}

void declarations_clear(Declarations *declarations)
{
    g_hash_table_unref(declarations->leases);
    g_hash_table_unref(declarations->assignments);
    g_hash_table_unref(declarations->mappings);
    g_string_chunk_free(declarations->strings);
}

void declarations_add(Declarations *declarations, const Record *record)
{
    if (record->type == RECORD_MAPPING) {
        Record *mapping = record_kept(record, declarations->strings);
        declarations->has_splits |= *record->mapping.split != '\0';
        if (!g_hash_table_contains(declarations->mappings, mapping->owner))
            g_hash_table_insert(declarations->mappings, (char *)mapping->owner,
                                g_ptr_array_new_with_free_func(g_free));
        g_ptr_array_add(g_hash_table_lookup(declarations->mappings, mapping->owner), mapping);
        return;
    }
    GHashTable *table =
        record->type == RECORD_LEASE ? declarations->leases : declarations->assignments;
    const Record *known = g_hash_table_lookup(table, record->session);
    if (!known || revision_of(known) < revision_of(record)) {
        Record *kept = record_kept(record, declarations->strings);
        g_hash_table_insert(table, (char *)kept->session, kept);
    }
}

static bool overrides(const MappingRecord *mapping, const MappingRecord *other)
{
    if (!*mapping->cluster != !*other->cluster)
        return *mapping->cluster;
    if (mapping->span.from_ms != other->span.from_ms)
        return mapping->span.from_ms > other->span.from_ms;
    return mapping->revision > other->revision;
}

/* NULL if no mapping is in force. */
static const MappingRecord *mapped(const Declarations *declarations, const char *owner,
                                   const char *cluster, Range *piece)
{
    const GPtrArray *mappings = g_hash_table_lookup(declarations->mappings, owner);
    const MappingRecord *chosen = NULL;
    for (guint i = 0; mappings && i < mappings->len; i++) {
        const MappingRecord *mapping = mappings->pdata[i];
        if ((!*mapping->cluster || text_equal(mapping->cluster, cluster)) &&
            piece_is_in(piece, (Range){mapping->span.from_ms, NEVER_MS}) &&
            (!chosen || overrides(mapping, chosen)))
            chosen = mapping;
    }
    return chosen;
}

static Payers payers_or(const MappingRecord *mapping, const char *owner)
{
    return (Payers){tenant_of_owner(mapping ? mapping->tenant : owner),
                    mapping ? mapping->split : ""};
}

Payers declarations_owners_tenant(const Declarations *declarations, Consumer consumer, Range *piece)
{
    return payers_or(mapped(declarations, consumer.owner, consumer.cluster, piece), consumer.owner);
}

Payers declarations_payer(const Declarations *declarations, Consumer consumer, Range *piece)
{
    const AssignmentRecord *assignment =
        g_hash_table_lookup(declarations->assignments, consumer.session);
    return assignment ? payers_or(NULL, assignment->owner)
                      : declarations_owners_tenant(declarations, consumer, piece);
}

Payers declarations_event_payer(const Declarations *declarations, const Record *event,
                                const char *api_key)
{
    Range instant = record_covers(event);
    if (event->type == RECORD_COUNTER)
        return declarations_owners_tenant(declarations, CONSUMER_OF(&event->counter), &instant);
    const MappingRecord *mapping =
        *api_key ? mapped(declarations, api_key, event_source(event), &instant) : NULL;
    if (!mapping)
        mapping = mapped(declarations, event->owner, event_source(event), &instant);
    return payers_or(mapping, event_needs_mapping(event) ? "" : event->owner);
}
