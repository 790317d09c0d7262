#include "metering/live/matching_flow.h"

#include "metering/evidence/evidence_index_sql.h"
#include "metering/live/allocations_flow.h"
#include "metering/live/allocations_sql.h"
#include "metering/live/arrivals_sql.h"
#include "metering/live/event_part.h"
#include "metering/live/event_reading_flow.h"
#include "metering/live/events_sql.h"
#include "metering/live/leases_sql.h"
#include "metering/live/owners_sql.h"
#include "model/sku.h"
#include "platform/kernel/epochs_sql.h"

struct Matching {
    Store *store;
    Counting *counting;
    Facts *facts;
    Attributor *attributor;
};

Matching *matching_new(Context *context, const char *cause)
{
    Counting *counting = counting_new(context, cause);
    Matching *matching = g_new(Matching, 1);
    Facts *facts = facts_new(context->store);
    *matching = (Matching){context->store, counting, facts,
                           attributor_new(context->store, facts, counting)};
    return matching;
}

void matching_free(Matching *matching)
{
    attributor_free(matching->attributor);
    facts_free(matching->facts);
    counting_free(matching->counting);
    g_free(matching);
}

Counting *matching_counting(Matching *matching)
{
    return matching->counting;
}

static Payers payers_of_event(Facts *facts, const Record *event)
{
    EventPayer payer = facts_event_payer(facts, event);
    return (Payers){payer.tenant, payer.split};
}

typedef void (*Count)(Counting *counting, const AttributedRecord *attributed);

static void count_event(Counting *counting, const Record *event, Payers payers, Count count)
{
    FOR_EACH_PAYER (each, payers) {
        AttributedRecord paid = {each.tenant, *event};
        if (event_keep_part(&paid.record, each.part))
            count(counting, &paid);
    }
}

static void count_for_payers(Matching *matching, const Record *event, Count count)
{
    count_event(matching->counting, event, payers_of_event(matching->facts, event), count);
}

void matching_add_event(Matching *matching, const Evidence *evidence, const Record *event)
{
    if (evidence->epoch <= EPOCH_LATEST)
        count_for_payers(matching, event, counting_add);
    else if (events_are_waiting(matching->store, evidence))
        count_for_payers(matching, event, counting_add_waiting);
}

void matching_subtract_event(Matching *matching, const Evidence *evidence, const Record *event)
{
    if (evidence->epoch <= EPOCH_LATEST)
        count_for_payers(matching, event, counting_subtract);
    else if (events_are_waiting(matching->store, evidence))
        count_for_payers(matching, event, counting_subtract_waiting);
}

/* False if the batch is not one whose events count while they wait. */
static bool count_late_batch(Matching *matching, const Batch *batch, Count count)
{
    const BatchHeader *header = &batch->header;
    if (header->kind != BATCH_REQUESTS ||
        !store_sums_late_batch(matching->store, header->signed_ms, header->covers))
        return false;
    for (guint i = 0; i < batch->records->len; i++)
        count_for_payers(matching, &g_array_index(batch->records, Record, i), count);
    return true;
}

void matching_add_late_batch(const Batch *batch, void *data)
{
    count_late_batch(data, batch, counting_add_waiting);
}

void matching_apply_late_batch(const Batch *batch, void *data)
{
    if (!count_late_batch(data, batch, counting_apply_waiting))
        matching_add_batch(batch, data);
}

void matching_add_batch(const Batch *batch, void *data)
{
    Matching *matching = data;
    attributor_add_batch(matching->attributor, batch);
    for (guint i = 0; i < batch->records->len; i++) {
        const Record *record = &g_array_index(batch->records, Record, i);
        if (record_is_event(record)) {
            count_for_payers(matching, record, counting_add);
        } else if (record->type == RECORD_COUNTER) {
            store_add_counted_tokens(matching->store,
                                     &(CountedTokens){floor_to(record->span.from_ms, DAY_MS),
                                                      record->sku,
                                                      record->counter.tokens[TOKENS_INPUT] +
                                                          record->counter.tokens[TOKENS_CACHE_READ],
                                                      record->counter.tokens[TOKENS_OUTPUT]});
        }
    }
}

