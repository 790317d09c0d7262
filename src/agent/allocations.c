#include "agent/allocations.h"

#include "agent/shares.h"

static bool same_session(const Holder *left, const Holder *right)
{
    return text_equal(left->session.id, right->session.id) &&
           text_equal(left->session.owner, right->session.owner);
}

static bool has_holder(const Gpu *gpu, const Holder *holder)
{
    for (guint i = 0; gpu && i < gpu->holders->len; i++) {
        const Holder *other = &g_array_index(gpu->holders, Holder, i);
        if (same_session(holder, other) && holder_has_ended(holder) == holder_has_ended(other))
            return true;
    }
    return false;
}

/* The part of the span in which the GPU was allocated to this holder. */
static Range time_allocated(const Holder *holder, const Gpu *before, Range span, int64_t lead_ms)
{
    if (!holder_is_timed(holder))
        return has_holder(before, holder) ? span : NO_TIME;
    Range exact = {holder->exact.from_ms + lead_ms,
                   holder_has_ended(holder) ? holder->exact.to_ms + lead_ms : NEVER_MS};
    return range_overlap(exact, span);
}

static void add_share(GArray *records, const Gpu *gpu, const Share *share, Range span)
{
    const GpuSession *session = &share->holder->session;
    AllocationRecord allocation = {RECORD_ALLOCATION,
                                   session->owner,
                                   session->id,
                                   gpu->model,
                                   .device = gpu->device,
                                   .lease = session->lease,
                                   .cluster = session->cluster,
                                   .job = session->job,
                                   .whole = text_equal(gpu->whole, gpu->device) ? "" : gpu->whole,
                                   .span = span,
                                   .milligpus = share->milligpus,
                                   .labels = session->labels};
    g_array_append_vals(records, &(Record){.allocation = allocation}, 1);
    SampleRecord sample = {RECORD_SAMPLE,
                           allocation.owner,
                           allocation.session,
                           allocation.sku,
                           span,
                           allocation.device,
                           share->memory_mib,
                           share->sm_active_milligpus,
                           share->busy_milligpus};
    if (sample.memory_mib != UNKNOWN || sample.sm_active_milligpus != UNKNOWN ||
        sample.busy_milligpus != UNKNOWN)
        g_array_append_vals(records, &(Record){.sample = sample}, 1);
}

/* A process can outlive its job, which then has two holders on the GPU. */
static bool has_share(const GArray *shares, const Holder *holder)
{
    for (guint i = 0; i < shares->len; i++)
        if (same_session(g_array_index(shares, Share, i).holder, holder))
            return true;
    return false;
}

/* The span is cut wherever a holder comes or goes. */
static void add_gpu(GArray *records, const Gpu *before, const Gpu *gpu, Range span, int64_t lead_ms)
{
    g_autoptr(GArray) shares = g_array_new(false, false, sizeof(Share));
    for (Range piece = span; !range_is_empty(piece); piece = (Range){piece.to_ms, span.to_ms}) {
        g_array_set_size(shares, 0);
        for (guint i = 0; i < gpu->holders->len; i++) {
            const Holder *holder = &g_array_index(gpu->holders, Holder, i);
            Range allocated = time_allocated(holder, before, span, lead_ms);
            if (range_is_empty(allocated) || allocated.to_ms <= piece.from_ms)
                continue;
            bool has_started = allocated.from_ms <= piece.from_ms;
            piece.to_ms = MIN(piece.to_ms, has_started ? allocated.to_ms : allocated.from_ms);
            if (has_started && !has_share(shares, holder))
                g_array_append_vals(shares, &(Share){holder}, 1);
        }
        shares_split(gpu, shares);
        for (guint i = 0; i < shares->len; i++)
            add_share(records, gpu, &g_array_index(shares, Share, i), piece);
    }
}

void allocations_between(const Reading *before, const Reading *after, Range span, int64_t lead_ms,
                         GArray *records)
{
    for (guint i = 0; i < after->gpus->len; i++) {
        const Gpu *gpu = after->gpus->pdata[i];
        add_gpu(records, reading_find_gpu(before, gpu->device), gpu, span, lead_ms);
    }
    for (guint i = 0; i < after->faults->len; i++) {
        Record fault = g_array_index(after->faults, Record, i);
        fault.span = span;
        g_array_append_val(records, fault);
    }
}

static bool has_holder_missing_from(const Reading *reading, const Reading *other,
                                    bool includes_ended)
{
    for (guint i = 0; i < reading->gpus->len; i++) {
        const Gpu *gpu = reading->gpus->pdata[i], *same = reading_find_gpu(other, gpu->device);
        for (guint j = 0; j < gpu->holders->len; j++) {
            const Holder *holder = &g_array_index(gpu->holders, Holder, j);
            if ((includes_ended || !holder_has_ended(holder)) && !has_holder(same, holder))
                return true;
        }
    }
    return false;
}

bool allocations_changed(const Reading *before, const Reading *after)
{
    return has_holder_missing_from(after, before, true) ||
           has_holder_missing_from(before, after, false);
}

/* A fault has no session, so faults come before all allocations. */
static int compare_records(gconstpointer left_item, gconstpointer right_item)
{
    const Record *left = left_item, *right = right_item;
    int order = record_compare_readings(left, right);
    return order ? order : compare_int64(left->type, right->type);
}

static bool join(Record *earlier, Record later)
{
    Range span = later.span;
    if (!earlier || earlier->span.to_ms != span.from_ms ||
        !text_equal(earlier->session, later.session) ||
        !text_equal(record_device(earlier), record_device(&later)))
        return false;
    later.span = earlier->span;
    if (!record_equal(earlier, &later))
        return false;
    earlier->span.to_ms = span.to_ms;
    return true;
}

void allocations_compact(GArray *records)
{
    g_array_sort(records, compare_records);
    Record *all = (Record *)records->data, *last[RECORD_COUNTER + 1] = {0};
    guint kept = 0;
    for (guint i = 0; i < records->len; i++) {
        RecordType type = all[i].type;
        if (type != RECORD_COUNTER && join(last[type], all[i]))
            continue;
        if (type == RECORD_ALLOCATION) /* A sample lies within one allocation. */
            last[RECORD_SAMPLE] = NULL;
        all[kept] = all[i];
        last[type] = &all[kept++];
    }
    g_array_set_size(records, kept);
}
