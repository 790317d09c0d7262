#include "invoicing/reports/gpu_cost_file.h"

#include <inttypes.h>

#include "invoicing/reports/gpu_cost.h"
#include "model/name.h"
#include "model/sku.h"

enum {
    SKU,
    COST,
    FROM
};

static const TableColumn columns[] = {
    [SKU] = {"sku", true}, [COST] = {"cost", true}, [FROM] = {"from"}, {0}};

static int64_t read_from_ms(const Sheet *sheet, TableRow *row)
{
    Month month = row_month(row, FROM);
    return month                ? zone_midnight_ms(sheet->settings->zone, month_first_day(month))
           : row_has(row, FROM) ? row_instant_ms(row, FROM)
                                : 0;
}

static void take_cost(TableRow *row, void *context)
{
    Sheet *sheet = context;
    GpuCost cost = {sheet_intern(sheet, row_name(row, SKU))};
    if (strchr(cost.sku, '*') && !text_equal(cost.sku, ANY_SKU))
        row_fault(row, SKU, "has a *, which can only stand alone; give each model its own row");
    else if (name_is_of_totals(cost.sku))
        row_fault(row, SKU, "is not a GPU model");
    else if (sku_gpu_parts(cost.sku) < GPU_PARTS)
        row_fault(row, SKU,
                  "is a part of a GPU, which costs that part of the whole; give the cost "
                  "of the whole GPU");
    cost.nanos = sheet_money(sheet, row, COST, PRICE_PLACES, GPU_COST_MAX_NANOS);
    cost.from_ms = read_from_ms(sheet, row);
    if (!row->sound)
        return;

    g_autofree char *sku = g_ascii_strdown(cost.sku, -1);
    g_autofree char *key = g_strdup_printf("%s\n%" PRId64, sku, cost.from_ms);
    int64_t earlier_line;
    const GpuCost *earlier = sheet_find(sheet, key, &earlier_line);
    if (!earlier)
        sheet_add(sheet, row, sheet_keep(sheet, key), &cost);
    else if (earlier->nanos == cost.nanos)
        sheet->repeats++;
    else
        sheet_fault_repeat(row, SKU, earlier_line);
}

bool gpu_cost_file_read(Sheet *sheet, GError **error)
{
    sheet->kind = TABLE_COSTS;
    return sheet_read(sheet, columns, sizeof(GpuCost), take_cost, error);
}
