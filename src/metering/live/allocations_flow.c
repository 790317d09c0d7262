#include "metering/live/allocations_flow.h"

#include "base/interval_set.h"
#include "metering/live/allocation_step.h"
#include "metering/live/allocations_sql.h"
#include "metering/live/meter.h"
#include "metering/live/samples_flow.h"
#include "platform/db/state.h"

/* No imported history ends later than this. It spares live batches a search. */
#define IMPORTED_UNTIL_COUNTER "imported_until_ms"

struct Attributor {
    Store *store;
    Facts *facts;
    Counting *counting;
    bool has_allocations;
    int64_t imported_until_ms;  /* UNKNOWN until it is needed */
    GHashTable *dirty_ids;      /* of int64_t */
    GHashTable *dirty_sessions; /* a set */
    GHashTable *dirty_times;    /* arrays of Range, by tenant */
    GHashTable *changed_leases; /* a set */
    AllocationWrites writes;    /* of the current step */
    /* Of Allocation. These samples must be read back from evidence, which is done once, at the end.
     */
    GArray *samples_to_subtract, *samples_to_add;
    GStringChunk *strings;
};

Attributor *attributor_new(Store *store, Facts *facts, Counting *counting)
{
    Attributor *attributor = g_new(Attributor, 1);
    *attributor = (Attributor){
        store,
        facts,
        counting,
        store_has_allocations(store),
        UNKNOWN,
        .dirty_ids = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .dirty_sessions = g_hash_table_new(g_str_hash, g_str_equal),
        .dirty_times =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref),
        .changed_leases = g_hash_table_new(g_str_hash, g_str_equal),
        .writes = allocation_writes_new(),
        .samples_to_subtract = g_array_new(false, false, sizeof(Allocation)),
        .samples_to_add = g_array_new(false, false, sizeof(Allocation)),
        .strings = g_string_chunk_new(1024),
    };
    return attributor;
}

void attributor_free(Attributor *attributor)
{
    g_hash_table_unref(attributor->dirty_ids);
    g_hash_table_unref(attributor->dirty_sessions);
    g_hash_table_unref(attributor->dirty_times);
    g_hash_table_unref(attributor->changed_leases);
    allocation_writes_clear(&attributor->writes);
    g_array_unref(attributor->samples_to_subtract);
    g_array_unref(attributor->samples_to_add);
    g_string_chunk_free(attributor->strings);
    g_free(attributor);
}

static void mark_dirty(Attributor *attributor, int64_t id)
{
    g_hash_table_add(attributor->dirty_ids, g_memdup2(&id, sizeof id));
}

/* Frees the array. */
static void mark_all_dirty(Attributor *attributor, GArray *allocations)
{
    for (guint i = 0; i < allocations->len; i++)
        mark_dirty(attributor, g_array_index(allocations, Allocation, i).id);
    g_array_unref(allocations);
}

void attributor_mark_session_dirty(Attributor *attributor, const char *session)
{
    g_hash_table_add(attributor->dirty_sessions,
                     g_string_chunk_insert_const(attributor->strings, session));
}

void attributor_mark_lease_dirty(Attributor *attributor, const LeaseRecord *lease)
{
    if (!attributor->has_allocations)
        return;
    mark_all_dirty(attributor, store_list_allocations_by(attributor->store, ALLOCATIONS_BY_LABEL,
                                                         lease->session));
    if (*lease->job)
        mark_all_dirty(attributor, store_list_allocations_by(attributor->store, ALLOCATIONS_BY_JOB,
                                                             lease->job));
    g_auto(GStrv) devices = g_strsplit(lease->gpus, ",", -1);
    for (char **device = devices; *device; device++) {
        mark_all_dirty(attributor,
                       store_list_allocations_on(attributor->store, *device, lease->span));
        mark_all_dirty(attributor,
                       store_list_allocations_on_slices(attributor->store, *device, lease->span));
    }
}

void attributor_mark_time_dirty(Attributor *attributor, const char *tenant, Range range)
{
    if (attributor->has_allocations)
        interval_set_add_under(attributor->dirty_times,
                               g_string_chunk_insert_const(attributor->strings, tenant), range);
}

typedef struct {
    Attributor *attributor;
    GHashTable *owners;
} OwnerSearch;

static void mark_dirty_if_owned(const Allocation *allocation, void *data)
{
    const OwnerSearch *search = data;
    if (g_hash_table_contains(search->owners, allocation->seen.owner))
        mark_dirty(search->attributor, allocation->id);
}

void attributor_mark_owners_dirty(Attributor *attributor, GHashTable *owners)
{
    store_visit_allocations(attributor->store, mark_dirty_if_owned,
                            &(OwnerSearch){attributor, owners});
}

