/* What a GPU-hour costs the operator. No bill depends on it. */
#pragma once

#include "base/currency.h"
#include "base/instant.h"

/* A million for each GPU-hour, so that the cost of any usage fits in 128 bits. */
#define GPU_COST_MAX_NANOS INT64_C(1000000000000000)

typedef struct {
    const char *sku; /* a model of whole GPU, or ANY_SKU */
    int64_t from_ms; /* 0 for always */
    int64_t nanos;   /* billionths of the currency's unit */
    int64_t change_id;
} GpuCost;

/* Each of these takes an array of GpuCost in the order of loading. */

/* The latest cost in force of exactly this SKU, or NULL. Of equals, the last loaded applies. */
const GpuCost *gpu_costs_find_own(const GArray *costs, const char *sku, int64_t instant_ms);

/* The cost of the GPU's SKU, else that of its short name, else that of ANY_SKU; or NULL. */
const GpuCost *gpu_costs_find(const GArray *costs, const char *sku, const char *short_name,
                              int64_t instant_ms);

/* The first later instant at which a cost starts, or NEVER_MS. */
int64_t gpu_costs_next_change_ms(const GArray *costs, int64_t instant_ms);

/* Takes a sum of GPU time, in GPU_PARTS of a step, times costs. Rounds it to the minor unit. */
Wide gpu_cost_amount(Wide exact, const Currency *currency);
