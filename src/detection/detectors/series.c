#include "detection/detectors/series.h"

#include "base/interval_set.h"

/* Until the series is finished, `rate` and `total` are the changes at this instant. */
typedef struct {
    Wide rate;  /* from this instant on */
    Wide total; /* up to it, with the sums that fall on it */
    int64_t at_ms;
} Step;

Series series_new(void)
{
    return (Series){g_array_new(false, false, sizeof(Step))};
}

void series_clear(Series *series)
{
    g_clear_pointer(&series->steps, g_array_unref);
}

static void add(Series *series, Step step)
{
    if (step.rate != 0 || step.total != 0)
        g_array_append_val(series->steps, step);
}

void series_add_rate(Series *series, Range span, Wide per_ms)
{
    if (range_is_empty(span))
        return;
    add(series, (Step){per_ms, 0, span.from_ms});
    if (span.to_ms != NEVER_MS)
        add(series, (Step){-per_ms, 0, span.to_ms});
}

void series_add_sum(Series *series, int64_t instant_ms, Wide quantity)
{
    add(series, (Step){0, quantity, instant_ms});
}

static int compare_steps(gconstpointer left, gconstpointer right)
{
    return compare_int64(((const Step *)left)->at_ms, ((const Step *)right)->at_ms);
}

static Step *steps_of(const Series *series)
{
    return (Step *)(void *)series->steps->data;
}

void series_finish(Series *series)
{
    g_array_sort(series->steps, compare_steps);
    Step *steps = steps_of(series), sum = {0};
    guint count = 0;
    for (guint i = 0; i < series->steps->len; i++) {
        Step step = steps[i];
        count += count == 0 || step.at_ms != sum.at_ms;
        sum = (Step){sum.rate + step.rate,
                     sum.total + step.total + sum.rate * (step.at_ms - sum.at_ms), step.at_ms};
        steps[count - 1] = sum;
    }
    g_array_set_size(series->steps, count);
}

static guint count_before(const Series *series, int64_t instant_ms)
{
    guint low = 0;
    for (guint high = series->steps->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (steps_of(series)[middle].at_ms < instant_ms)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Wide total_before(const Series *series, int64_t instant_ms)
{
    guint count = count_before(series, instant_ms);
    if (count == 0)
        return 0;
    const Step *last = &steps_of(series)[count - 1];
    return last->total + last->rate * (instant_ms - last->at_ms);
}

Wide series_sum(const Series *series, Range range)
{
    return range_is_empty(range)
               ? 0
               : total_before(series, range.to_ms) - total_before(series, range.from_ms);
}

int64_t series_next_change_ms(const Series *series, int64_t instant_ms)
{
    guint count = count_before(series, instant_ms);
    return count < series->steps->len ? steps_of(series)[count].at_ms : NEVER_MS;
}

/* The fullest window starts or ends at a step, or at an end of the range. */
static Wide peak_in(const Series *series, Range range, int64_t width_ms, Wide enough)
{
    if (range.to_ms - range.from_ms < width_ms)
        return 0;
    Wide peak = MAX(series_sum(series, (Range){range.from_ms, range.from_ms + width_ms}),
                    series_sum(series, (Range){range.to_ms - width_ms, range.to_ms}));
    guint first = count_before(series, range.from_ms);
    for (guint i = count_before(series, range.to_ms); i-- > first && peak < enough;) {
        int64_t at_ms = steps_of(series)[i].at_ms;
        Wide after = series_sum(series, range_overlap(range, (Range){at_ms, at_ms + width_ms}));
        Wide before = series_sum(series, range_overlap(range, (Range){at_ms - width_ms, at_ms}));
        peak = MAX(peak, MAX(after, before));
    }
    return peak;
}

Wide series_peak(const Series *series, Range range, int64_t width_ms, const GArray *left_out,
                 Wide enough)
{
    g_autoptr(GArray) whole = interval_set_new();
    interval_set_add(whole, range);
    g_autoptr(GArray) parts = interval_set_without(whole, left_out);
    Wide peak = 0;
    for (guint i = 0; i < parts->len; i++) {
        Wide own = peak_in(series, g_array_index(parts, Range, i), width_ms, enough);
        peak = MAX(peak, own);
    }
    return peak;
}

static void free_series(gpointer series)
{
    series_clear(series);
    g_free(series);
}

GHashTable *series_table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_series);
}

Series *series_table_get(GHashTable *table, const char *name)
{
    Series *series = g_hash_table_lookup(table, name);
    if (!series) {
        series = g_new(Series, 1);
        *series = series_new();
        g_hash_table_insert(table, g_strdup(name), series);
    }
    return series;
}

void series_table_finish(GHashTable *table)
{
    GHashTableIter next;
    g_hash_table_iter_init(&next, table);
    for (gpointer series; g_hash_table_iter_next(&next, NULL, &series);)
        series_finish(series);
}