static void write_rows(Attributor *attributor)
{
    const AllocationWrites *writes = &attributor->writes;
    const Allocation *extension = &writes->extension;
    if (writes->id_to_delete)
        store_drop_allocation(attributor->store, writes->id_to_delete);
    if (extension->id)
        store_extend_allocation(attributor->store, extension->id, extension->seen.span.to_ms,
                                extension->source.last_sequence);
    for (guint i = 0; i < writes->inserts->len; i++)
        store_add_allocation(attributor->store, &g_array_index(writes->inserts, Allocation, i));
}

/* Counts a record of an allocation for each tenant that pays for it. */
static void count_for_all(Counting *counting, AttributedRecord *attributed,
                          const Allocation *allocation,
                          void (*count)(Counting *, const AttributedRecord *))
{
    FOR_EACH_PAYER (each, attribution_payers(allocation->attribution)) {
        attributed->tenant = each.tenant;
        attributed->part = each.part;
        count(counting, attributed);
    }
}

static void count_gpu_time(Counting *counting, const GArray *allocations,
                           void (*count)(Counting *, const AttributedRecord *))
{
    for (guint i = 0; i < allocations->len; i++) {
        AttributedRecord gpu_time =
            meter_attributed_allocation(&g_array_index(allocations, Allocation, i));
        count_for_all(counting, &gpu_time, &g_array_index(allocations, Allocation, i), count);
    }
}

/* Carries out all of a step's writes but the rows and the samples. */
static void finish_step(Attributor *attributor, const char *session)
{
    const AllocationWrites *writes = &attributor->writes;
    count_gpu_time(attributor->counting, writes->gpu_time_to_subtract, counting_subtract);
    count_gpu_time(attributor->counting, writes->gpu_time_to_add, counting_add);
    if (writes->is_session_dirty)
        attributor_mark_session_dirty(attributor, session);
    for (guint i = 0; i < writes->dirty_ids->len; i++)
        mark_dirty(attributor, g_array_index(writes->dirty_ids, int64_t, i));
    for (guint i = 0; i < writes->changed_leases->len; i++)
        g_hash_table_add(
            attributor->changed_leases,
            g_string_chunk_insert_const(attributor->strings, writes->changed_leases->pdata[i]));
}

/* The usual case takes two queries: the only allocation on a GPU goes on unchanged. Returns false,
 * with nothing written, in any other case. */
static bool continue_alone(Attributor *attributor, const Allocation *allocation,
                           const Record *records, const Record *end)
{
    const AllocationRecord *seen = &allocation->seen;
    int64_t id = counting_takes_sums(attributor->counting, seen->span)
                     ? store_find_lone_predecessor(attributor->store, seen->device, seen->span)
                     : 0;
    if (!id)
        return false;
    const GArray no_neighbours = {0};
    g_auto(Circumstances) circumstances =
        facts_circumstances(attributor->facts, allocation, &no_neighbours);
    SampleSums sums = meter_sum_samples(records, end, seen->span);
    if (!allocation_step_continue(&attributor->writes, allocation, id, &circumstances) ||
        !store_continue_allocation(attributor->store, &attributor->writes.extension, &sums))
        return false;
    finish_step(attributor, seen->session);
    counting_add_samples(attributor->counting, &attributor->writes.extension, records, end);
    return true;
}

/* An agent's allocation outranks the imported history on any part of its GPU. */
static void check_imported_history(Attributor *attributor, const Allocation *allocation)
{
    Store *store = attributor->store;
    Range span = allocation->seen.span;
    if (attributor->imported_until_ms == UNKNOWN)
        attributor->imported_until_ms = store_get_counter(store, IMPORTED_UNTIL_COUNTER);
    if (allocation_is_imported(allocation) && span.to_ms > attributor->imported_until_ms) {
        attributor->imported_until_ms = span.to_ms;
        store_put_counter(store, IMPORTED_UNTIL_COUNTER, span.to_ms);
    }
    if (span.from_ms >= attributor->imported_until_ms ||
        text_equal(allocation->source.node, SERVER_NODE))
        return;
    g_autoptr(GArray) others =
        store_list_allocations_on_gpu(store, allocation_gpu(&allocation->seen), span);
    for (guint i = 0; i < others->len; i++)
        if (allocation_is_imported(&g_array_index(others, Allocation, i)))
            mark_dirty(attributor, g_array_index(others, Allocation, i).id);
}

/* `records` start with an allocation, and its samples follow. */
static void add_allocation(Attributor *attributor, const BatchHeader *header, const Record *records,
                           const Record *end)
{
    Allocation allocation = {.seen = records->allocation, .source = batch_source_of(header)};
    store_lock(attributor->store, "device %s", allocation.seen.device);
    check_imported_history(attributor, &allocation);
    if (allocation.seen.span.from_ms == header->covers.from_ms &&
        continue_alone(attributor, &allocation, records, end))
        return;
    g_autoptr(GArray) neighbours =
        store_list_allocations_on(attributor->store, allocation.seen.device, allocation.seen.span);
    g_auto(Circumstances) circumstances =
        facts_circumstances(attributor->facts, &allocation, neighbours);
    allocation_step_add(&attributor->writes, &allocation, header->covers.from_ms, neighbours,
                        &circumstances);
    write_rows(attributor);
    finish_step(attributor, allocation.seen.session);
    const GArray *parts = attributor->writes.samples_to_add;
    for (guint i = 0; i < parts->len; i++) {
        for (const Record *next = records + 1; next < end && next->type == RECORD_SAMPLE; next++) {
            AttributedRecord sample =
                meter_attributed_sample(&next->sample, &g_array_index(parts, Allocation, i));
            count_for_all(attributor->counting, &sample, &g_array_index(parts, Allocation, i),
                          counting_add);
        }
    }
}

