#include "metering/recount/sums.h"

struct Sums {
    int64_t fine_from_ms, now_ms;
    GHashTable *rows;  /* of Comparison */
    GHashTable *hours; /* of HourOfRows */
    GStringChunk *names, *kept;
    const PricedLabels *priced; /* or NULL */
};

/* Finds an hour's fine rows of one tenant and model by one lookup, for all of its GPUs. */
typedef struct {
    Comparison key;
    Comparison *rows[HOUR_MS / FINE_WINDOW_MS][SAMPLE_METERS]; /* NULL until one is needed */
} HourOfRows;

static guint row_hash(gconstpointer key)
{
    const Comparison *row = key;
    guint hash = (guint)(row->window.from_ms / FINE_WINDOW_MS * 8 + row->kind);
    hash = hash * 16777619 + g_str_hash(row->tenant) + g_direct_hash(row->meter);
    return (hash * 33 + g_str_hash(row->model)) * 33 + g_str_hash(row->session);
}

static int compare_rows(gconstpointer left_item, gconstpointer right_item)
{
    const Comparison *left = left_item, *right = right_item;
    int order = compare_int64(left->kind, right->kind);
    order = order ? order : compare_int64(left->window.from_ms, right->window.from_ms);
    order = order ? order : strcmp(left->tenant, right->tenant);
    order = order ? order : strcmp(left->meter->key, right->meter->key);
    order = order ? order : strcmp(left->model, right->model);
    return order ? order : strcmp(left->session, right->session);
}

static gboolean row_equal(gconstpointer left, gconstpointer right)
{
    return compare_rows(left, right) == 0;
}

Sums *sums_new(int64_t fine_from_ms, int64_t now_ms, GStringChunk *strings)
{
    Sums *sums = g_new(Sums, 1);
    *sums = (Sums){fine_from_ms,
                   now_ms,
                   g_hash_table_new_full(row_hash, row_equal, g_free, NULL),
                   g_hash_table_new_full(row_hash, row_equal, g_free, NULL),
                   g_string_chunk_new(4096),
                   strings};
    return sums;
}

void sums_free(Sums *sums)
{
    g_hash_table_unref(sums->rows);
    g_hash_table_unref(sums->hours);
    g_string_chunk_free(sums->names);
    g_free(sums);
}

static Comparison with_text_in(GStringChunk *strings, Comparison row)
{
    row.tenant = g_string_chunk_insert_const(strings, row.tenant);
    row.session = g_string_chunk_insert_const(strings, row.session);
    row.model = g_string_chunk_insert_const(strings, row.model);
    return row;
}

static Comparison *row_like(Sums *sums, Comparison key)
{
    key.session = key.kind == SUM_SESSION || key.kind >= SUM_LABELLED_DAY ? key.session : "";
    Comparison *row = g_hash_table_lookup(sums->rows, &key);
    if (!row) {
        row = g_new(Comparison, 1);
        *row = with_text_in(sums->names, key);
        g_hash_table_add(sums->rows, row);
    }
    return row;
}

void sums_keep_labels(Sums *sums, const PricedLabels *priced)
{
    sums->priced = priced;
}

Sums *sums_new_like(const Sums *sums)
{
    Sums *like = sums_new(sums->fine_from_ms, sums->now_ms, sums->kept);
    like->priced = sums->priced;
    return like;
}

void sums_take_over(Sums *sums, Sums *other)
{
    GHashTableIter next;
    g_hash_table_iter_init(&next, other->rows);
    for (gpointer key; g_hash_table_iter_next(&next, &key, NULL);) {
        Comparison *part = key, *row = g_hash_table_lookup(sums->rows, part);
        if (row) {
            row->recount += part->recount;
            row->weight_missing += part->weight_missing;
        } else {
            g_hash_table_iter_steal(&next);
            *part = with_text_in(sums->names, *part);
            g_hash_table_add(sums->rows, part);
        }
    }
    sums_free(other);
}

static bool is_fine(SumKind kind)
{
    return kind == SUM_FINE || kind == SUM_LABELLED_FINE;
}

