#include "accounts/pricing/tariff.h"

Tariff tariff_new(GArray *prices, const GArray *plans, const GArray *aliases)
{
    Tariff tariff = {price_book_new(prices, plans), skus_new(), prices->len > 0};
    for (guint i = 0; i < prices->len; i++) {
        const Price *price = &g_array_index(prices, Price, i);
        skus_add_priced(tariff.skus, price->sku);
        tariff.has_classes |= price->price_class != CLASS_ON_DEMAND;
        tariff.has_token_parts |= price->meter->part_of != NULL;
        tariff.has_rounding |= price->minimum_seconds > 0 || price->increment_seconds > 0;
        tariff.has_session_labels |= *price_labels(price) && price->meter->is_timed;
        if (!*price_labels(price) || price->meter->is_timed)
            continue;
        tariff.event_labels = tariff.event_labels ? tariff.event_labels : priced_labels_new();
        priced_labels_add(tariff.event_labels, price->labels, price->from_ms);
    }
    for (guint i = 0; i < aliases->len; i++)
        skus_add_alias(tariff.skus, g_array_index(aliases, Alias, i));
    return tariff;
}

PriceBook *tariff_prices_of(const Tariff *tariff, SessionSource sessions, const Use *use)
{
    if (!use->meter->is_timed)
        return tariff->event_labels ? price_book_for(tariff->prices, use->labels, use->api_key)
                                    : tariff->prices;
    if (!tariff->has_session_labels)
        return tariff->prices;
    bool looks_up = !use->labels && sessions.find_labels && *use->session;
    return price_book_for(
        tariff->prices,
        looks_up ? sessions.find_labels(sessions.source, use->session) : use->labels, NULL);
}

int64_t tariff_commitment(const Tariff *tariff, Range month, int64_t commitment)
{
    Range billed = tariff_billed_part(tariff, month);
    return range_equal(billed, month)
               ? commitment
               : (int64_t)divide_rounded((Wide)commitment * (billed.to_ms - billed.from_ms),
                                         month.to_ms - month.from_ms);
}

void tariff_clear(Tariff *tariff)
{
    g_clear_pointer(&tariff->event_labels, priced_labels_free);
    g_clear_pointer(&tariff->prices, price_book_free);
    g_clear_pointer(&tariff->skus, skus_free);
}
