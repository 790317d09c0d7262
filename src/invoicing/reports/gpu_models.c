#include "invoicing/reports/gpu_models.h"

#include "model/priced_sku.h"

struct GpuModels {
    const Tariff *tariff;
    int64_t instant_ms;
    GHashTable *by_name;
};

static void free_model(gpointer data)
{
    GpuModel *model = data;
    g_free(model->sku);
    g_free(model->short_name);
    g_free(model);
}

GpuModels *gpu_models_new(const Tariff *tariff, int64_t instant_ms)
{
    GpuModels *models = g_new(GpuModels, 1);
    *models = (GpuModels){tariff, instant_ms,
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_model)};
    return models;
}

void gpu_models_free(GpuModels *models)
{
    g_hash_table_unref(models->by_name);
    g_free(models);
}

const GpuModel *gpu_models_find(GpuModels *models, const char *name)
{
    GpuModel *model = g_hash_table_lookup(models->by_name, name);
    if (model)
        return model;
    const Tariff *tariff = models->tariff;
    const char *sku = priced_sku_find(tariff->skus, tariff->prices, &meter_gpu_time, name,
                                      CLASS_ON_DEMAND, models->instant_ms)
                          .sku;
    model = g_new(GpuModel, 1);
    *model = (GpuModel){sku_of_whole_gpu(sku),
                        sku_of_whole_gpu(skus_find(tariff->skus, &meter_gpu_time, name)),
                        sku_gpu_parts(sku)};
    g_hash_table_insert(models->by_name, g_strdup(name), model);
    return model;
}
