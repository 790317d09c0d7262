#include "model/sku.h"
#include "platform/kernel/call.h"
#include "server/admin/overview_gpus_flow.h"

static bool is_selected(const Call *call, const FleetGpu *gpu)
{
    const Argument *state = call_argument(call, "state");
    const char *sku = call_text(call, "sku");
    return (!state || state->choice == (int)gpu_state_of(gpu->facts)) &&
           (!sku || sku_compare(sku, gpu->sku) == 0);
}

/* False once the page is full. */
static bool list_node(Call *call, Fleet *fleet, const Node *node)
{
    if (!call_selects(call, "node", node->name) || !call_finds(call, node->name))
        return true;
    const GArray *gpus = fleet_read_node(fleet, node);
    for (guint i = 0; i < gpus->len; i++) {
        const FleetGpu *gpu = &g_array_index(gpus, FleetGpu, i);
        if (!is_selected(call, gpu))
            continue;
        GpuUsers users = fleet_find_users(fleet, gpu);
        if (!call_cells(
                call, TEXT_CELL(gpu->node), TEXT_CELL(gpu->device), TEXT_CELL(gpu->sku),
                TEXT_CELL(gpu_state_names[gpu_state_of(gpu->facts)]),
                gpu->facts.known_samples ? DECIMAL_CELL(gpu->facts.busy_milligpus, 3) : NO_CELL,
                COUNT_CELL(users.sessions), TEXT_CELL(users.tenant), TEXT_CELL(users.session),
                TIME_CELL(gpu->read_ms + 1, call->context->settings.zone)))
            return false;
    }
    return true;
}

static bool list_gpus(Call *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(Fleet) fleet = fleet_new(call->context);
    g_autoptr(GArray) nodes = store_list_nodes(call->context->store, call_first_text(call));
    for (guint i = 0; i < nodes->len && list_node(call, fleet, &g_array_index(nodes, Node, i)); i++)
        continue;
    return true;
}

const Operation gpus_list_operation = {
    .command = "gpus list",
    .summary = "List the GPUs that agents report: whether each is busy, idle, free or silent, and "
               "who has it",
    .method = "GET",
    .route = "/api/v1/gpus",
    .roles = FOR_READERS,
    .parameters = (const Parameter[]){{"node", PARAMETER_NAME, "only this node"},
                                      SEARCH("node's name"),
                                      {"sku", PARAMETER_NAME, "only this SKU"},
                                      {"state", PARAMETER_CHOICE,
                                       "only this state; unknown is allocated, with an activity "
                                       "that cannot be read",
                                       gpu_state_names},
                                      {0}},
    .columns = (const Column[]){{"node", .key_rank = 1},
                                {"device", .key_rank = 2},
                                {"sku"},
                                {"state"},
                                {"busy", COLUMN_DECIMAL},
                                {"sessions", COLUMN_COUNT, .programs_only = true},
                                {"tenant"},
                                {"session"},
                                {"last_reading", COLUMN_TIME, .programs_only = true},
                                {0}},
    .handle = list_gpus,
};

typedef struct {
    int64_t all, by_state[GPU_STATES];
} GpuCounts;

static int compare_skus(gconstpointer left, gconstpointer right, gpointer data G_GNUC_UNUSED)
{
    return strcmp(left, right);
}

static void count_gpu(GTree *by_sku, const FleetGpu *gpu)
{
    GpuCounts *counts = g_tree_lookup(by_sku, gpu->sku);
    if (!counts) {
        counts = g_new0(GpuCounts, 1);
        g_tree_insert(by_sku, (char *)gpu->sku, counts);
    }
    counts->all++;
    counts->by_state[gpu_state_of(gpu->facts)]++;
}

static gboolean give_counts(gpointer sku, gpointer value, gpointer call)
{
    const GpuCounts *counts = value;
    Cell cells[2 + GPU_STATES] = {TEXT_CELL(sku), COUNT_CELL(counts->all)};
    for (GpuState state = 0; state < GPU_STATES; state++)
        cells[2 + state] = COUNT_CELL(counts->by_state[state]);
    return !call_row(call, cells);
}

static bool count_gpus(Call *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(Fleet) fleet = fleet_new(call->context);
    g_autoptr(GTree) by_sku = g_tree_new_full(compare_skus, NULL, NULL, g_free);
    g_autoptr(GArray) nodes = store_list_nodes(call->context->store, "");
    for (guint i = 0; i < nodes->len; i++) {
        const GArray *gpus = fleet_read_node(fleet, &g_array_index(nodes, Node, i));
        for (guint k = 0; k < gpus->len; k++)
            count_gpu(by_sku, &g_array_index(gpus, FleetGpu, k));
    }
    g_tree_foreach(by_sku, give_counts, call);
    return true;
}

const Operation gpus_count_operation = {
    .command = "gpus count",
    .summary = "Count the busy, idle, free and silent GPUs of each SKU",
    .method = "GET",
    .route = "/api/v1/gpu-counts",
    .roles = FOR_READERS,
    /* The states are in the order of GpuState. */
    .columns = (const Column[]){{"sku", .key_rank = 1},
                                {"gpus", COLUMN_COUNT},
                                {"busy", COLUMN_COUNT},
                                {"idle", COLUMN_COUNT},
                                {"unknown", COLUMN_COUNT},
                                {"free", COLUMN_COUNT},
                                {"silent", COLUMN_COUNT},
                                {0}},
    .urgency = URGENCY_LOW,
    .handle = count_gpus,
};