static void spread(Sums *sums, SumKind kind, const Use *use, Range limits)
{
    int64_t width_ms = is_fine(kind) ? FINE_WINDOW_MS : DAY_MS;
    Range span = range_overlap(use->span, limits);
    if (range_is_empty(span))
        return;
    for (int64_t from_ms = floor_to(span.from_ms, width_ms); from_ms < span.to_ms;
         from_ms += width_ms) {
        Range window = {from_ms, from_ms + width_ms}, part = range_overlap(span, window);
        Comparison *row = row_like(
            sums, (Comparison){kind, use->tenant, use->session, use->model, use->meter, window});
        int64_t length_ms = claim_count_part(use->part, part);
        row->recount += (Wide)use->amount * length_ms;
        row->weight_missing += length_ms;
    }
}

static void add_labelled(Sums *sums, Use event)
{
    g_autofree char *labels =
        priced_labels_reduce(sums->priced, event.labels, event.api_key, event.span.from_ms);
    if (!*labels)
        return;
    event.session = labels;
    spread(sums, SUM_LABELLED_DAY, &event, ALL_TIME);
    spread(sums, SUM_LABELLED_FINE, &event, (Range){sums->fine_from_ms, NEVER_MS});
}

void sums_add_use(const Use *use, void *data)
{
    Sums *sums = data;
    if (!use->is_open)
        spread(sums, SUM_DAY, use, ALL_TIME);
    if (meter_is_reserved(use->meter)) {
        spread(sums, SUM_ALLOCATED, use, (Range){0, use->is_open ? sums->now_ms : NEVER_MS});
        return;
    }
    spread(sums, SUM_FINE, use, (Range){sums->fine_from_ms, NEVER_MS});
    if (use->meter->is_timed)
        spread(sums, SUM_SESSION, use, ALL_TIME);
    else if (sums->priced)
        add_labelled(sums, *use);
}

/* The sums of one allocation's samples over a day at most, which cannot overflow. */
typedef struct {
    int64_t quantity[SAMPLE_METERS], weight[SAMPLE_METERS];
} Subtotal;

/* `rows` has one for each meter, and is filled in where it lacks one. */
static void add_subtotal(Sums *sums, SumKind kind, const Claim *claim, Range window,
                         const Subtotal *subtotal, Comparison **rows)
{
    static const Meter *const meters[] = {&meter_memory, &meter_sm_active, &meter_gpu_busy};
    for (int i = 0; i < SAMPLE_METERS; i++) {
        if (subtotal->weight[i] == 0)
            continue;
        if (!rows[i])
            rows[i] = row_like(sums, (Comparison){kind, claim->tenant, claim->session, claim->model,
                                                  meters[i], window});
        rows[i]->recount += subtotal->quantity[i];
        rows[i]->weight_missing += subtotal->weight[i];
    }
}

static HourOfRows *hour_at(Sums *sums, const Claim *claim, int64_t instant_ms)
{
    int64_t from_ms = floor_to(instant_ms, HOUR_MS);
    Comparison key = {SUM_FINE,     claim->tenant, "",
                      claim->model, &meter_memory, {from_ms, from_ms + HOUR_MS}};
    HourOfRows *hour = g_hash_table_lookup(sums->hours, &key);
    if (!hour) {
        hour = g_new(HourOfRows, 1);
        *hour = (HourOfRows){with_text_in(sums->names, key)};
        g_hash_table_add(sums->hours, hour);
    }
    return hour;
}

static inline void add_reading(Subtotal *subtotal, int meter, int64_t amount, int64_t length_ms)
{
    length_ms = amount == UNKNOWN ? 0 : length_ms;
    subtotal->quantity[meter] += amount * length_ms;
    subtotal->weight[meter] += length_ms;
}

/* Leaves *next at the first sample that reaches beyond the part. */
static Subtotal sum_part(const Sample **next, const Sample *end, Range part)
{
    Subtotal subtotal = {0};
    const Sample *sample = *next;
    for (; sample < end; sample++) {
        Range both = range_overlap(sample->span, part);
        int64_t length_ms = MAX(both.to_ms - both.from_ms, 0);
        add_reading(&subtotal, 0, sample->memory_mib, length_ms);
        add_reading(&subtotal, 1, sample->sm_active_milligpus, length_ms);
        add_reading(&subtotal, 2, sample->busy_milligpus, length_ms);
        if (sample->span.to_ms > part.to_ms)
            break;
    }
    *next = sample;
    return subtotal;
}

