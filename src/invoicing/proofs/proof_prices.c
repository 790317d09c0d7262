#include "invoicing/proofs/proof_prices.h"

#include "invoicing/proofs/proof_values.h"

static bool is_over_before(const Price *price, Range period)
{
    return price_end_ms(price) <= period.from_ms;
}

GArray *proof_prices_select(const GArray *stored, const Calendar *calendar, Range period)
{
    g_autoptr(GArray) resolved = prices_resolve(stored, calendar);
    const Price *prices = (const Price *)resolved->data;
    /* A price that has ended still makes its name a SKU, so it stays unless another names that SKU.
     */
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(named, ANY_SKU);
    for (guint i = 0; i < resolved->len; i++)
        if (!is_over_before(&prices[i], period))
            g_hash_table_add(named, (char *)prices[i].sku);
    GArray *selected = g_array_new(false, false, sizeof(Price));
    for (guint i = 0; i < resolved->len; i++) {
        Price price = prices[i];
        if (price.until_ms >= period.to_ms)
            price.until_ms = 0;
        if (!is_over_before(&price, period) || !g_hash_table_contains(named, price.sku))
            g_array_append_val(selected, price);
    }
    return selected;
}

int proof_prices_version(const GArray *selected)
{
    for (guint i = 0; i < selected->len; i++)
        if (*price_labels(&g_array_index(selected, Price, i)))
            return PROOF_VERSION_WITH_LABELS;
    for (guint i = 0; i < selected->len; i++)
        if (g_array_index(selected, Price, i).until_ms)
            return PROOF_VERSION_WITH_ENDS;
    for (guint i = 0; i < selected->len; i++) {
        const Meter *meter = g_array_index(selected, Price, i).meter;
        if (meter_is_resource(meter) || meter->hourly)
            return PROOF_VERSION_WITH_RESOURCES;
    }
    return PROOF_VERSION_FIRST;
}

PricedLabels *proof_prices_labels(const GArray *selected)
{
    PricedLabels *priced = NULL;
    for (guint i = 0; i < selected->len; i++) {
        const char *labels = price_labels(&g_array_index(selected, Price, i));
        priced = priced || !*labels ? priced : priced_labels_new();
        if (*labels)
            priced_labels_add(priced, labels, 0);
    }
    return priced;
}
