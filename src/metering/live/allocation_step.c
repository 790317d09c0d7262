#include "metering/live/allocation_step.h"

static GArray *allocations_new(void)
{
    return g_array_new(false, false, sizeof(Allocation));
}

AllocationWrites allocation_writes_new(void)
{
    return (AllocationWrites){.inserts = allocations_new(),
                              .gpu_time_to_subtract = allocations_new(),
                              .gpu_time_to_add = allocations_new(),
                              .samples_to_subtract = allocations_new(),
                              .samples_to_add = allocations_new(),
                              .dirty_ids = g_array_new(false, false, sizeof(int64_t)),
                              .changed_leases = g_ptr_array_new()};
}

void allocation_writes_clear(AllocationWrites *writes)
{
    g_array_unref(writes->inserts);
    g_array_unref(writes->gpu_time_to_subtract);
    g_array_unref(writes->gpu_time_to_add);
    g_array_unref(writes->samples_to_subtract);
    g_array_unref(writes->samples_to_add);
    g_array_unref(writes->dirty_ids);
    g_ptr_array_unref(writes->changed_leases);
}

static void start_step(AllocationWrites *writes)
{
    writes->id_to_delete = writes->extension.id = 0;
    writes->is_session_dirty = false;
    g_array_set_size(writes->inserts, 0);
    g_array_set_size(writes->gpu_time_to_subtract, 0);
    g_array_set_size(writes->gpu_time_to_add, 0);
    g_array_set_size(writes->samples_to_subtract, 0);
    g_array_set_size(writes->samples_to_add, 0);
    g_array_set_size(writes->dirty_ids, 0);
    g_ptr_array_set_size(writes->changed_leases, 0);
}

static void add_changed_lease(AllocationWrites *writes, const char *id)
{
    if (*id)
        g_ptr_array_add(writes->changed_leases, (char *)id);
}

/* The allocation, cut wherever its attribution changes. */
static GArray *cut(const Allocation *allocation, const Circumstances *circumstances)
{
    GArray *parts = allocations_new();
    Allocation part = *allocation;
    for (Range rest = allocation->seen.span; !range_is_empty(rest);
         rest.from_ms = part.seen.span.to_ms) {
        part.seen.span = rest;
        part.attribution =
            attribution_at(&allocation->seen, circumstances, rest.from_ms, &part.seen.span.to_ms);
        Allocation *last = parts->len ? &g_array_index(parts, Allocation, parts->len - 1) : NULL;
        if (last && attribution_equal(last->attribution, part.attribution))
            last->seen.span.to_ms = part.seen.span.to_ms;
        else
            g_array_append_val(parts, part);
    }
    return parts;
}

/* store_continue_allocation() makes the same test in SQL. */
static bool continues(const Allocation *earlier, const Allocation *later)
{
    return earlier->seen.span.to_ms == later->seen.span.from_ms &&
           later->seen.span.to_ms - earlier->seen.span.from_ms <= ALLOCATION_LENGTH_MAX_MS &&
           earlier->source.key_id == later->source.key_id &&
           earlier->source.run == later->source.run &&
           earlier->source.last_sequence == later->source.first_sequence - 1 &&
           allocation_equal_apart_from_time(&earlier->seen, &later->seen) &&
           attribution_equal(earlier->attribution, later->attribution);
}

/* The id of the neighbour that this part continues, or 0. Allocations are joined only where their
 * batches meet. So two that share a batch never report one moment from two different batches, which
 * batch_source_outranks() relies on. */
static int64_t find_predecessor(const Allocation *part, int64_t batch_from_ms,
                                const GArray *neighbours)
{
    for (guint i = 0; part->seen.span.from_ms == batch_from_ms && i < neighbours->len; i++)
        if (continues(&g_array_index(neighbours, Allocation, i), part))
            return g_array_index(neighbours, Allocation, i).id;
    return 0;
}

static void count_new_part(AllocationWrites *writes, const Allocation *part)
{
    g_array_append_vals(writes->gpu_time_to_add, part, 1);
    g_array_append_vals(writes->samples_to_add, part, 1);
}

static void mark_outranked_dirty(AllocationWrites *writes, const Allocation *allocation,
                                 const GArray *neighbours)
{
    for (guint i = 0; i < neighbours->len; i++) {
        const Allocation *other = &g_array_index(neighbours, Allocation, i);
        if (other->seen.span.to_ms > allocation->seen.span.from_ms &&
            allocation_outranks(allocation, other))
            g_array_append_val(writes->dirty_ids, other->id);
    }
}

