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

/* The books for all sets of labels share the first one's prices, and all else above `first`. */
struct PriceBook {
    GArray *prices, *plans;
    GArray *ends_ms;      /* of the prices that have one, in order */
    GHashTable *meters;   /* the set of those that have a price */
    PricedLabels *labels; /* this and the next two are NULL if no price has any */
    GHashTable *by_label; /* arrays of indexes of prices, by their first label or by "" */
    GHashTable *books;    /* by the labels that they are for */

    PriceBook *first;
    char *usage_labels;
    GArray *indexes;       /* of the prices that such usage can get, rising; NULL for all */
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

static int compare_indexes(gconstpointer left, gconstpointer right)
{
    return compare_int64(*(const guint *)left, *(const guint *)right);
}

static void add_matching(PriceBook *book, const char *first_label)
{
    const GArray *indexes = g_hash_table_lookup(book->by_label, first_label);
    for (guint i = 0; indexes && i < indexes->len; i++) {
        guint index = g_array_index(indexes, guint, i);
        if (labels_match(book->usage_labels,
                         price_labels(&g_array_index(book->prices, Price, index))))
            g_array_append_val(book->indexes, index);
    }
}

/* Takes over the labels. */
static void start_for(PriceBook *book, char *usage_labels)
{
    book->usage_labels = usage_labels;
    book->timelines = g_hash_table_new_full(timeline_hash, timeline_equal, timeline_free, NULL);
    book->indexes = book->labels ? g_array_new(false, false, sizeof(guint)) : NULL;
    if (!book->labels)
        return;
    add_matching(book, "");
    g_auto(GStrv) labels = g_strsplit(usage_labels, ",", -1);
    for (char **label = labels; *label; label++)
        add_matching(book, *label);
    g_array_sort(book->indexes, compare_indexes);
}

static void clear_own(PriceBook *book)
{
    g_hash_table_unref(book->timelines);
    g_clear_pointer(&book->indexes, g_array_unref);
    g_free(book->usage_labels);
}

static void labelled_book_free(gpointer book)
{
    clear_own(book);
    g_free(book);
}

static void index_labels(PriceBook *book)
{
    const Price *prices = (const Price *)book->prices->data;
    for (guint i = 0; !book->labels && i < book->prices->len; i++)
        book->labels = *price_labels(&prices[i]) ? priced_labels_new() : NULL;
    if (!book->labels)
        return;
    book->books = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, labelled_book_free);
    book->by_label =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < book->prices->len; i++) {
        const char *labels = price_labels(&prices[i]);
        priced_labels_add(book->labels, labels, 0);
        g_autofree char *first = g_strndup(labels, strcspn(labels, ","));
        if (!g_hash_table_contains(book->by_label, first))
            g_hash_table_insert(book->by_label, g_strdup(first),
                                g_array_new(false, false, sizeof i));
        g_array_append_val(g_hash_table_lookup(book->by_label, first), i);
    }
}

PriceBook *price_book_new(GArray *prices, const GArray *plans)
{
    PriceBook *book = g_new0(PriceBook, 1);
    book->first = book;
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
    index_labels(book);
    start_for(book, g_strdup(""));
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
    clear_own(book);
    g_clear_pointer(&book->books, g_hash_table_unref);
    g_clear_pointer(&book->by_label, g_hash_table_unref);
    g_clear_pointer(&book->labels, priced_labels_free);
    g_hash_table_unref(book->meters);
    g_free(book);
}

void price_book_set_tenant_labels(PriceBook *book, const char *labels)
{
    if (!book->labels)
        return;
    clear_own(book);
    start_for(book, priced_labels_select(book->labels, labels));
}

