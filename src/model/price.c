#include "model/price.h"

#include "model/sku.h"

/* The spans of one meter, SKU and class, which together cover all time. */
typedef struct {
    const Meter *meter;
    char *sku;
    PriceClass price_class;
    bool keeps_scopes; /* different prices that charge the same are not joined into one span */
    GArray *spans;
} Timeline;

struct PriceBook {
    GArray *prices, *plans;
    GArray *ends_ms;       /* of the prices that have one, in order */
    GHashTable *timelines; /* worked out on first use */
    GHashTable *meters;    /* the set of those that have a price */
};

static guint timeline_hash(gconstpointer key)
{
    const Timeline *timeline = key;
    return g_direct_hash(timeline->meter) ^ sku_hash(timeline->sku);
}

static gboolean timeline_equal(gconstpointer left_key, gconstpointer right_key)
{
    const Timeline *left = left_key, *right = right_key;
    return left->meter == right->meter && left->price_class == right->price_class &&
           left->keeps_scopes == right->keeps_scopes && sku_compare(left->sku, right->sku) == 0;
}

static void timeline_free(gpointer key)
{
    Timeline *timeline = key;
    g_array_unref(timeline->spans);
    g_free(timeline->sku);
    g_free(timeline);
}

int price_compare_dates(gconstpointer left, gconstpointer right)
{
    return compare_int64(((const Price *)left)->from_ms, ((const Price *)right)->from_ms);
}

static int compare_instants(gconstpointer left, gconstpointer right)
{
    return compare_int64(*(const int64_t *)left, *(const int64_t *)right);
}

PriceBook *price_book_new(GArray *prices, const GArray *plans)
{
    PriceBook *book = g_new(PriceBook, 1);
    book->prices = g_array_copy(prices);
    g_array_sort(book->prices, price_compare_dates); /* which is stable */
    book->ends_ms = g_array_new(false, false, sizeof(int64_t));
    for (guint i = 0; i < prices->len; i++)
        if (g_array_index(prices, Price, i).until_ms)
            g_array_append_val(book->ends_ms, g_array_index(prices, Price, i).until_ms);
    g_array_sort(book->ends_ms, compare_instants);
    book->plans = g_array_new(false, false, sizeof(PlanStart));
    g_array_append_vals(book->plans, &(PlanStart){0, ""}, 1);
    if (plans)
        g_array_append_vals(book->plans, plans->data, plans->len);
    book->timelines = g_hash_table_new_full(timeline_hash, timeline_equal, timeline_free, NULL);
    book->meters = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < prices->len; i++)
        g_hash_table_add(book->meters,
                         (Meter *)meter_hourly(g_array_index(prices, Price, i).meter));
    return book;
}

void price_book_free(PriceBook *book)
{
    g_array_unref(book->prices);
    g_array_unref(book->plans);
    g_array_unref(book->ends_ms);
    g_hash_table_unref(book->timelines);
    g_hash_table_unref(book->meters);
    g_free(book);
}

bool price_book_has_meter(const PriceBook *book, const Meter *meter)
{
    return g_hash_table_contains(book->meters, meter);
}

enum {
    SPECIFICITIES = 16
};

static int specificity(const Price *price)
{
    return 8 * (price->price_class != CLASS_ON_DEMAND) + 4 * !text_is_empty(price->tenant) +
           2 * !text_is_empty(price->plan) + !text_equal(price->sku, ANY_SKU);
}

/* The choice among one meter's prices that have started so far, for one timeline and plan. */
typedef struct {
    const Meter *meter;
    const char *plan;
    bool has_prices;
    GArray *started[SPECIFICITIES]; /* of Schedule, in order of start; NULL for none */
} Selection;

