#include "metering/live/tally.h"

#include "model/priced_sku.h"

struct Tally {
    Windows windows;
    bool by_session;
    bool overflowed;
    GPtrArray *rows;
    GHashTable *index; /* of the same rows */
    GHashTable *skus;  /* one spelling for each */
    GStringChunk *strings;
    Usage *last_row; /* the next use often belongs to it */
};

static guint row_hash(gconstpointer key)
{
    const Usage *row = key;
    guint hash = g_str_hash(row->tenant) * 31 + g_str_hash(row->session) + g_str_hash(row->labels);
    hash = (hash * 31 + sku_hash(row->sku)) * 31 + g_direct_hash(row->meter);
    return hash * 1000003 + (guint)(row->window.from_ms / MINUTE_MS);
}

static bool same_series(const Usage *left, const Usage *right)
{
    return left->meter == right->meter && text_equal(left->sku, right->sku) &&
           text_equal(left->tenant, right->tenant);
}

static gboolean row_equal(gconstpointer left_key, gconstpointer right_key)
{
    const Usage *left = left_key, *right = right_key;
    return left->window.from_ms == right->window.from_ms && same_series(left, right) &&
           text_equal(left->session, right->session) && text_equal(left->labels, right->labels);
}

static guint spelling_hash(gconstpointer sku)
{
    return sku_hash(sku);
}

static gboolean spelling_equal(gconstpointer left, gconstpointer right)
{
    return sku_compare(left, right) == 0;
}

Tally *tally_new(Windows windows, bool by_session)
{
    Tally *tally = g_new(Tally, 1);
    *tally = (Tally){.windows = windows,
                     .by_session = by_session,
                     .rows = g_ptr_array_new_with_free_func(g_free),
                     .index = g_hash_table_new(row_hash, row_equal),
                     .skus = g_hash_table_new(spelling_hash, spelling_equal),
                     .strings = g_string_chunk_new(1024)};
    return tally;
}

void tally_free(Tally *tally)
{
    g_hash_table_unref(tally->index);
    g_hash_table_unref(tally->skus);
    g_ptr_array_unref(tally->rows);
    g_string_chunk_free(tally->strings);
    g_free(tally);
}

const Windows *tally_windows(const Tally *tally)
{
    return &tally->windows;
}

/* All rows show a SKU in the spelling that sorts first, whichever arrived first. */
static const char *spelling_of(Tally *tally, const char *sku)
{
    char *spelling = g_hash_table_lookup(tally->skus, sku);
    if (!spelling) {
        spelling = g_string_chunk_insert(tally->strings, sku);
        g_hash_table_add(tally->skus, spelling);
    } else if (strcmp(sku, spelling) < 0) {
        g_strlcpy(spelling, sku, strlen(spelling) + 1);
    }
    return spelling;
}

/* Usage has no class, so it is shown under the SKU that it would have on demand. */
static PricedSku sku_of(const Windows *windows, const Usage *usage, int64_t instant_ms)
{
    return windows->skus ? priced_sku_find(windows->skus, windows->prices, usage->meter, usage->sku,
                                           CLASS_ON_DEMAND, instant_ms)
                         : (PricedSku){usage->sku, NEVER_MS};
}

/* NULL once the tally is full. */
static Usage *row_for(Tally *tally, const Usage *usage, const char *sku, int64_t instant_ms)
{
    Skus *skus = tally->windows.skus;
    PriceBook *prices = tally->windows.prices;
    Usage key = {.tenant = usage->tenant,
                 .meter = prices ? price_book_billed_meter(prices, usage->meter, sku, instant_ms)
                                 : usage->meter,
                 .sku = skus ? spelling_of(tally, sku) : sku,
                 .session = tally->by_session ? usage->session : "",
                 .used = NO_TIME,
                 .labels = usage->labels ? usage->labels : ""};
    const Usage *last = tally->last_row;
    bool in_last_window = last && range_contains(last->window, instant_ms) &&
                          (tally->windows.kind != WINDOWS_PRICED || same_series(last, &key));
    key.window = in_last_window ? last->window
                                : window_around(&tally->windows, key.meter, key.sku, instant_ms);
    Usage *row = g_hash_table_lookup(tally->index, &key);
    tally->overflowed |= !row && tally->rows->len == TALLY_ROWS_MAX;
    if (tally->overflowed)
        return NULL;
    if (!row) {
        key.tenant = g_string_chunk_insert_const(tally->strings, key.tenant);
        key.sku = skus ? key.sku : g_string_chunk_insert_const(tally->strings, sku);
        key.session = tally->by_session ? g_string_chunk_insert(tally->strings, key.session) : "";
        key.labels = *key.labels ? g_string_chunk_insert(tally->strings, key.labels) : "";
        row = g_memdup2(&key, sizeof key);
        g_ptr_array_add(tally->rows, row);
        g_hash_table_add(tally->index, row);
    }
    return tally->last_row = row;
}

/* Every Slurm job has cores and RAM, so a resource is shown only once it has a price. */
static bool is_hidden(const Windows *windows, const Usage *usage)
{
    return windows->prices && meter_is_resource(usage->meter) &&
           !price_book_has_meter(windows->prices, usage->meter);
}

void tally_add(Tally *tally, const Usage *usage)
{
    if (is_hidden(&tally->windows, usage))
        return;

    int64_t from_ms = usage->used.from_ms;
    Usage *row = row_for(tally, usage, sku_of(&tally->windows, usage, from_ms).sku, from_ms);
    if (row) {
        row->used = range_hull(row->used, usage->used);
        row->quantity += usage->quantity;
        row->weight += usage->weight;
    }
}

void tally_add_rate(Tally *tally, const Usage *rate, const SplitPart *part)
{
    if (is_hidden(&tally->windows, rate))
        return;

    for (Range rest = rate->used, piece; !range_is_empty(rest); rest.from_ms = piece.to_ms) {
        PricedSku priced = sku_of(&tally->windows, rate, rest.from_ms);
        Usage *row = row_for(tally, rate, priced.sku, rest.from_ms);
        if (!row)
            return;
        piece = range_overlap(rest, row->window);
        piece.to_ms = MIN(piece.to_ms, priced.until_ms);
        row->used = range_hull(row->used, piece);
        int64_t length_ms = split_length_ms(part, piece);
        row->quantity += rate->quantity * length_ms;
        row->weight += rate->weight * length_ms;
    }
}

static int compare_rows(gconstpointer left_slot, gconstpointer right_slot)
{
    const Usage *left = *(Usage *const *)left_slot, *right = *(Usage *const *)right_slot;
    int order = strcmp(left->tenant, right->tenant);
    order = order ? order : strcmp(left->meter->name, right->meter->name);
    order = order ? order : strcmp(left->sku, right->sku);
    order = order ? order : compare_int64(left->used.from_ms, right->used.from_ms);
    order = order ? order : strcmp(left->session, right->session);
    return order ? order : strcmp(left->labels, right->labels);
}

const GPtrArray *tally_rows(Tally *tally, GError **error)
{
    if (tally->overflowed) {
        g_set_error(error, ERROR_DOMAIN, ERROR_LIMIT,
                    "this needs more than the limit of %d rows of usage at once; use a shorter "
                    "range of time",
                    TALLY_ROWS_MAX);
        return NULL;
    }
    g_ptr_array_sort(tally->rows, compare_rows);
    return tally->rows;
}
