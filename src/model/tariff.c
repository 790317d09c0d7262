#include "model/tariff.h"

Tariff tariff_new(GArray *prices, const GArray *aliases)
{
    Skus *skus = skus_new();
    for (guint i = 0; i < prices->len; i++)
        skus_add_priced(skus, g_array_index(prices, Price, i).sku);
    for (guint i = 0; i < aliases->len; i++)
        skus_add_alias(skus, g_array_index(aliases, Alias, i));
    return (Tariff){price_book_new(prices), skus, prices->len > 0};
}

void tariff_clear(Tariff *tariff)
{
    g_clear_pointer(&tariff->prices, price_book_free);
    g_clear_pointer(&tariff->skus, skus_free);
}