PriceBook *price_book_for(PriceBook *book, const char *labels, const char *api_key)
{
    PriceBook *first = book->first;
    if (!first->labels || (text_is_empty(labels) && text_is_empty(api_key)))
        return first;
    g_autofree char *own = priced_labels_reduce(first->labels, labels, api_key, 0);
    g_autofree char *all = labels_merge(own, first->usage_labels);
    book = text_equal(all, first->usage_labels) ? first : g_hash_table_lookup(first->books, all);
    if (!book) {
        book = g_memdup2(first, sizeof *first);
        start_for(book, g_steal_pointer(&all));
        g_hash_table_insert(first->books, book->usage_labels, book);
    }
    return book;
}

const PricedLabels *price_book_labels(const PriceBook *book)
{
    return book->labels;
}

bool price_book_has_meter(const PriceBook *book, const Meter *meter)
{
    return g_hash_table_contains(book->meters, meter);
}

static int specificity(const Price *price)
{
    int rank = 8 * labels_have_name(price_labels(price), LABEL_STATE) +
               4 * (price->price_class != CLASS_ON_DEMAND) + 2 * !text_is_empty(price->tenant) +
               !text_is_empty(price->plan);
    return 2 * (rank * (LABELS_MAX + 1) + labels_count(price_labels(price))) +
           !text_equal(price->sku, ANY_SKU);
}

/* The prices of one specificity that have started. */
typedef struct {
    int specificity;
    GArray *started; /* of Schedule, in order of start */
} Level;

/* The choice among one meter's prices that have started so far, for one timeline and plan. */
typedef struct {
    const Meter *meter;
    const char *plan;
    bool has_prices;
    GArray *levels; /* of Level, the most specific first */
} Selection;

static void selection_clear(Selection *selection)
{
    for (guint i = 0; i < selection->levels->len; i++)
        g_array_unref(g_array_index(selection->levels, Level, i).started);
    g_array_unref(selection->levels);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Selection, selection_clear)

static bool is_candidate(const Selection *selection, const Price *price)
{
    return meter_hourly(price->meter) == selection->meter && price->above == 0 &&
           (text_is_empty(price->plan) || text_equal(price->plan, selection->plan));
}

static Selection selection_start(const PriceBook *book, const Meter *meter, const char *plan)
{
    Selection selection = {meter, plan, .levels = g_array_new(false, false, sizeof(Level))};
    guint count = price_book_has_meter(book, meter) ? book->prices->len : 0;
    for (guint i = 0; i < count && !selection.has_prices; i++)
        selection.has_prices |= is_candidate(&selection, &g_array_index(book->prices, Price, i));
    return selection;
}

static GArray *selection_started(Selection *selection, int wanted)
{
    GArray *levels = selection->levels;
    guint i = 0;
    while (i < levels->len && g_array_index(levels, Level, i).specificity > wanted)
        i++;
    if (i == levels->len || g_array_index(levels, Level, i).specificity != wanted)
        g_array_insert_vals(levels, i,
                            &(Level){wanted, g_array_new(false, false, sizeof(Schedule))}, 1);
    return g_array_index(levels, Level, i).started;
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
    Schedule schedule = schedule_at(book->prices, index);
    g_array_append_val(selection_started(selection, specificity(price)), schedule);
}

/* It forgets prices that have ended, so the instants of successive calls must rise. */
static Schedule selection_best(Selection *selection, int64_t instant_ms)
{
    for (guint i = 0; i < selection->levels->len; i++)
        for (GArray *started = g_array_index(selection->levels, Level, i).started;
             started->len > 0;) {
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
    guint next = 0, count = book->indexes ? book->indexes->len : book->prices->len;
    for (Range range = {0, on_plan.from_ms}; range.to_ms < on_plan.to_ms;) {
        range = range_overlap(on_plan,
                              (Range){range.to_ms, price_book_next_change_ms(book, range.to_ms)});
        for (; next < count; next++) {
            guint index = book->indexes ? g_array_index(book->indexes, guint, next) : next;
            if (prices[index].from_ms > range.from_ms)
                break;
            selection_consider(&own, book, index, timeline);
            selection_consider(&fallback, book, index, timeline);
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