static void selection_clear(Selection *selection)
{
    for (int i = 0; i < SPECIFICITIES; i++)
        g_clear_pointer(&selection->started[i], g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Selection, selection_clear)

static bool is_candidate(const Selection *selection, const Price *price)
{
    return meter_hourly(price->meter) == selection->meter && price->above == 0 &&
           (text_is_empty(price->plan) || text_equal(price->plan, selection->plan));
}

static Selection selection_start(const PriceBook *book, const Meter *meter, const char *plan)
{
    Selection selection = {meter, plan};
    for (guint i = 0; i < book->prices->len; i++)
        selection.has_prices |= is_candidate(&selection, &g_array_index(book->prices, Price, i));
    return selection;
}

/* Takes the prices in order of their start, and then of loading, so that the last of equals wins.
 */
static void selection_consider(Selection *selection, const PriceBook *book, guint index,
                               const Timeline *timeline)
{
    const Price *price = &g_array_index(book->prices, Price, index);
    if (!is_candidate(selection, price) ||
        (price->price_class != CLASS_ON_DEMAND && price->price_class != timeline->price_class) ||
        (!text_equal(price->sku, ANY_SKU) && sku_compare(price->sku, timeline->sku) != 0))
        return;
    GArray **started = &selection->started[specificity(price)];
    if (!*started)
        *started = g_array_new(false, false, sizeof(Schedule));
    Schedule schedule = schedule_at(book->prices, index);
    g_array_append_val(*started, schedule);
}

/* It forgets prices that have ended, so the instants of successive calls must rise. */
static Schedule selection_best(Selection *selection, int64_t instant_ms)
{
    for (int i = SPECIFICITIES; i-- > 0;)
        for (GArray *started = selection->started[i]; started && started->len > 0;) {
            Schedule last = g_array_index(started, Schedule, started->len - 1);
            if (instant_ms < price_end_ms(last.tiers))
                return last;
            g_array_set_size(started, started->len - 1);
        }
    return (Schedule){0};
}

static PriceSpan span_of(Range range, Selection *own, Selection *fallback)
{
    Schedule best = selection_best(own, range.from_ms);
    if (!best.tiers)
        best = selection_best(fallback, range.from_ms);
    if (best.tiers)
        return (PriceSpan){range, best.tiers->nanos, text_equal(best.tiers->sku, ANY_SKU), best};
    return (PriceSpan){range,
                       own->has_prices || fallback->has_prices ? PRICE_MISSING : PRICE_NOT_BILLED};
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
    int64_t start_ms =
        next < book->prices->len ? g_array_index(book->prices, Price, next).from_ms : NEVER_MS;
    next = count_started(book->ends_ms, 0, instant_ms);
    return next < book->ends_ms->len ? MIN(start_ms, g_array_index(book->ends_ms, int64_t, next))
                                     : start_ms;
}

static void extend_timeline(Timeline *timeline, const PriceBook *book, const char *plan,
                            Range on_plan)
{
    GArray *spans = timeline->spans;
    const Price *prices = (const Price *)book->prices->data;
    g_auto(Selection) own = selection_start(book, timeline->meter, plan);
    g_auto(Selection) fallback = selection_start(book, timeline->meter->priced_like, plan);
    guint next = 0;
    for (Range range = {0, on_plan.from_ms}; range.to_ms < on_plan.to_ms;) {
        range = range_overlap(on_plan,
                              (Range){range.to_ms, price_book_next_change_ms(book, range.to_ms)});
        for (; next < book->prices->len && prices[next].from_ms <= range.from_ms; next++) {
            selection_consider(&own, book, next, timeline);
            selection_consider(&fallback, book, next, timeline);
        }
        PriceSpan span = span_of(range, &own, &fallback);
        PriceSpan *last = spans->len ? &g_array_index(spans, PriceSpan, spans->len - 1) : NULL;
        if (last && last->nanos == span.nanos && schedule_equal(last->schedule, span.schedule) &&
            (!timeline->keeps_scopes || last->schedule.tiers == span.schedule.tiers))
            last->range.to_ms = span.range.to_ms;
        else
            g_array_append_val(spans, span);
    }
}

static Timeline *timeline_new(const PriceBook *book, Timeline key)
{
    Timeline *timeline = g_new(Timeline, 1);
    *timeline = (Timeline){key.meter, g_strdup(key.sku), key.price_class, key.keeps_scopes,
                           g_array_new(false, false, sizeof(PriceSpan))};
    const PlanStart *plans = (const PlanStart *)book->plans->data;
    for (guint i = 0; i < book->plans->len; i++)
        extend_timeline(
            timeline, book, plans[i].plan,
            (Range){plans[i].from_ms, i + 1 < book->plans->len ? plans[i + 1].from_ms : NEVER_MS});
    return timeline;
}

static PriceSpan span_at(PriceBook *book, Timeline key, int64_t instant_ms)
{
    key.meter = meter_hourly(key.meter);
    Timeline *timeline = g_hash_table_lookup(book->timelines, &key);
    if (!timeline) {
        timeline = timeline_new(book, key);
        g_hash_table_add(book->timelines, timeline);
    }
    guint started = count_started(timeline->spans, offsetof(PriceSpan, range.from_ms), instant_ms);
    return g_array_index(timeline->spans, PriceSpan, MAX(started, 1) - 1);
}

PriceSpan price_book_span(PriceBook *book, const Meter *meter, const char *sku,
                          PriceClass price_class, int64_t instant_ms)
{
    return span_at(book, (Timeline){meter, (char *)sku, price_class}, instant_ms);
}

PriceRank price_book_rank(PriceBook *book, const Meter *meter, const char *sku,
                          PriceClass price_class, int64_t instant_ms)
{
    PriceSpan span = span_at(book, (Timeline){meter, (char *)sku, price_class, true}, instant_ms);
    const Price *price = span.schedule.tiers;
    return (PriceRank){price ? specificity(price) : -1, price && !span.is_for_any_sku,
                       span.range.to_ms};
}
