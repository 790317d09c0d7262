#include "invoicing/proofs/session_evidence_flow.h"

#include "metering/evidence/evidence_index_sql.h"
#include "metering/live/allocations_sql.h"
#include "metering/live/leases_sql.h"
#include "metering/live/samples_flow.h"
#include "platform/kernel/credentials_sql.h"

/* Samples are read this much at a time, so that one page of a long session is quick. */
#define STEP_MS (10 * MINUTE_MS)

typedef struct {
    Store *store;
    Range range, step;
    GArray *found;       /* of SignedRecord */
    SignedRecord source; /* of the batch that was checked last */
    int64_t source_key_id;
    const LeaseRecord *lease;
    const LeaseSegment *lease_segment;
} Search;

static SignedRecord source_of(Search *search, const Batch *batch)
{
    const BatchHeader *header = &batch->header;
    if (search->source_key_id == header->key_id && search->source.run == header->run &&
        search->source.sequence == header->sequence)
        return search->source;
    SigningKey key;
    bool has_key = store_get_signing_key(search->store, header->key_id, &key) &&
                   text_equal(key.node, header->node);
    search->source_key_id = header->key_id;
    search->source = (SignedRecord){.node = store_keep_text(search->store, header->node),
                                    .run = header->run,
                                    .sequence = header->sequence,
                                    .fingerprint = has_key ? public_key_fingerprint(&key.public_key)
                                                           : (ShortText){""},
                                    .flaw = batch_flaw(batch, has_key ? &key.public_key : NULL)};
    return search->source;
}

static void find_lease(const Batch *batch, void *data)
{
    Search *search = data;
    for (guint i = 0; i < batch->records->len; i++) {
        const LeaseRecord *stated = &g_array_index(batch->records, Record, i).lease;
        if (!text_equal(stated->session, search->lease->session) ||
            stated->revision != search->lease->revision)
            continue;
        SignedRecord found = source_of(search, batch);
        found.is_lease = true;
        found.span = search->lease_segment->span;
        found.sku = search->lease_segment->sku;
        found.device = "";
        found.memory_mib = found.sm_active_milligpus = found.busy_milligpus = UNKNOWN;
        found.milligpus = stated->milligpus;
        g_array_append_val(search->found, found);
    }
}

static void find_sample(const SampleRecord *sample, const Allocation *allocation,
                        const Batch *batch, void *data)
{
    Search *search = data;
    if (!range_contains(search->step, sample->span.from_ms) ||
        !range_touches(search->range, sample->span))
        return;
    SignedRecord found = source_of(search, batch);
    found.span = sample->span;
    found.memory_mib = sample->memory_mib;
    found.sm_active_milligpus = sample->sm_active_milligpus;
    found.busy_milligpus = sample->busy_milligpus;
    found.device = allocation->seen.device;
    found.sku = allocation->seen.sku;
    found.milligpus = allocation->seen.milligpus;
    g_array_append_val(search->found, found);
}

static GArray *allocations_of(Store *store, const char *tenant, const char *session)
{
    GArray *own = g_array_new(false, false, sizeof(Allocation));
    for (int is_leased = 0; is_leased < 2; is_leased++) {
        g_autoptr(GArray) allocations = store_list_allocations_by(
            store, is_leased ? ALLOCATIONS_BY_LEASE : ALLOCATIONS_BY_SESSION, session);
        for (guint i = 0; i < allocations->len; i++) {
            const Allocation *allocation = &g_array_index(allocations, Allocation, i);
            if ((*allocation->attribution.lease != '\0') == is_leased &&
                allocation->attribution.match_status != MATCH_DUPLICATE &&
                payers_include(attribution_payers(allocation->attribution), tenant))
                g_array_append_vals(own, allocation, 1);
        }
    }
    return own;
}

static bool add_leases(Search *search, const char *tenant, const char *session)
{
    LeaseRecord lease;
    bool is_known = false;
    g_autoptr(GArray) lease_segments = store_list_lease_segments(search->store, session);
    for (guint i = 0; i < lease_segments->len && store_get_lease(search->store, session, &lease);
         i++) {
        const LeaseSegment *lease_segment = &g_array_index(lease_segments, LeaseSegment, i);
        if (!text_equal(lease_segment->tenant, tenant))
            continue;
        is_known = true;
        search->lease = &lease;
        search->lease_segment = lease_segment;
        if (range_touches(span_covers(lease_segment->span), search->range))
            store_visit_lease_batches(search->store, lease.owner, span_covers(lease.span),
                                      find_lease, search);
    }
    search->lease = NULL;
    search->lease_segment = NULL;
    return is_known;
}

static int compare_found(gconstpointer left_item, gconstpointer right_item)
{
    const SignedRecord *left = left_item, *right = right_item;
    int order = compare_int64(left->span.from_ms, right->span.from_ms);
    return order ? order : strcmp(left->device, right->device);
}

/* Visits and removes the records that start before the instant. Returns whether to go on. */
static bool visit_before(GArray *found, int64_t before_ms, SignedVisitor visit, void *context)
{
    g_array_sort(found, compare_found);
    guint count = 0;
    for (; count < found->len && g_array_index(found, SignedRecord, count).span.from_ms < before_ms;
         count++)
        if (!visit(&g_array_index(found, SignedRecord, count), context))
            return false;
    g_array_remove_range(found, 0, count);
    return true;
}

/* The first instant from this one on that an allocation covers, or NEVER_MS. */
static int64_t next_allocated_ms(const GArray *allocations, int64_t instant_ms)
{
    int64_t next_ms = NEVER_MS;
    for (guint i = 0; i < allocations->len; i++) {
        Range span = g_array_index(allocations, Allocation, i).seen.span;
        next_ms = span.to_ms > instant_ms ? MIN(next_ms, MAX(span.from_ms, instant_ms)) : next_ms;
    }
    return next_ms;
}

bool session_evidence_visit(Store *store, const char *tenant, const char *session, Range range,
                            SignedVisitor visit, void *context)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(SignedRecord)),
                      allocations = allocations_of(store, tenant, session);
    Search search = {store, range, .found = found};
    if (!add_leases(&search, tenant, session) && allocations->len == 0)
        return false;
    int64_t span_max_ms = batch_span_max_ms(BATCH_READINGS);
    for (int64_t from_ms =
             next_allocated_ms(allocations, range.from_ms - MIN(span_max_ms, STEP_MS));
         from_ms < range.to_ms; from_ms = next_allocated_ms(allocations, search.step.to_ms)) {
        search.step = (Range){from_ms, from_ms + STEP_MS};
        /* Wider than the step, so that no sample that starts in it is cut. */
        samples_visit(store, allocations, (Range){from_ms - 1, search.step.to_ms + span_max_ms},
                      find_sample, &search);
        if (!visit_before(found, search.step.to_ms, visit, context))
            return true;
    }
    visit_before(found, NEVER_MS, visit, context);
    return true;
}
