#include "invoicing/reports/availability_flow.h"

#include "base/interval_set.h"
#include "metering/nodes/faults_sql.h"
#include "metering/nodes/inventories_sql.h"
#include "metering/nodes/nodes_sql.h"

/* By device, the interval set in which it was lost or hung. */
static GHashTable *read_failures(Store *store, Range range)
{
    GHashTable *by_device =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GArray) faults = store_list_faults(store, range);
    for (guint i = 0; i < faults->len; i++) {
        const FaultRecord *fault = &g_array_index(faults, DeviceFault, i).record;
        if (fault->kind == FAULT_LOST || fault->kind == FAULT_HUNG)
            interval_set_add_under(by_device, fault->device, fault->span);
    }
    GHashTableIter devices;
    g_hash_table_iter_init(&devices, by_device);
    for (gpointer failed; g_hash_table_iter_next(&devices, NULL, &failed);)
        interval_set_normalize(failed);
    return by_device;
}

void availability_visit(Context *context, Range range, AvailabilityVisitor visit, void *data)
{
    g_autoptr(GHashTable) failures = read_failures(context->store, range);
    g_autoptr(GArray) nodes = store_list_nodes(context->store, "");
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    for (guint i = 0; i < nodes->len; i++) {
        const Node *node = &g_array_index(nodes, Node, i);
        Range in_service = {0, node->retired_ms ? node->retired_ms : context->now_ms};
        g_autoptr(GArray) coverage = store_list_coverage(context->store, node->name);
        g_autoptr(GArray) gpus =
            inventory_parse(store_get_inventory(context->store, node->name), strings);
        for (guint k = 0; k < gpus->len; k++) {
            const InventoryGpu *gpu = &g_array_index(gpus, InventoryGpu, k);
            visit(node->name, gpu,
                  availability_of(coverage, g_hash_table_lookup(failures, gpu->device),
                                  range_overlap(range, in_service)),
                  data);
        }
        g_string_chunk_clear(strings);
    }
}
