#include "server/admin/overview_gpus_flow.h"

#include "metering/evidence/evidence_index_sql.h"
#include "metering/live/allocations_sql.h"
#include "metering/live/leases_sql.h"
#include "metering/nodes/coverage.h"
#include "metering/nodes/inventories_sql.h"
#include "metering/nodes/node_states_flow.h"
#include "model/sku.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/tenants/tenants_sql.h"
#include "record/inventory.h"

struct Fleet {
    Context *context;
    Skus *skus;
    GArray *lease_segments;
    GHashTable *leased; /* the LeaseSegment that names each device */

    /* Of the node that was read last. */
    FleetGpu blank;
    GArray *gpus;
    GStringChunk *strings;
};

Fleet *fleet_new(Context *context)
{
    Fleet *fleet = g_new(Fleet, 1);
    *fleet = (Fleet){context,
                     skus_new(),
                     store_list_lease_segments_at(context->store, context->now_ms),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     .gpus = g_array_new(false, false, sizeof(FleetGpu)),
                     .strings = g_string_chunk_new(1024)};
    g_autoptr(GArray) aliases = store_list_aliases(context->store, EPOCH_LATEST);
    for (guint i = 0; i < aliases->len; i++)
        skus_add_alias(fleet->skus, g_array_index(aliases, Alias, i));
    for (guint i = 0; i < fleet->lease_segments->len; i++) {
        LeaseSegment *segment = &g_array_index(fleet->lease_segments, LeaseSegment, i);
        g_autofree char **devices = g_strsplit(segment->gpus, ",", -1);
        for (char **device = devices; *device; device++)
            g_hash_table_insert(fleet->leased, *device, segment);
    }
    return fleet;
}

void fleet_free(Fleet *fleet)
{
    skus_free(fleet->skus);
    g_array_unref(fleet->lease_segments);
    g_hash_table_unref(fleet->leased);
    g_array_unref(fleet->gpus);
    g_string_chunk_free(fleet->strings);
    g_free(fleet);
}

static FleetGpu *find_gpu(const Fleet *fleet, const char *device)
{
    for (guint i = 0; i < fleet->gpus->len; i++)
        if (text_equal(g_array_index(fleet->gpus, FleetGpu, i).device, device))
            return &g_array_index(fleet->gpus, FleetGpu, i);
    return NULL;
}

static FleetGpu *find_or_add_gpu(Fleet *fleet, const char *device, const char *model)
{
    FleetGpu *known = find_gpu(fleet, device), gpu = fleet->blank;
    if (known)
        return known;
    gpu.device = g_string_chunk_insert(fleet->strings, device);
    gpu.sku = skus_find(fleet->skus, &meter_gpu_time, model);
    gpu.facts.is_leased = g_hash_table_contains(fleet->leased, device);
    g_array_append_val(fleet->gpus, gpu);
    return &g_array_index(fleet->gpus, FleetGpu, fleet->gpus->len - 1);
}

static void take_fault(const Fleet *fleet, const FaultRecord *fault)
{
    FleetGpu *gpu = find_gpu(fleet, fault->device);
    if (gpu && (fault->kind == FAULT_LOST || fault->kind == FAULT_HUNG))
        gpu->facts.is_unreachable = true;
}

/* A sample follows its allocation. */
static void take_batch(const Batch *batch, void *data)
{
    Fleet *fleet = data;
    GpuFacts *allocated = NULL;
    bool is_slice = false;
    for (guint i = 0; i < batch->records->len; i++) {
        const Record *record = &g_array_index(batch->records, Record, i);
        bool is_current = range_contains(record->span, fleet->blank.read_ms);
        if (record->type == RECORD_ALLOCATION) {
            allocated =
                &find_or_add_gpu(fleet, allocation_gpu(&record->allocation), record->sku)->facts;
            is_slice = *record->allocation.whole;
            allocated->allocations += is_current;
        } else if (is_current && record->type == RECORD_FAULT) {
            take_fault(fleet, &record->fault);
        } else if (is_current && record->type == RECORD_SAMPLE && allocated) {
            gpu_facts_add_sample(allocated, &record->sample, is_slice);
        }
    }
}

static int compare_devices(gconstpointer left, gconstpointer right)
{
    return strcmp(((const FleetGpu *)left)->device, ((const FleetGpu *)right)->device);
}

const GArray *fleet_read_node(Fleet *fleet, const Node *node)
{
    Context *context = fleet->context;
    g_array_set_size(fleet->gpus, 0);
    g_string_chunk_clear(fleet->strings);
    g_auto(NodeStatus) status = node_status(context, node);
    const CoverageInterval *latest = coverage_latest(status.coverage);
    if (status.state == NODE_RETIRED || !latest)
        return fleet->gpus;
    /* An agent that has only just started, or is still sending its backlog, has said nothing about
     * the present. */
    bool is_current = status.state == NODE_REPORTING && !range_is_empty(latest->span) &&
                      context->now_ms - latest->span.to_ms <= SILENCE_MAX_MS;
    fleet->blank = (FleetGpu){node->name, .facts.is_unreachable = !is_current,
                              .read_ms = latest->span.to_ms - 1};
    g_autoptr(GArray) inventory =
        inventory_parse(store_get_inventory(context->store, node->name), fleet->strings);
    for (guint i = 0; i < inventory->len; i++) {
        const InventoryGpu *gpu = &g_array_index(inventory, InventoryGpu, i);
        find_or_add_gpu(fleet, gpu->device, gpu->model);
    }
    if (is_current)
        store_visit_readings(context->store, node->name,
                             (Range){fleet->blank.read_ms, latest->span.to_ms}, take_batch, fleet);
    g_array_sort(fleet->gpus, compare_devices);
    return fleet->gpus;
}

static void add_user(GpuUsers *users, GHashTable *sessions, Payers payers, const char *session)
{
    const char *tenant = text_is_empty(payers.split) ? payers.tenant : NULL;
    if (!g_hash_table_add(sessions, (char *)session))
        return;
    bool is_first = users->sessions++ == 0;
    users->tenant = is_first || g_strcmp0(users->tenant, tenant) == 0 ? tenant : NULL;
    users->session = is_first ? session : NULL;
}

GpuUsers fleet_find_users(Fleet *fleet, const FleetGpu *gpu)
{
    GpuUsers users = {0};
    g_autoptr(GHashTable) sessions = g_hash_table_new(g_str_hash, g_str_equal);
    const LeaseSegment *lease = g_hash_table_lookup(fleet->leased, gpu->device);
    if (lease)
        add_user(&users, sessions, (Payers){lease->tenant, lease->split}, lease->session);
    if (gpu->facts.allocations == 0)
        return users;
    g_autoptr(GArray) allocations = store_list_allocations_on_gpu(
        fleet->context->store, gpu->device, (Range){gpu->read_ms, gpu->read_ms + 1});
    for (guint i = 0; i < allocations->len; i++) {
        const Allocation *allocation = &g_array_index(allocations, Allocation, i);
        if (range_contains(allocation->seen.span, gpu->read_ms) &&
            allocation->attribution.match_status != MATCH_DUPLICATE)
            add_user(&users, sessions, attribution_payers(allocation->attribution),
                     allocation_session(allocation));
    }
    return users;
}
