#include "invoicing/reports/gpu_cost.h"

#include "accounts/pricing/lines.h"
#include "model/price.h"
#include "model/sku.h"

const GpuCost *gpu_costs_find_own(const GArray *costs, const char *sku, int64_t instant_ms)
{
    const GpuCost *found = NULL;
    for (guint i = 0; i < costs->len; i++) {
        const GpuCost *cost = &g_array_index(costs, GpuCost, i);
        if (cost->from_ms <= instant_ms && (!found || cost->from_ms >= found->from_ms) &&
            sku_compare(cost->sku, sku) == 0)
            found = cost;
    }
    return found;
}

const GpuCost *gpu_costs_find(const GArray *costs, const char *sku, const char *short_name,
                              int64_t instant_ms)
{
    const GpuCost *found = gpu_costs_find_own(costs, sku, instant_ms);
    found = found ? found : gpu_costs_find_own(costs, short_name, instant_ms);
    return found ? found : gpu_costs_find_own(costs, ANY_SKU, instant_ms);
}

int64_t gpu_costs_next_change_ms(const GArray *costs, int64_t instant_ms)
{
    int64_t next_ms = NEVER_MS;
    for (guint i = 0; i < costs->len; i++)
        if (g_array_index(costs, GpuCost, i).from_ms > instant_ms)
            next_ms = MIN(next_ms, g_array_index(costs, GpuCost, i).from_ms);
    return next_ms;
}

Wide gpu_cost_amount(Wide exact, const Currency *currency)
{
    return divide_rounded(
        exact, GPU_PARTS * lines_price_divisor(&(Line){.meter = &meter_gpu_time}, currency));
}
