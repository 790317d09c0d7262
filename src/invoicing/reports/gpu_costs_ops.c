#include "invoicing/reports/gpu_cost_file.h"
#include "invoicing/reports/gpu_costs_sql.h"
#include "invoicing/reports/import_gpu_costs_flow.h"
#include "model/sku.h"
#include "platform/kernel/call.h"
#include "platform/kernel/loading_call.h"

static bool load_costs(Call *call, GError **error)
{
    return loading_run(call, &(Loader){gpu_cost_file_read, import_gpu_costs}, error);
}

static const Parameter cost_row[] = {
    {"sku", PARAMETER_NAME, "a GPU model, or * for any other", .required = true},
    {"cost", PARAMETER_MONEY, "what one GPU costs you for an hour", .required = true},
    {"from", PARAMETER_TEXT,
     "a date, or a month such as 2026-12 (default: always, including the past)"},
    {0},
};

const Operation gpu_costs_load_operation = {
    .command = "gpu-costs load",
    .summary = "Load what a GPU-hour costs you, for the report of margin",
    .method = "POST",
    .route = "/api/v1/gpu-costs",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters =
        (const Parameter[]){FILE_PARAMETER("sku, cost and optionally from", .row = cost_row), {0}},
    .columns = loading_columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = load_costs,
};

static int compare_costs(gconstpointer left_item, gconstpointer right_item)
{
    const GpuCost *left = left_item, *right = right_item;
    int order = sku_compare(left->sku, right->sku);
    return order ? order : compare_int64(left->from_ms, right->from_ms);
}

static bool list_costs(Call *call, GError **error G_GNUC_UNUSED)
{
    const Settings *settings = &call->context->settings;
    g_autoptr(GArray) costs = store_list_gpu_costs(call->context->store);
    g_array_sort(costs, compare_costs); /* which is stable */
    for (guint i = 0; i < costs->len; i++) {
        const GpuCost *cost = &g_array_index(costs, GpuCost, i);
        bool is_replaced = i + 1 < costs->len && compare_costs(cost, cost + 1) == 0;
        if (!is_replaced)
            call_cells(call, TEXT_CELL(cost->sku),
                       PRICE_CELL(cost->nanos, &settings->store_currency),
                       cost->from_ms ? TIME_CELL(cost->from_ms, settings->zone) : NO_CELL,
                       TEXT_CELL(settings->store_currency.code));
    }
    return true;
}

const Operation gpu_costs_list_operation = {
    .command = "gpu-costs list",
    .summary = "List what a GPU-hour costs you, by model and date",
    .method = "GET",
    .route = "/api/v1/gpu-costs",
    .roles = FOR_READERS,
    .columns = (const Column[]){{"sku"},
                                {"cost", COLUMN_PRICE},
                                {"from", COLUMN_TIME},
                                {"currency", .programs_only = true},
                                {0}},
    .handle = list_costs,
};