static bool is_untyped(const LeaseRecord *lease)
{
    return sku_compare(lease->sku, UNTYPED_SKU) == 0;
}

static void drop_lease_segments(Matching *matching, const LeaseRecord *lease)
{
    g_autoptr(GArray) lease_segments = store_list_lease_segments(matching->store, lease->session);
    for (guint i = 0; i < lease_segments->len; i++) {
        const LeaseSegment *lease_segment = &g_array_index(lease_segments, LeaseSegment, i);
        AttributedRecord gpu_time = meter_attributed_segment(lease_segment);
        counting_subtract(matching->counting, &gpu_time);
        attributor_mark_time_dirty(matching->attributor, lease_segment->tenant,
                                   lease_segment->span);
    }
    store_drop_lease_segments(matching->store, lease->session);
}

static void add_lease_segments(Matching *matching, const LeaseRecord *lease, const char *model)
{
    Payer payer = facts_payer(matching->facts, lease);
    g_autoptr(GArray) segments = lease_segments_cut(lease, &payer, model);
    for (guint i = 0; i < segments->len; i++) {
        const LeaseSegment *segment = &g_array_index(segments, LeaseSegment, i);
        store_add_lease_segment(matching->store, segment);
        AttributedRecord gpu_time = meter_attributed_segment(segment);
        counting_add(matching->counting, &gpu_time);
        attributor_mark_time_dirty(matching->attributor, segment->tenant, segment->span);
    }
}

static void cut_into_segments_again(Matching *matching, const LeaseRecord *lease)
{
    drop_lease_segments(matching, lease);
    add_lease_segments(matching, lease,
                       is_untyped(lease) ? store_model_seen(matching->store, lease) : NULL);
}

void matching_put_lease(Matching *matching, const LeaseRecord *previous, const LeaseRecord *lease)
{
    store_put_lease(matching->store, previous, lease);
    if (previous) {
        attributor_mark_lease_dirty(matching->attributor, previous);
        cut_into_segments_again(matching, lease);
    } else {
        add_lease_segments(matching, lease, NULL);
    }
    attributor_mark_lease_dirty(matching->attributor, lease);
}

void matching_drop_lease(Matching *matching, const LeaseRecord *lease)
{
    store_drop_lease(matching->store, lease);
    attributor_mark_lease_dirty(matching->attributor, lease);
    drop_lease_segments(matching, lease);
}

void matching_drop_allocations(Matching *matching, const GArray *allocations)
{
    for (guint i = 0; i < allocations->len; i++)
        attributor_drop(matching->attributor, &g_array_index(allocations, Allocation, i));
}

static void find_payer_again(Matching *matching, const LeaseRecord *lease)
{
    cut_into_segments_again(matching, lease);
    attributor_mark_lease_dirty(matching->attributor, lease);
}

typedef struct {
    Matching *matching;
    GHashTable *owners;
    Facts *before;
    GHashTable *earliest; /* by owner, the MappingRecord that starts first of those that change */
    const char *owner;    /* whose events are being read */
} Remapping;

static bool remap_lease(const LeaseRecord *lease, void *data)
{
    const Remapping *remapping = data;
    const MappingRecord *earliest = g_hash_table_lookup(remapping->earliest, lease->owner);
    /* To cut an earlier lease again would name the mapping as a cause in a month that it spares. */
    if (earliest && lease->span.to_ms <= earliest->span.from_ms)
        attributor_mark_lease_dirty(remapping->matching->attributor, lease);
    else if (earliest)
        find_payer_again(remapping->matching, lease);
    return true;
}

static void remap_event(const Remapping *remapping, const Record *event, Count subtract, Count add)
{
    Payers before = payers_of_event(remapping->before, event);
    Payers after = payers_of_event(remapping->matching->facts, event);
    if (!text_equal(before.tenant, after.tenant) ||
        split_parts(before.split) != split_parts(after.split)) {
        count_event(remapping->matching->counting, event, before, subtract);
        count_event(remapping->matching->counting, event, after, add);
    }
}