void attributor_add_batch(Attributor *attributor, const Batch *batch)
{
    const Record *records = (const Record *)batch->records->data;
    for (guint i = 0; i < batch->records->len; i++) {
        if (records[i].type == RECORD_ALLOCATION)
            add_allocation(attributor, &batch->header, &records[i], records + batch->records->len);
        attributor->has_allocations |= records[i].type == RECORD_ALLOCATION;
    }
}

/* Carries out the writes of a step on a stored allocation. */
static void write_step(Attributor *attributor, const char *session)
{
    const AllocationWrites *writes = &attributor->writes;
    write_rows(attributor);
    finish_step(attributor, session);
    g_array_append_vals(attributor->samples_to_subtract, writes->samples_to_subtract->data,
                        writes->samples_to_subtract->len);
    g_array_append_vals(attributor->samples_to_add, writes->samples_to_add->data,
                        writes->samples_to_add->len);
}

void attributor_drop(Attributor *attributor, const Allocation *allocation)
{
    allocation_step_drop(&attributor->writes, allocation);
    write_step(attributor, allocation->seen.session);
}

static void reattribute(Attributor *attributor, const Allocation *allocation)
{
    g_autoptr(GArray) neighbours = store_list_allocations_on(
        attributor->store, allocation->seen.device, allocation->seen.span);
    g_auto(Circumstances) circumstances =
        facts_circumstances(attributor->facts, allocation, neighbours);
    allocation_step_reattribute(&attributor->writes, allocation, &circumstances);
    write_step(attributor, allocation->seen.session);
}

typedef struct {
    Counting *counting;
    const Allocation *first_to_add; /* those before it in the array are subtracted */
} SampleMove;

static void move_sample(const SampleRecord *sample, const Allocation *allocation,
                        const Batch *batch G_GNUC_UNUSED, void *data)
{
    const SampleMove *move = data;
    AttributedRecord attributed = meter_attributed_sample(sample, allocation);
    count_for_all(move->counting, &attributed, allocation,
                  allocation < move->first_to_add ? counting_subtract : counting_add);
}

/* Both arrays are visited as one, so that each batch is read once. */
static void move_samples(Attributor *attributor)
{
    if (attributor->samples_to_subtract->len + attributor->samples_to_add->len == 0)
        return;
    g_autoptr(GArray) both = g_array_copy(attributor->samples_to_subtract);
    g_array_append_vals(both, attributor->samples_to_add->data, attributor->samples_to_add->len);
    SampleMove move = {attributor->counting,
                       &g_array_index(both, Allocation, attributor->samples_to_subtract->len)};
    samples_visit(attributor->store, both, ALL_TIME, move_sample, &move);
}

static void expand_dirty_session(gpointer session, gpointer same G_GNUC_UNUSED, gpointer data)
{
    Attributor *attributor = data;
    mark_all_dirty(attributor,
                   store_list_allocations_by(attributor->store, ALLOCATIONS_BY_SESSION, session));
}

static void expand_dirty_time(gpointer tenant, gpointer value, gpointer data)
{
    Attributor *attributor = data;
    GArray *times = value;
    interval_set_normalize(times);
    if (times->len == 0)
        return;
    g_autoptr(GArray) allocations =
        store_list_allocations_of(attributor->store, tenant, interval_set_hull(times));
    for (guint i = 0; i < allocations->len; i++)
        if (interval_set_touches(times, g_array_index(allocations, Allocation, i).seen.span))
            mark_dirty(attributor, g_array_index(allocations, Allocation, i).id);
}

GHashTable *attributor_finish(Attributor *attributor)
{
    facts_forget(attributor->facts);
    g_hash_table_foreach(attributor->dirty_sessions, expand_dirty_session, attributor);
    g_hash_table_foreach(attributor->dirty_times, expand_dirty_time, attributor);
    if (g_hash_table_size(attributor->dirty_ids) + g_hash_table_size(attributor->dirty_sessions) >
        0)
        store_insist_on_being_alone(attributor->store); /* They may be on any device. */
    GHashTableIter ids;
    g_hash_table_iter_init(&ids, attributor->dirty_ids);
    for (gpointer id; g_hash_table_iter_next(&ids, &id, NULL);) {
        Allocation allocation;
        if (store_get_allocation(attributor->store, *(int64_t *)id, &allocation))
            reattribute(attributor, &allocation);
    }
    move_samples(attributor);
    return attributor->changed_leases;
}
