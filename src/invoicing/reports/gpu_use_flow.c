#include "invoicing/reports/gpu_use_flow.h"

#include "metering/live/allocations_sql.h"
#include "metering/live/label_finder_flow.h"
#include "metering/live/leases_sql.h"
#include "metering/live/samples_flow.h"
#include "metering/live/usage_flow.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/kernel/expired_time_sql.h"

typedef struct {
    Context *context;
    const char *tenant;
    const GpuUseQuery *query;
    Range range; /* the part of the query's that has evidence */
    LabelFinder *finder;
    GHashTable *by_session; /* arrays of Allocation, without duplicates */
} Reader;

static const char *labels_of(const Reader *reader, const char *session, const char *leased)
{
    return reader->query->with_labels ? label_finder_of_session(reader->finder, session, leased)
                                      : "";
}

/* The server signs estimates and imported history, which are on a node only if their GPU is. */
static const char *node_of(const Reader *reader, const Allocation *allocation)
{
    if (!reader->query->nodes)
        return "";
    const char *node =
        text_equal(allocation->source.node, SERVER_NODE)
            ? g_hash_table_lookup(reader->query->nodes, allocation_gpu(&allocation->seen))
            : allocation->source.node;
    return node ? node : "";
}

static void give(const Reader *reader, GpuUse use)
{
    reader->query->visit(&use, reader->query->data);
}

static GpuUse use_of(const Reader *reader, const Allocation *allocation)
{
    return (GpuUse){allocation->seen.sku, node_of(reader, allocation),
                    labels_of(reader, allocation_session(allocation), NULL)};
}

static int64_t length_ms(const Reader *reader, const SplitPart *part, Range span)
{
    span = range_overlap(span, reader->range);
    return range_is_empty(span) ? 0 : split_length_ms(part, span);
}

static Wide gpu_time_of(const Reader *reader, const Allocation *allocation)
{
    return (Wide)allocation->seen.milligpus *
           length_ms(reader, attribution_part(allocation->attribution), allocation->seen.span);
}

/* Gives this node its part of what is left of a lease, and takes that off. */
static void give_part(const Reader *reader, GpuUse *rest, const char *node, Wide part, Wide whole)
{
    GpuUse use = *rest;
    use.node = node ? node : "";
    use.sold =
        part == whole ? rest->sold : rest->sold / whole * part + rest->sold % whole * part / whole;
    rest->sold -= use.sold;
    give(reader, use);
}

static void give_by_named_gpus(const Reader *reader, GpuUse *rest, const char *gpus)
{
    g_auto(GStrv) devices = g_strsplit(gpus, ",", -1);
    for (guint i = 0, count = g_strv_length(devices); i < count; i++) {
        const char *node = g_hash_table_lookup(reader->query->nodes, devices[i]);
        give_part(reader, rest,
                  node          ? node
                  : *rest->node ? rest->node
                                : store_node_of_device(reader->context->store, devices[i]),
                  1, count - i);
    }
}

static void give_by_allocations(const Reader *reader, GpuUse *rest, const GArray *allocations)
{
    Wide seen = 0;
    for (guint i = 0; i < allocations->len; i++)
        seen += gpu_time_of(reader, &g_array_index(allocations, Allocation, i));
    for (guint i = 0; seen > 0; i++) {
        const Allocation *allocation = &g_array_index(allocations, Allocation, i);
        give_part(reader, rest, node_of(reader, allocation), gpu_time_of(reader, allocation), seen);
        seen -= gpu_time_of(reader, allocation);
    }
}

static void read_lease_segment(const LeaseSegment *segment, void *data)
{
    const Reader *reader = data;
    Range span = segment->span;
    span.to_ms = MIN(span.to_ms, segment->is_open ? reader->context->now_ms : NEVER_MS);
    GpuUse rest = {segment->sku, "", labels_of(reader, segment->session, segment->labels),
                   (Wide)segment->milligpus * length_ms(reader, lease_segment_part(segment), span)};
    LeaseRecord lease;
    if (rest.sold > 0 && reader->query->nodes &&
        store_get_lease(reader->context->store, segment->session, &lease)) {
        const GArray *allocations = g_hash_table_lookup(reader->by_session, segment->session);
        rest.node = lease.node;
        if (*segment->gpus)
            give_by_named_gpus(reader, &rest, segment->gpus);
        else if (!*lease.node && allocations)
            give_by_allocations(reader, &rest, allocations);
    }
    if (rest.sold > 0)
        give(reader, rest);
}

