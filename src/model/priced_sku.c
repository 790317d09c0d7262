#include "model/priced_sku.h"

PricedSku priced_sku_find(Skus *skus, PriceBook *prices, const Meter *meter, const char *model,
                          PriceClass price_class, int64_t instant_ms)
{
    if (!meter->is_timed || meter_is_resource(meter))
        return (PricedSku){skus_find(skus, meter, model), NEVER_MS};
    const GpuSkus *gpu = skus_of_gpu(skus, model);
    PricedSku found = {gpu->first_sku, NEVER_MS};
    if ((gpu->variants->len == 0 && text_equal(gpu->sku, gpu->first_sku)) ||
        skus_have_first_rules(skus, instant_ms, &found.until_ms))
        return found;
    found.sku = gpu->sku;
    /* From the short name up to the variant with the most words, so that the last of equals wins.
     */
    PriceRank best = price_book_rank(prices, meter, gpu->sku, price_class, instant_ms);
    found.until_ms = MIN(found.until_ms, best.until_ms);
    for (guint i = gpu->variants->len; i-- > 0;) {
        const char *variant = gpu->variants->pdata[i];
        PriceRank rank = price_book_rank(prices, meter, variant, price_class, instant_ms);
        found.until_ms = MIN(found.until_ms, rank.until_ms);
        if (rank.names_sku && rank.specificity >= best.specificity) {
            best = rank;
            found.sku = variant;
        }
    }
    found.is_new = sku_compare(found.sku, gpu->first_sku) != 0;
    return found;
}

const char *priced_sku_lookalike(const Skus *skus, PriceBook *prices, const char *sku,
                                 PriceClass price_class, int64_t instant_ms)
{
    const Meter *meter = &meter_gpu_time;
    if (!price_book_span(prices, meter, sku, price_class, instant_ms).is_for_any_sku ||
        sku_is_slice(sku))
        return NULL;
    g_autoptr(GPtrArray) lookalikes = skus_list_lookalikes(skus, sku);
    for (guint i = 0; i < lookalikes->len; i++)
        if (price_book_rank(prices, meter, lookalikes->pdata[i], price_class, instant_ms).names_sku)
            return lookalikes->pdata[i];
    return NULL;
}
