#include "invoicing/reports/import_gpu_costs_flow.h"

#include "invoicing/reports/gpu_costs_sql.h"
#include "model/price_dates.h"
#include "platform/kernel/audit_flow.h"

static ShortText format_cost(const GpuCost *cost)
{
    return cost ? decimal_format(cost->nanos, power_of_ten(PRICE_PLACES), 2) : (ShortText){{0}};
}

static bool store_costs(void *data, GError **error G_GNUC_UNUSED)
{
    Import *import = data;
    Context *context = import->context;
    import->summary = (ImportSummary){.known = import->sheet->repeats};
    g_autoptr(GArray) stored = store_list_gpu_costs(context->store);
    for (guint i = 0; i < import->sheet->values->len; i++) {
        GpuCost cost = g_array_index(import->sheet->values, GpuCost, i);
        const GpuCost *before = gpu_costs_find_own(stored, cost.sku, cost.from_ms);
        bool replaces = before && before->from_ms == cost.from_ms;
        if (replaces && before->nanos == cost.nanos) {
            import->summary.known++;
            continue;
        }
        ++*(replaces ? &import->summary.changed : &import->summary.fresh);
        cost.change_id = context->change->id;
        store_add_gpu_cost(context->store, &cost);
        audit(context, "cost.added", "sku", cost.sku, "from",
              price_date_format(cost.from_ms, 0, context->settings.zone).text, "before",
              format_cost(before).text, "after", format_cost(&cost).text);
    }
    return true;
}

bool import_gpu_costs(Import *import, GError **error)
{
    return import_write(import, CHANGE_COSTS, store_costs, error);
}