/* A new allocation can change which run of a job its session overlaps most, or be the session's
 * first overlap with a run. One that covers a lease's start may be the first to show its model. */
static void mark_candidates_dirty(AllocationWrites *writes, const AllocationRecord *seen,
                                  const GArray *candidates)
{
    int overlapped_runs = 0;
    for (guint i = 0; i < candidates->len; i++)
        overlapped_runs += g_array_index(candidates, Candidate, i).job_overlap_ms > 0;
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *run = &g_array_index(candidates, Candidate, i);
        int64_t overlap_ms = job_overlap_ms(&run->lease, seen);
        if (overlap_ms > 0 && (overlapped_runs > 1 || overlap_ms == run->job_overlap_ms))
            writes->is_session_dirty = true;
        if (range_contains(seen->span, run->lease.span.from_ms))
            add_changed_lease(writes, run->lease.session);
    }
}

void allocation_step_add(AllocationWrites *writes, const Allocation *allocation,
                         int64_t batch_from_ms, const GArray *neighbours,
                         const Circumstances *circumstances)
{
    start_step(writes);
    g_autoptr(GArray) parts = cut(allocation, circumstances);
    for (guint i = 0; i < parts->len; i++) {
        Allocation *part = &g_array_index(parts, Allocation, i);
        part->id = find_predecessor(part, batch_from_ms, neighbours);
        if (part->id) {
            writes->extension = *part;
        } else {
            g_array_append_vals(writes->inserts, part, 1);
            add_changed_lease(writes, part->attribution.lease);
        }
        count_new_part(writes, part);
    }
    mark_outranked_dirty(writes, allocation, neighbours);
    mark_candidates_dirty(writes, &allocation->seen, circumstances->candidates);
}

bool allocation_step_continue(AllocationWrites *writes, const Allocation *allocation,
                              int64_t neighbour_id, const Circumstances *circumstances)
{
    start_step(writes);
    const AllocationRecord *seen = &allocation->seen;
    int64_t until_ms = seen->span.to_ms;
    Attribution attribution = attribution_at(seen, circumstances, seen->span.from_ms, &until_ms);
    if (until_ms < seen->span.to_ms || !text_is_empty(attribution.split))
        return false;
    writes->extension = (Allocation){neighbour_id, *seen, allocation->source, attribution};
    count_new_part(writes, &writes->extension);
    mark_candidates_dirty(writes, seen, circumstances->candidates);
    return true;
}

/* Samples count for the tenant and the lease, whatever the match status, unless it is duplicate. */
static bool samples_count_alike(Attribution left, Attribution right)
{
    return text_equal(left.tenant, right.tenant) && text_equal(left.lease, right.lease) &&
           split_parts(left.split) == split_parts(right.split) &&
           (left.match_status == MATCH_DUPLICATE) == (right.match_status == MATCH_DUPLICATE);
}

static void move_usage(AllocationWrites *writes, Allocation before, const Allocation *after)
{
    before.seen.span = after->seen.span;
    g_array_append_val(writes->gpu_time_to_subtract, before);
    g_array_append_vals(writes->gpu_time_to_add, after, 1);
    add_changed_lease(writes, before.attribution.lease);
    add_changed_lease(writes, after->attribution.lease);
    if (!samples_count_alike(before.attribution, after->attribution)) {
        g_array_append_val(writes->samples_to_subtract, before);
        g_array_append_vals(writes->samples_to_add, after, 1);
    }
}

void allocation_step_drop(AllocationWrites *writes, const Allocation *stored)
{
    start_step(writes);
    writes->id_to_delete = stored->id;
    writes->is_session_dirty = *stored->seen.job; /* It may now overlap another run most. */
    g_array_append_vals(writes->gpu_time_to_subtract, stored, 1);
    g_array_append_vals(writes->samples_to_subtract, stored, 1);
    add_changed_lease(writes, stored->attribution.lease);
}

void allocation_step_reattribute(AllocationWrites *writes, const Allocation *stored,
                                 const Circumstances *circumstances)
{
    start_step(writes);
    g_autoptr(GArray) parts = cut(stored, circumstances);
    if (parts->len == 1 &&
        attribution_equal(g_array_index(parts, Allocation, 0).attribution, stored->attribution))
        return;
    writes->id_to_delete = stored->id;
    g_array_append_vals(writes->inserts, parts->data, parts->len);
    for (guint i = 0; i < parts->len; i++) {
        const Allocation *part = &g_array_index(parts, Allocation, i);
        if (!attribution_equal(part->attribution, stored->attribution))
            move_usage(writes, *stored, part);
    }
}