static void read_allocations(const Reader *reader)
{
    g_autoptr(GArray) allocations =
        store_list_allocations_of(reader->context->store, reader->tenant, reader->range);
    for (guint i = 0; i < allocations->len; i++) {
        const Allocation *allocation = &g_array_index(allocations, Allocation, i);
        char *session = (char *)allocation_session(allocation);
        if (allocation->attribution.match_status == MATCH_DUPLICATE)
            continue;
        if (!g_hash_table_contains(reader->by_session, session))
            g_hash_table_insert(reader->by_session, session,
                                g_array_new(false, false, sizeof(Allocation)));
        g_array_append_vals(g_hash_table_lookup(reader->by_session, session), allocation, 1);
        GpuUse use = use_of(reader, allocation);
        use.sold = gpu_time_of(reader, allocation);
        if (allocation->attribution.match_status == MATCH_BILLED && use.sold > 0)
            give(reader, use);
    }
}

static bool are_alike(const Reader *reader, const GArray *allocations)
{
    const Allocation *all = (const Allocation *)allocations->data;
    for (guint i = 1; i < allocations->len; i++)
        if (all[i].seen.milligpus != all->seen.milligpus ||
            !text_equal(node_of(reader, &all[i]), node_of(reader, all)))
            return false;
    return true;
}

static void read_sample(const SampleRecord *sample, const Allocation *allocation,
                        const Batch *batch G_GNUC_UNUSED, void *reader)
{
    if (sample->busy_milligpus == UNKNOWN)
        return;
    Wide sampled_ms = length_ms(reader, attribution_part(allocation->attribution), sample->span);
    GpuUse use = use_of(reader, allocation);
    use.measured = sampled_ms * allocation->seen.milligpus;
    use.busy = sampled_ms * sample->busy_milligpus;
    give(reader, use);
}

/* Aborts the transaction if the tally has too many rows. */
static void visit_tally(const Reader *reader, Tally *tally, const Meter *meter,
                        void (*visit)(const Reader *reader, const Usage *sum))
{
    g_autoptr(GError) error = NULL;
    const GPtrArray *rows = tally_rows(tally, &error);
    if (!rows)
        store_abort_with(reader->context->store, error);
    for (guint i = 0; rows && i < rows->len; i++)
        if (((const Usage *)rows->pdata[i])->meter == meter)
            visit(reader, rows->pdata[i]);
}

static void read_busy_sum(const Reader *reader, const Usage *sum)
{
    const GArray *allocations = g_hash_table_lookup(reader->by_session, sum->session);
    if (!allocations)
        return;
    const Allocation *first = (const Allocation *)allocations->data;
    GpuUse use = use_of(reader, first);
    use.model = sum->sku;
    use.measured = (Wide)sum->weight * first->seen.milligpus;
    use.busy = sum->quantity;
    give(reader, use);
}

/* It leaves in `by_session` only the sessions that the stored sums serve for. */
static void read_busy_time(Reader *reader)
{
    g_autoptr(GArray) varied = g_array_new(false, false, sizeof(Allocation));
    GHashTableIter sessions;
    g_hash_table_iter_init(&sessions, reader->by_session);
    for (GArray *allocations; g_hash_table_iter_next(&sessions, NULL, (gpointer *)&allocations);) {
        if (!are_alike(reader, allocations)) {
            g_array_append_vals(varied, allocations->data, allocations->len);
            g_hash_table_iter_remove(&sessions);
        }
    }
    samples_visit(reader->context->store, varied, reader->range, read_sample, reader);
    if (g_hash_table_size(reader->by_session) == 0)
        return;
    g_autoptr(Tally) tally = tally_new((Windows){WINDOWS_NONE}, true);
    usage_read_sampled(reader->context, reader->tenant, reader->range, tally);
    visit_tally(reader, tally, &meter_gpu_busy, read_busy_sum);
}

static void read_total(const Reader *reader, const Usage *sum)
{
    give(reader, (GpuUse){sum->sku, "", label_finder_of_tenant(reader->finder), sum->quantity});
}

void gpu_use_visit(Context *context, const char *tenant, const GpuUseQuery *query)
{
    g_autoptr(LabelFinder) finder = label_finder_new(context->store, tenant, EPOCH_LATEST);
    g_autoptr(GHashTable) by_session =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    int64_t totals_until_ms = store_totals_until_ms(context->store);
    Range expired = range_overlap(query->range, (Range){0, totals_until_ms});
    Reader reader = {context, tenant,
                     query,   range_overlap(query->range, (Range){totals_until_ms, NEVER_MS}),
                     finder,  by_session};
    if (!range_is_empty(expired)) {
        g_autoptr(Tally) tally = tally_new((Windows){WINDOWS_NONE}, false);
        usage_read_tumbling(context, tenant, expired, tally);
        visit_tally(&reader, tally, &meter_gpu_time, read_total);
    }
    if (range_is_empty(reader.range))
        return;
    read_allocations(&reader);
    store_visit_lease_segments(context->store, tenant, LEASE_SEGMENTS_ALL, reader.range,
                               read_lease_segment, &reader);
    if (query->with_busy_time)
        read_busy_time(&reader);
}