void sums_add_samples(Sums *sums, const Claim *claim, const GArray *samples, Range range)
{
    if (samples->len == 0)
        return;
    const Sample *next = (const Sample *)samples->data, *end = next + samples->len;
    Range span = range_overlap(claim->span, range);
    Subtotal of_day = {0};
    HourOfRows *hour = NULL;
    while (!range_is_empty(span)) {
        int64_t from_ms = floor_to(span.from_ms, FINE_WINDOW_MS);
        Range window = {from_ms, from_ms + FINE_WINDOW_MS};
        Subtotal of_window = sum_part(&next, end, range_overlap(span, window));
        if (from_ms >= sums->fine_from_ms) {
            hour = hour && from_ms % HOUR_MS != 0 ? hour : hour_at(sums, claim, from_ms);
            add_subtotal(sums, SUM_FINE, claim, window, &of_window,
                         hour->rows[from_ms % HOUR_MS / FINE_WINDOW_MS]);
        }
        for (int i = 0; i < SAMPLE_METERS; i++) {
            of_day.quantity[i] += of_window.quantity[i];
            of_day.weight[i] += of_window.weight[i];
        }
        span.from_ms = window.to_ms;
        if (range_is_empty(span) || window.to_ms % DAY_MS == 0) {
            Range day = range_days_around(window);
            add_subtotal(sums, SUM_DAY, claim, day, &of_day, (Comparison *[SAMPLE_METERS]){0});
            add_subtotal(sums, SUM_SESSION, claim, day, &of_day, (Comparison *[SAMPLE_METERS]){0});
            of_day = (Subtotal){0};
        }
    }
}

static Comparison *row_of(Sums *sums, SumKind kind, const Usage *usage)
{
    return row_like(sums, (Comparison){kind, usage->tenant,
                                       kind >= SUM_LABELLED_DAY ? usage->labels : usage->session,
                                       usage->sku, usage->meter, usage->window});
}

void sums_add_stored(Sums *sums, SumKind kind, const Usage *usage)
{
    if (is_fine(kind) && usage->window.from_ms < sums->fine_from_ms)
        return;
    Comparison *row = row_of(sums, kind, usage);
    row->live += usage->quantity;
    row->weight_missing -= usage->weight;
}

void sums_explain(Sums *sums, const Usage *usage)
{
    Comparison *row = row_of(sums, SUM_DAY, usage);
    row->live -= usage->quantity;
    row->late += usage->quantity;
}

static void add_to_total(GArray *rows, const Comparison *day)
{
    guint i = 0;
    while (i < rows->len && g_array_index(rows, Comparison, i).kind == SUM_TOTAL &&
           g_array_index(rows, Comparison, i).meter != day->meter)
        i++;
    if (i == rows->len || g_array_index(rows, Comparison, i).kind != SUM_TOTAL)
        g_array_insert_vals(rows, i, &(Comparison){SUM_TOTAL, "", "", "", day->meter, NO_TIME}, 1);
    Comparison *total = &g_array_index(rows, Comparison, i);
    total->window = range_hull(total->window, day->window);
    total->live += day->live;
    total->late += day->late;
    total->recount += day->recount;
}

void sums_add_total(GArray *rows, const Comparison *total)
{
    add_to_total(rows, total);
    g_array_sort(rows, compare_rows);
}

int64_t sums_compare(const Sums *sums, GArray *rows)
{
    GHashTableIter next;
    g_hash_table_iter_init(&next, sums->rows);
    for (gpointer key; g_hash_table_iter_next(&next, &key, NULL);) {
        const Comparison *row = key;
        if (row->kind == SUM_DAY)
            add_to_total(rows, row);
        if (row->late != 0 || comparison_drifts(row)) {
            Comparison kept = with_text_in(sums->kept, *row);
            g_array_append_val(rows, kept);
        }
    }
    g_array_sort(rows, compare_rows);
    return g_hash_table_size(sums->rows);
}