static void remap_waiting_event(const Record *event, void *remapping)
{
    remap_event(remapping, event, counting_subtract_waiting, counting_add_waiting);
}

static void remap_events(const Batch *batch, void *data)
{
    const Remapping *remapping = data;
    for (guint i = 0; i < batch->records->len; i++) {
        const Record *event = &g_array_index(batch->records, Record, i);
        if (!record_is_event(event))
            continue;
        /* An event whose API key and owner are both mapped anew is read twice, and must move only
         * once. */
        const char *key = event_api_key(event);
        bool by_api_key = *key && g_hash_table_contains(remapping->owners, key);
        if (text_equal(by_api_key ? key : event->owner, remapping->owner))
            remap_event(remapping, event, counting_subtract, counting_add);
    }
}

static void remap_events_of(gpointer owner, gpointer same G_GNUC_UNUSED, gpointer data)
{
    Remapping *remapping = data;
    remapping->owner = owner;
    store_visit_events(remapping->matching->store, owner, ALL_TIME, remap_events, remapping);
}

/* Each owner's mappings are read into `before` while they are still as they were. */
static void write_mappings(const Remapping *remapping, const GPtrArray *mappings,
                           void (*write)(Store *store, const MappingRecord *mapping))
{
    for (guint i = 0; mappings && i < mappings->len; i++) {
        const MappingRecord *mapping = &((const Record *)mappings->pdata[i])->mapping;
        facts_mappings(remapping->before, mapping->owner);
        write(remapping->matching->store, mapping);
        g_hash_table_add(remapping->owners, (char *)mapping->owner);
        const MappingRecord *earliest = g_hash_table_lookup(remapping->earliest, mapping->owner);
        if (!earliest || mapping->span.from_ms < earliest->span.from_ms)
            g_hash_table_insert(remapping->earliest, (char *)mapping->owner, (gpointer)mapping);
    }
}

void matching_put_mappings(Matching *matching, const GPtrArray *dropped, const GPtrArray *mappings)
{
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(Facts) before = facts_new(matching->store);
    g_autoptr(GHashTable) earliest = g_hash_table_new(g_str_hash, g_str_equal);
    Remapping remapping = {matching, owners, before, earliest};
    write_mappings(&remapping, dropped, store_drop_mapping);
    write_mappings(&remapping, mappings, store_put_mapping);
    if (g_hash_table_size(owners) == 0)
        return;
    facts_forget(matching->facts);
    store_visit_leases(matching->store, "", remap_lease, &remapping);
    g_hash_table_foreach(owners, remap_events_of, &remapping);
    events_visit_waiting(matching->store, remap_waiting_event, &remapping);
    attributor_mark_owners_dirty(matching->attributor, owners);
}

void matching_find_payer_again(Matching *matching, const char *session)
{
    LeaseRecord lease;
    if (store_get_lease(matching->store, session, &lease))
        find_payer_again(matching, &lease);
    attributor_mark_session_dirty(matching->attributor, session);
}

void matching_put_assignment(Matching *matching, const AssignmentRecord *assignment)
{
    store_put_assignment(matching->store, assignment);
    matching_find_payer_again(matching, assignment->session);
}

/* A lease that names no model takes that of its allocations. No attribution depends on the
 * model. */
static void take_model_seen(gpointer id, gpointer same G_GNUC_UNUSED, gpointer data)
{
    Matching *matching = data;
    LeaseRecord lease;
    if (!store_get_lease(matching->store, id, &lease) || !is_untyped(&lease))
        return;
    store_insist_on_being_alone(matching->store);
    const char *model = store_model_seen(matching->store, &lease);
    g_autoptr(GArray) lease_segments = store_list_lease_segments(matching->store, id);
    if (lease_segments->len > 0 &&
        !text_equal(g_array_index(lease_segments, LeaseSegment, 0).sku, model ? model : lease.sku))
        cut_into_segments_again(matching, &lease);
}

bool matching_commit(Matching *matching, GError **error)
{
    g_hash_table_foreach(attributor_finish(matching->attributor), take_model_seen, matching);
    return counting_commit(matching->counting, error);
}
