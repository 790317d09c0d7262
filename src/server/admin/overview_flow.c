#include "server/admin/overview_flow.h"

#include "invoicing/reconcile/reports_sql.h"
#include "metering/ingest/refusals_sql.h"
#include "metering/live/allocations_sql.h"
#include "metering/live/leases_sql.h"
#include "metering/live/samples_flow.h"
#include "metering/live/usage_flow.h"
#include "metering/nodes/coverage.h"
#include "model/name.h"
#include "server/admin/counts_sql.h"

enum {
    ALLOCATIONS_AT_ONCE_MAX = 1024
};

/* Returns, for each node that is reporting, the end of its latest coverage interval. */
static GHashTable *count_nodes(Context *context, Overview *overview)
{
    GHashTable *ends = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GArray) nodes = store_list_nodes(context->store, "");
    for (guint i = 0; i < nodes->len; i++) {
        const Node *node = &g_array_index(nodes, Node, i);
        g_auto(NodeStatus) status = node_status(context, node);
        overview->nodes[status.state]++;
        overview->troubled_nodes += status.is_troubled;
        if (status.state == NODE_REPORTING)
            g_hash_table_insert(
                ends, (char *)node->name,
                g_memdup2(&coverage_latest(status.coverage)->span.to_ms, sizeof(int64_t)));
    }
    return ends;
}

static void add_allocated(Gpus *gpus, const char *tenant, int64_t milligpus)
{
    gpus->allocated += milligpus;
    gpus->unattributed += text_equal(tenant, UNATTRIBUTED) ? milligpus : 0;
}

static void add_sample(const SampleRecord *sample, const Allocation *allocation,
                       const Batch *batch G_GNUC_UNUSED, void *data)
{
    Gpus *gpus = data;
    if (sample->busy_milligpus == UNKNOWN)
        return;
    int64_t busy = MIN(sample->busy_milligpus, allocation->seen.milligpus);
    gpus->busy += busy;
    gpus->idle += allocation->seen.milligpus - busy;
}

typedef struct {
    Store *store;
    Gpus gpus;
    GHashTable *ends, *leases;
    GArray *last_moments; /* of allocations whose samples are yet to be read */
    GStringChunk *strings;
} Census;

static void read_samples(Census *census)
{
    samples_visit(census->store, census->last_moments, ALL_TIME, add_sample, &census->gpus);
    g_array_set_size(census->last_moments, 0);
    g_string_chunk_clear(census->strings);
}

static void count_allocation(const Allocation *allocation, void *data)
{
    Census *census = data;
    const int64_t *end_ms = g_hash_table_lookup(census->ends, allocation->source.node);
    bool is_billed = allocation->attribution.match_status == MATCH_BILLED;
    bool is_leased = allocation->attribution.match_status == MATCH_LEASED &&
                     g_hash_table_contains(census->leases, allocation->attribution.lease);
    if (!end_ms || allocation->seen.span.to_ms < *end_ms || !(is_billed || is_leased))
        return;
    add_allocated(&census->gpus, allocation->attribution.tenant,
                  is_billed ? allocation->seen.milligpus : 0);
    Allocation last = *allocation;
    last.seen = allocation_with_text_in(&allocation->seen, census->strings);
    last.seen.span.from_ms = last.seen.span.to_ms - 1;
    last.source.node = g_string_chunk_insert(census->strings, allocation->source.node);
    last.attribution.tenant = last.attribution.lease = last.attribution.split = "";
    g_array_append_val(census->last_moments, last);
    if (census->last_moments->len == ALLOCATIONS_AT_ONCE_MAX)
        read_samples(census);
}

/* A GPU counts as allocated if its node's latest batch says so, or if a lease covers this moment.
 */
static Gpus count_gpus(Context *context, GHashTable *ends)
{
    g_autoptr(GHashTable) leases = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) last_moments = g_array_new(false, false, sizeof(Allocation));
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    Census census = {context->store, {0}, ends, leases, last_moments, strings};
    g_autoptr(GArray) lease_segments =
        store_list_lease_segments_at(context->store, context->now_ms);
    for (guint i = 0; i < lease_segments->len; i++) {
        const LeaseSegment *lease_segment = &g_array_index(lease_segments, LeaseSegment, i);
        if (g_hash_table_add(leases, (char *)lease_segment->session)) /* once for all of a split */
            add_allocated(&census.gpus, lease_segment->tenant, lease_segment->milligpus);
    }
    store_visit_recent_allocations(context->store, context->now_ms - SILENCE_MAX_MS,
                                   count_allocation, &census);
    read_samples(&census);
    return census.gpus;
}

static void count_unattributed(Context *context, Overview *overview)
{
    Calendar calendar = {context->settings.zone};
    g_autoptr(Tally) tally = tally_new((Windows){WINDOWS_NONE}, false);
    usage_read_tumbling(context, UNATTRIBUTED,
                        calendar_month(&calendar, calendar_month_at(&calendar, context->now_ms)),
                        tally);
    const GPtrArray *rows = tally_rows(tally, NULL);
    for (guint i = 0; rows && i < rows->len; i++) {
        const Usage *usage = rows->pdata[i];
        overview->unattributed_gpu_time += usage->meter == &meter_gpu_time ? usage->quantity : 0;
        overview->unattributed_tokens += meter_counts_tokens(usage->meter) ? usage->quantity : 0;
    }
}

Overview overview_now(Context *context)
{
    Store *store = context->store;
    Overview overview = {.tenants = store_count(store, COUNT_TENANTS),
                         .suspended_tenants = store_count(store, COUNT_SUSPENDED_TENANTS),
                         .documents_on_hold = store_count(store, COUNT_DOCUMENTS_ON_HOLD),
                         .late_batches = store_count(store, COUNT_LATE_BATCHES),
                         .waiting_messages = store_count(store, COUNT_WAITING_MESSAGES),
                         .recent_refusals =
                             store_count_refusals_since(store, context->now_ms - DAY_MS)};
    for (Severity severity = 0; severity <= SEVERITY_HIGH; severity++)
        overview.findings[severity] = store_count_open_findings(store, severity);
    g_autoptr(GHashTable) ends = count_nodes(context, &overview);
    overview.gpus = count_gpus(context, ends);
    count_unattributed(context, &overview);
    store_get_last_report(store, &overview.last_report);
    return overview;
}
