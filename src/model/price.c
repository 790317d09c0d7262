#include "model/price.h"

#include "model/name.h"

/* The spans of one meter and SKU, which together cover all time. */
typedef struct {
    const Meter *meter;
    char *sku;
    GArray *spans;
} Timeline;

struct PriceBook {
    GArray *prices;
    GHashTable *timelines; /* worked out on first use */
};

static guint timeline_hash(gconstpointer key)
{
    const Timeline *timeline = key;
    return g_direct_hash(timeline->meter) ^ sku_hash(timeline->sku);
}

static gboolean timeline_equal(gconstpointer left_key, gconstpointer right_key)
{
    const Timeline *left = left_key, *right = right_key;
    return left->meter == right->meter && sku_compare(left->sku, right->sku) == 0;
}

static void timeline_free(gpointer key)
{
    Timeline *timeline = key;
    g_array_unref(timeline->spans);
    g_free(timeline->sku);
    g_free(timeline);
}

PriceBook *price_book_new(GArray *prices)
{
    PriceBook *book = g_new(PriceBook, 1);
    book->prices = g_array_ref(prices);
    book->timelines = g_hash_table_new_full(timeline_hash, timeline_equal, timeline_free, NULL);
    return book;
}

void price_book_free(PriceBook *book)
{
    g_array_unref(book->prices);
    g_hash_table_unref(book->timelines);
    g_free(book);
}

static int specificity(const Price *price)
{
    return 2 * !text_is_empty(price->tenant) + !text_equal(price->sku, ANY_SKU);
}

static bool outranks(const Price *later_loaded, const Price *best)
{
    if (specificity(later_loaded) != specificity(best))
        return specificity(later_loaded) > specificity(best);
    return later_loaded->from_ms >= best->from_ms;
}

static int64_t own_price(const PriceBook *book, const Meter *meter, const char *sku,
                         int64_t instant_ms)
{
    const Price *best = NULL;
    int64_t without = PRICE_NOT_BILLED;
    for (guint i = 0; i < book->prices->len; i++) {
        const Price *price = &g_array_index(book->prices, Price, i);
        if (price->meter != meter)
            continue;
        without = PRICE_MISSING;
        bool applies = price->from_ms <= instant_ms &&
                       (text_equal(price->sku, ANY_SKU) || sku_compare(price->sku, sku) == 0);
        if (applies && (!best || outranks(price, best)))
            best = price;
    }
    return best ? best->nanos : without;
}

static int64_t price_at(const PriceBook *book, const Meter *meter, const char *sku,
                        int64_t instant_ms)
{
    int64_t own = own_price(book, meter, sku, instant_ms);
    if (own >= 0 || !meter->priced_like)
        return own;
    int64_t borrowed = own_price(book, meter->priced_like, sku, instant_ms);
    return borrowed == PRICE_NOT_BILLED ? own : borrowed;
}

int64_t price_book_next_change_ms(const PriceBook *book, int64_t instant_ms)
{
    int64_t next_ms = NEVER_MS;
    for (guint i = 0; i < book->prices->len; i++) {
        int64_t from_ms = g_array_index(book->prices, Price, i).from_ms;
        if (from_ms > instant_ms)
            next_ms = MIN(next_ms, from_ms);
    }
    return next_ms;
}

static Timeline *timeline_new(const PriceBook *book, const Meter *meter, const char *sku)
{
    GArray *spans = g_array_new(false, false, sizeof(PriceSpan));
    for (int64_t from_ms = 0; from_ms != NEVER_MS;) {
        PriceSpan span = {{from_ms, price_book_next_change_ms(book, from_ms)},
                          price_at(book, meter, sku, from_ms)};
        PriceSpan *last = spans->len ? &g_array_index(spans, PriceSpan, spans->len - 1) : NULL;
        if (last && last->nanos == span.nanos)
            last->range.to_ms = span.range.to_ms;
        else
            g_array_append_val(spans, span);
        from_ms = span.range.to_ms;
    }
    Timeline *timeline = g_new(Timeline, 1);
    *timeline = (Timeline){meter, g_strdup(sku), spans};
    return timeline;
}

PriceSpan price_book_span(PriceBook *book, const Meter *meter, const char *sku, int64_t instant_ms)
{
    Timeline *timeline =
        g_hash_table_lookup(book->timelines, &(Timeline){.meter = meter, .sku = (char *)sku});
    if (!timeline) {
        timeline = timeline_new(book, meter, sku);
        g_hash_table_add(book->timelines, timeline);
    }
    guint position = timeline->spans->len - 1;
    while (position > 0 &&
           g_array_index(timeline->spans, PriceSpan, position).range.from_ms > instant_ms)
        position--;
    return g_array_index(timeline->spans, PriceSpan, position);
}
