#include "accounts/receivables/account_flow.h"
#include "invoicing/reports/availability_flow.h"
#include "invoicing/reports/gpu_models.h"
#include "invoicing/reports/gpu_use_flow.h"
#include "invoicing/reports/report_call.h"
#include "record/record.h"

enum {
    KEY_SKU,
    KEY_NODE
};

/* GPU time, times GPU_PARTS. */
enum {
    AVAILABLE,
    UNREPORTED,
    SOLD,
    MEASURED,
    BUSY
};

typedef struct {
    Report *report;
    GpuModels *models;
    GHashTable *nodes; /* by device */
    bool lacks_node;   /* some time that was sold has none */
} Utilisation;

static bool has_node(const void *call)
{
    return report_is_per(call, "node");
}

static bool has_sku(const void *call)
{
    return !report_is_per(call, "total");
}

static Wide *sums_of(const Utilisation *all, const GpuModel *model, const char *node,
                     const char *labels)
{
    Report *report = all->report;
    return report_sums(
        report,
        KEY(has_sku(report->call) ? subtotals_spell_sku(report->sums, model->sku) : "",
            has_node(report->call) ? node : ""),
        labels);
}

static void add_gpu(const char *node, const InventoryGpu *gpu, Availability availability,
                    void *data)
{
    const Utilisation *all = data;
    g_hash_table_insert(all->nodes, g_strdup(gpu->device), g_strdup(node));
    if (!report_is_of_fleet(all->report) ||
        availability.available_ms + availability.unreported_ms == 0)
        return;
    const GpuModel *model = gpu_models_find(all->models, gpu->model);
    Wide *sums = sums_of(all, model, node, "");
    sums[AVAILABLE] += (Wide)availability.available_ms * WHOLE_GPU * model->parts;
    sums[UNREPORTED] += (Wide)availability.unreported_ms * WHOLE_GPU * model->parts;
}

static void add_use(const GpuUse *use, void *data)
{
    Utilisation *all = data;
    const GpuModel *model = gpu_models_find(all->models, use->model);
    Wide *sums = sums_of(all, model, use->node, use->labels);
    if (!sums)
        return;
    all->lacks_node |= use->sold > 0 && !*use->node;
    sums[SOLD] += use->sold * model->parts;
    sums[MEASURED] += use->measured * model->parts;
    sums[BUSY] += use->busy * model->parts;
}

static bool give_row(const Report *report, const SumRow *row)
{
    const Wide *sums = row->sums;
    bool has_agent = sums[AVAILABLE] + sums[UNREPORTED] > 0;
    bool is_busy_known = sums[MEASURED] > 0 || sums[SOLD] == 0;
    const Cell cells[] = {TEXT_CELL(row->key[KEY_SKU]),
                          TEXT_CELL(row->key[KEY_NODE]),
                          has_agent ? report_gpu_time_cell(sums[AVAILABLE]) : NO_CELL,
                          has_agent ? report_gpu_time_cell(sums[UNREPORTED]) : NO_CELL,
                          report_gpu_time_cell(sums[SOLD]),
                          report_gpu_time_cell(sums[MEASURED]),
                          is_busy_known ? report_gpu_time_cell(sums[BUSY]) : NO_CELL,
                          UNIT_CELL(&meter_gpu_time),
                          report_share_cell(sums[SOLD], sums[AVAILABLE]),
                          report_share_cell(sums[BUSY], sums[MEASURED])};
    return report_row(report, row, cells);
}

static bool read_range(const Call *call, Range *range, GError **error)
{
    Calendar calendar = {call->context->settings.zone};
    Months months;
    if (!report_months(call, &months, error) || !call_range(call, calendar.zone, range, error))
        return false;
    if (call_argument(call, "period") || range_equal(*range, ALL_TIME))
        *range = range_overlap(*range, range_hull(calendar_month(&calendar, months.first),
                                                  calendar_month(&calendar, months.last)));
    return !range_is_empty(*range) ||
           fail(error, ERROR_USAGE,
                "the range is empty; `%s` must be after `%s`, and both within any `%s`",
                call_label(call, "to").text, call_label(call, "from").text,
                call_label(call, "period").text);
}

static bool report_utilisation(Call *call, GError **error)
{
    g_auto(Report) report;
    Range range;
    if (!report_start(call, &report, error) || !read_range(call, &range, error))
        return false;
    g_auto(Account) list_prices = account_load_prices(call->context, "");
    g_autoptr(GpuModels) models =
        gpu_models_new(&list_prices.tariff, MIN(range.to_ms - 1, call->now_ms));
    g_autoptr(GHashTable) nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Utilisation all = {&report, models, nodes};
    availability_visit(call->context, range, add_gpu, &all);

    GpuUseQuery query = {range,
                         grouping_is_used(&report.grouping),
                         .with_busy_time = true,
                         has_node(call) ? nodes : NULL,
                         add_use,
                         &all};
    g_auto(GStrv) tenants = report_all_tenants(call);
    for (char **tenant = tenants; *tenant; tenant++)
        if (call_selects(call, "tenant", *tenant))
            gpu_use_visit(call->context, *tenant, &query);
    if (has_node(call) && all.lacks_node)
        call_say(
            call,
            "Some time that was sold has no node. A job is on a node only if an agent saw it there "
            "or its lease names the node; the node lists of imported files are not stored.");
    const GPtrArray *rows = subtotals_rows(report.sums);
    for (guint i = 0; i < rows->len && give_row(&report, rows->pdata[i]); i++)
        continue;
    return true;
}

static const Parameter parameters[] = {
    THIS_MONTH_PARAMETERS,
    {"from", PARAMETER_TIME, "only time from this date or time on, in the store's time zone"},
    {"to", PARAMETER_TIME, "only time before this date or time"},
    TENANT_FILTER,
    PER_PARAMETER("sku", "node", "total"),
    GROUPING_PARAMETER,
    LABEL_FILTER,
    {0},
};

static const Column columns[] = {
    {"sku", .key_rank = 1, .applies = has_sku},
    {"node", .key_rank = 2, .applies = has_node},
    {"available", COLUMN_QUANTITY},
    {"unreported", COLUMN_QUANTITY},
    {"sold", COLUMN_QUANTITY},
    {"measured", COLUMN_QUANTITY},
    {"busy", COLUMN_QUANTITY},
    {"unit", COLUMN_UNIT},
    {"sold_share", COLUMN_DECIMAL},
    {"busy_share", COLUMN_DECIMAL},
    {0},
};

const Operation reports_utilisation_operation = {
    .command = "reports utilisation",
    .summary = "Report the GPU time that was available, sold and busy, by model or node",
    .method = "GET",
    .route = "/api/v1/reports/utilisation",
    .roles = FOR_READERS,
    .parameters = parameters,
    .columns = columns,
    .add_columns = grouping_add_columns,
    .handle = report_utilisation,
};
