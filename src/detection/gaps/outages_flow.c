#include "detection/gaps/outages_flow.h"

#include "base/interval_set.h"
#include "metering/evidence/evidence_index_sql.h"
#include "metering/live/allocations_sql.h"
#include "metering/live/leases_sql.h"
#include "metering/nodes/faults_sql.h"
#include "metering/nodes/nodes_sql.h"
#include "record/lease.h"

typedef struct {
    Store *store;
    GArray *outages;
    GHashTable *leases; /* arrays of Placement, by node */
} Search;

static void place_on(Search *search, const char *node, const LeaseRecord *lease, int64_t milligpus)
{
    if (!g_hash_table_contains(search->leases, node))
        g_hash_table_insert(search->leases, g_strdup(node),
                            g_array_new(false, false, sizeof(Placement)));
    GArray *placements = g_hash_table_lookup(search->leases, node);
    Placement *last =
        placements->len ? &g_array_index(placements, Placement, placements->len - 1) : NULL;
    if (last && text_equal(last->lease, lease->session))
        last->milligpus += milligpus;
    else
        g_array_append_vals(
            placements,
            &(Placement){store_keep_text(search->store, lease->session), lease->span, milligpus},
            1);
}

static bool place_lease(const LeaseRecord *lease, void *data)
{
    Search *search = data;
    if (lease->milligpus == 0)
        return true;
    if (*lease->node) {
        place_on(search, lease->node, lease, lease->milligpus);
        return true;
    }
    g_auto(GStrv) devices = g_strsplit(lease->gpus, ",", -1);
    for (char **device = devices; *device; device++) {
        const char *node = store_node_of_device(search->store, *device);
        if (node)
            place_on(search, node, lease, lease->milligpus / lease_gpus_count(lease->gpus));
    }
    return true;
}

static void add_leased(Search *search, Outage common, const GArray *placements)
{
    for (guint i = 0; i < placements->len; i++) {
        const Placement *placement = &g_array_index(placements, Placement, i);
        outages_add_leased(search->outages, common, placement,
                           store_list_lease_segments(search->store, placement->lease));
    }
}

static void remember_devices(const Batch *batch, void *devices)
{
    for (guint i = 0; i < batch->records->len; i++)
        if (g_array_index(batch->records, Record, i).type == RECORD_ALLOCATION)
            g_hash_table_add(devices,
                             g_strdup(g_array_index(batch->records, Record, i).allocation.device));
}

/* An array of Allocation: those that a node's agent saw in this millisecond. */
static GArray *allocations_at(Store *store, const char *node, int64_t instant_ms)
{
    Range instant = {instant_ms, instant_ms + 1};
    g_autoptr(GHashTable) devices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    store_visit_readings(store, node, instant, remember_devices, devices);
    GArray *allocations = g_array_new(false, false, sizeof(Allocation));
    GHashTableIter next;
    g_hash_table_iter_init(&next, devices);
    for (gpointer device; g_hash_table_iter_next(&next, &device, NULL);) {
        g_autoptr(GArray) on_device = store_list_allocations_on(store, device, instant);
        for (guint i = 0; i < on_device->len; i++) {
            const Allocation *allocation = &g_array_index(on_device, Allocation, i);
            if (range_contains(allocation->seen.span, instant_ms) &&
                text_equal(allocation->source.node, node))
                g_array_append_vals(allocations, allocation, 1);
        }
    }
    return allocations;
}

/* Imported history may have other names for a GPU's slices than the agent has. */
static void append_imported(GArray *allocations, Store *store, const char *gpu, Range gap)
{
    g_autoptr(GArray) on_gpu = store_list_allocations_on_gpu(store, gpu, gap);
    for (guint i = 0; i < on_gpu->len; i++)
        if (allocation_is_imported(&g_array_index(on_gpu, Allocation, i)))
            g_array_append_val(allocations, g_array_index(on_gpu, Allocation, i));
}

/* Returns a copy of an array of Allocation, in which the billed ones continue into the gap. */
static GArray *continue_into(Store *store, GArray *allocations, Range gap)
{
    GArray *continued = g_array_copy(allocations);
    for (guint i = 0; i < continued->len; i++) {
        Allocation *allocation = &g_array_index(continued, Allocation, i);
        if (allocation->attribution.match_status != MATCH_BILLED)
            continue;
        const char *device = allocation->seen.device;
        g_autoptr(GArray) later = store_list_allocations_on(store, device, gap),
                          leases = store_list_leases_on(store, device, gap);
        append_imported(later, store, allocation_gpu(&allocation->seen), gap);
        allocation->seen = outage_continue_allocation(allocation, gap, later, leases);
    }
    return continued;
}

static void add_gap(Search *search, const char *node, const Gap *gap)
{
    g_autoptr(GArray) before = allocations_at(search->store, node, gap->span.from_ms - 1),
                      after = allocations_at(search->store, node, gap->span.to_ms),
                      continued = continue_into(search->store, before, gap->span);
    outages_add_unbilled(search->outages, node, gap, continued, after);
    g_autoptr(GArray) placements =
        placements_in_gap(gap, g_hash_table_lookup(search->leases, node), before);
    add_leased(search, outage_of_leases_in_gap(node, gap), placements);
}

static void add_fault(Search *search, const char *node, const char *device, Range span)
{
    g_autoptr(GArray) leases = store_list_leases_on(search->store, device, span);
    g_autoptr(GArray) allocations = store_list_allocations_on(
        search->store, device, (Range){span.from_ms - 1, span.from_ms + 1});
    g_autoptr(GArray) placements = placements_in_fault(span, leases, allocations);
    g_autofree char *cause = g_strconcat(FAULT_CAUSE, device, NULL);
    add_leased(
        search,
        (Outage){{.cause = store_keep_text(search->store, cause), .node = node, .span = span},
                 .is_certain = true},
        placements);
}

/* Overlapping faults of one device are joined, so that no moment is refunded twice. */
static void add_faults(Search *search)
{
    g_autoptr(GArray) faults = store_list_faults(search->store, ALL_TIME);
    g_autoptr(GHashTable) by_device =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < faults->len; i++) {
        const FaultRecord *fault = &g_array_index(faults, DeviceFault, i).record;
        if (fault->kind != FAULT_RESET)
            interval_set_add_under(by_device, fault->device, fault->span);
    }
    for (guint i = 0; i < faults->len; i++) {
        const DeviceFault *fault = &g_array_index(faults, DeviceFault, i);
        GArray *intervals = g_hash_table_lookup(by_device, fault->record.device);
        if (intervals)
            interval_set_normalize(intervals);
        for (guint j = 0; intervals && j < intervals->len; j++)
            add_fault(search, fault->node, fault->record.device,
                      g_array_index(intervals, Range, j));
        g_hash_table_remove(by_device, fault->record.device);
    }
}

GArray *outages_list(Context *context)
{
    g_autoptr(GHashTable) leases =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    Search search = {context->store, outages_new(), leases};
    g_autoptr(GArray) nodes = store_list_nodes(context->store, "");
    if (nodes->len > 0)
        store_visit_leases(context->store, "", place_lease, &search);
    for (guint i = 0; i < nodes->len; i++) {
        const Node *node = &g_array_index(nodes, Node, i);
        g_autoptr(GArray) coverage = store_list_coverage(context->store, node->name);
        g_autoptr(GArray) gaps =
            coverage_gaps(coverage, node->retired_ms ? node->retired_ms : context->now_ms);
        for (guint j = 0; j < gaps->len; j++)
            add_gap(&search, node->name, &g_array_index(gaps, Gap, j));
    }
    add_faults(&search);
    return search.outages;
}
