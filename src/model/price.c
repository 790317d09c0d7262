#include "model/price.h"

#include "model/sku.h"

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

static int compare_dates(gconstpointer left, gconstpointer right)
{
    return compare_int64(((const Price *)left)->from_ms, ((const Price *)right)->from_ms);
}

PriceBook *price_book_new(GArray *prices)
{
    PriceBook *book = g_new(PriceBook, 1);
    book->prices = g_array_copy(prices);
    g_array_sort(book->prices, compare_dates); /* which is stable */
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

/* The prices of one meter and SKU that have come into force so far. */
typedef struct {
    const Meter *meter;
    const Price *best;
    bool has_prices;
} Contest;

static Contest contest_start(const PriceBook *book, const Meter *meter)
{
    Contest contest = {meter};
    for (guint i = 0; i < book->prices->len; i++)
        contest.has_prices |= g_array_index(book->prices, Price, i).meter == meter;
    return contest;
}

/* Takes prices in order of date, and then of loading. */
static void contest_enter(Contest *contest, const Price *price, const char *sku)
{
    if (price->meter == contest->meter &&
        (text_equal(price->sku, ANY_SKU) || sku_compare(price->sku, sku) == 0) &&
        (!contest->best || specificity(price) >= specificity(contest->best)))
        contest->best = price;
}

static PriceSpan span_of(Range range, Contest own, Contest borrowed)
{
    const Price *best = own.best ? own.best : borrowed.best;
    if (best)
        return (PriceSpan){range, best->nanos, text_equal(best->sku, ANY_SKU)};
    return (PriceSpan){range,
                       own.has_prices || borrowed.has_prices ? PRICE_MISSING : PRICE_NOT_BILLED};
}

/* How many items of an array in order of time start at or before the instant. */
static guint count_started(const GArray *items, size_t start_offset, int64_t instant_ms)
{
    size_t size = g_array_get_element_size((GArray *)items);
    guint low = 0, high = items->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (*(const int64_t *)(items->data + middle * size + start_offset) <= instant_ms)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int64_t price_book_next_change_ms(const PriceBook *book, int64_t instant_ms)
{
    guint next = count_started(book->prices, offsetof(Price, from_ms), instant_ms);
    return next < book->prices->len ? g_array_index(book->prices, Price, next).from_ms : NEVER_MS;
}

static Timeline *timeline_new(const PriceBook *book, const Meter *meter, const char *sku)
{
    GArray *spans = g_array_new(false, false, sizeof(PriceSpan));
    const Price *prices = (const Price *)book->prices->data;
    Contest own = contest_start(book, meter), borrowed = contest_start(book, meter->priced_like);
    guint next = 0;
    for (Range range = {0, 0}; range.to_ms != NEVER_MS;) {
        range = (Range){range.to_ms, price_book_next_change_ms(book, range.to_ms)};
        for (; next < book->prices->len && prices[next].from_ms <= range.from_ms; next++) {
            contest_enter(&own, &prices[next], sku);
            contest_enter(&borrowed, &prices[next], sku);
        }
        PriceSpan span = span_of(range, own, borrowed);
        PriceSpan *last = spans->len ? &g_array_index(spans, PriceSpan, spans->len - 1) : NULL;
        if (last && last->nanos == span.nanos)
            last->range.to_ms = span.range.to_ms;
        else
            g_array_append_val(spans, span);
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
    guint started = count_started(timeline->spans, offsetof(PriceSpan, range.from_ms), instant_ms);
    return g_array_index(timeline->spans, PriceSpan, MAX(started, 1) - 1);
}
