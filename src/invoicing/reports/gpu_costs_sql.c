#include "invoicing/reports/gpu_costs_sql.h"

#include "platform/db/sql.h"

static const StoredField cost_shape[] = {COLUMN(GpuCost, sku),
                                         COLUMN(GpuCost, from_ms),
                                         COLUMN(GpuCost, nanos),
                                         COLUMN(GpuCost, change_id),
                                         {0}};

QUERY(insert_cost, cost_shape, "INSERT INTO gpu_costs ({columns}) VALUES ({values})");
QUERY(select_costs, cost_shape,
      "SELECT {columns} FROM gpu_costs WHERE EXISTS (SELECT 1 FROM changes"
      " WHERE id = change_id AND undone_ms = 0) ORDER BY change_id, sku, from_ms");

void store_add_gpu_cost(Store *store, const GpuCost *cost)
{
    sql_put(store, &insert_cost, cost);
}

GArray *store_list_gpu_costs(Store *store)
{
    return sql_list(store, &select_costs, WITH_NOTHING, sizeof(GpuCost));
}
