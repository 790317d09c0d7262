/* The costs of GPU-hours. Rows are only added, and apply until their change is undone. */
#pragma once

#include "invoicing/reports/gpu_cost.h"
#include "platform/db/store.h"

void store_add_gpu_cost(Store *store, const GpuCost *cost);

/* An array of the GpuCost that are not undone, in the order of loading. */
GArray *store_list_gpu_costs(Store *store);
