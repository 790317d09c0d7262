/* Reports of the fleet count whole GPUs. An hour of the MIG slice H100-3g.40gb is 3/7 of an hour
 * of an H100. So that such sums stay exact, their GPU time is multiplied by GPU_PARTS. */
#pragma once

#include "accounts/pricing/tariff.h"

typedef struct {
    char *sku;        /* of the whole GPU, such as "H100 PCIe" if that variant has a price */
    char *short_name; /* such as "H100" */
    int64_t parts;    /* of that GPU, in GPU_PARTS */
} GpuModel;

/* Finds what the names that sources give stand for, under one tariff and at one instant. */
typedef struct GpuModels GpuModels;

/* Borrows the tariff. */
GpuModels *gpu_models_new(const Tariff *tariff, int64_t instant_ms);
void gpu_models_free(GpuModels *models);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpuModels, gpu_models_free)

const GpuModel *gpu_models_find(GpuModels *models, const char *name);
