#include "detection/detectors/history.h"

#include "model/priced_sku.h"

#include "base/interval_set.h"

/* These limits are far beyond any invoice, and low enough that no sum overflows. */
#define VALUE_MAX_NANOS ((Wide)1 << 80)
#define VALUE_MAX_PER_MS ((Wide)1 << 64)

/* A peak this recent may be the start of the same incident. */
#define PEAK_AGE_MIN_MS (3 * HOUR_MS)

void history_start(History *history)
{
    for (int measure = 0; measure < MEASURES_OF_USE; measure++) {
        history->use[measure] = series_new();
        history->live[measure] = series_new();
    }
    for (int measure = 0; measure < MEASURE_AMOUNT; measure++)
        history->priced[measure] = series_new();
    history->unleased = series_new();
    history->models = series_table_new();
    history->first_use_ms = NEVER_MS;
    history->added_ms = history->tenant->added_ms ? history->tenant->added_ms : NEVER_MS;
    history->abuse = interval_set_new();
    history->suspected = interval_set_new();
    history->misdated = interval_set_new();
    history->running = interval_set_new();
    history->days = g_array_new(false, false, sizeof(Range));
}

void history_clear(History *history)
{
    if (!history->days)
        return;
    for (int measure = 0; measure < MEASURES_OF_USE; measure++) {
        series_clear(&history->use[measure]);
        series_clear(&history->live[measure]);
    }
    for (int measure = 0; measure < MEASURE_AMOUNT; measure++)
        series_clear(&history->priced[measure]);
    series_clear(&history->unleased);
    g_hash_table_unref(history->models);
    g_free(history->expectations);
    g_array_unref(history->abuse);
    g_array_unref(history->suspected);
    g_array_unref(history->misdated);
    g_array_unref(history->running);
    g_clear_pointer(&history->days, g_array_unref);
    g_free(history->baselines);
}

Wide history_list_value(const History *history, const Meter *meter, const char *model,
                        Wide quantity)
{
    const Tariff *tariff = history->tariff;
    PricedSku priced = priced_sku_find(tariff->skus, tariff->prices, meter, model, CLASS_ON_DEMAND,
                                       history->priced_at_ms);
    meter = price_book_billed_meter(tariff->prices, meter, priced.sku, history->priced_at_ms);
    PriceSpan price =
        price_book_span(tariff->prices, meter, priced.sku, CLASS_ON_DEMAND, history->priced_at_ms);
    int64_t nanos = price.nanos;
    meter = price.schedule.count > 0 ? price.schedule.tiers->meter : meter;
    Wide steps_per_nano = measure_steps_per_unit(MEASURE_AMOUNT) / power_of_ten(PRICE_PLACES);
    Wide product = quantity * MAX(nanos, 0), per = meter->steps_per_priced_unit;
    return CLAMP(product / per, -VALUE_MAX_NANOS, VALUE_MAX_NANOS) * steps_per_nano +
           product % per * steps_per_nano / per;
}

void history_add_allocated(History *history, const Use *use, unsigned counts)
{
    const char *sku = skus_find(history->tariff->skus, &meter_gpu_time, use->model);
    Wide parts = split_scale(use->part, (Wide)use->amount * sku_gpu_parts(sku));
    Wide list_value = history_list_value(history, &meter_gpu_time, use->model, use->amount);
    list_value = split_scale(use->part, MIN(list_value, VALUE_MAX_PER_MS));
    if (counts & COUNTS_AS_LIVE) {
        series_add_rate(&history->live[MEASURE_GPU_HOURS], use->span, parts);
        series_add_rate(&history->live[MEASURE_AMOUNT], use->span, list_value);
    }
    if (!(counts & COUNTS_AS_USE) || range_is_empty(use->span) || parts == 0)
        return;
    series_add_rate(&history->use[MEASURE_GPU_HOURS], use->span, parts);
    series_add_rate(&history->use[MEASURE_AMOUNT], use->span, list_value);
    if (list_value != 0)
        series_add_rate(&history->priced[MEASURE_GPU_HOURS], use->span, parts);
    if (!use->leased_from_ms)
        series_add_rate(&history->unleased, use->span, parts);
    history->first_use_ms = MIN(history->first_use_ms, use->span.from_ms);
}

/* Returns the cost. */
static Wide add_cost(History *history, const Usage *sum, unsigned counts)
{
    Wide cost = history_list_value(history, sum->meter, sum->sku, sum->quantity);
    int64_t at_ms = sum->window.from_ms;
    if (counts & COUNTS_AS_LIVE)
        series_add_sum(&history->live[MEASURE_AMOUNT], at_ms, cost);
    if (counts & COUNTS_AS_USE)
        series_add_sum(&history->use[MEASURE_AMOUNT], at_ms, cost);
    if (counts & COUNTS_AS_USE && cost != 0 && meter_counts_tokens(sum->meter))
        series_add_sum(series_table_get(history->models, sum->sku), at_ms, cost);
    return cost;
}

void history_add_cost(History *history, const Usage *sum, unsigned counts)
{
    add_cost(history, sum, counts);
}

void history_add_sum(History *history, const Usage *sum, unsigned counts)
{
    Wide tokens = meter_counts_tokens(sum->meter) ? sum->quantity : 0;
    Wide cost = add_cost(history, sum, counts);
    int64_t at_ms = sum->window.from_ms;
    if (counts & COUNTS_AS_LIVE)
        series_add_sum(&history->live[MEASURE_TOKENS], at_ms, tokens);
    if (!(counts & COUNTS_AS_USE))
        return;
    series_add_sum(&history->use[MEASURE_TOKENS], at_ms, tokens);
    if (cost != 0)
        series_add_sum(&history->priced[MEASURE_TOKENS], at_ms, tokens);
    history->first_use_ms = MIN(history->first_use_ms, at_ms);
}

void history_finish(History *history, Range range)
{
    for (int measure = 0; measure < MEASURES_OF_USE; measure++) {
        series_finish(&history->use[measure]);
        series_finish(&history->live[measure]);
    }
    for (int measure = 0; measure < MEASURE_AMOUNT; measure++)
        series_finish(&history->priced[measure]);
    series_finish(&history->unleased);
    series_table_finish(history->models);
    interval_set_normalize(history->abuse);
    g_array_append_vals(history->suspected, history->abuse->data, history->abuse->len);
    interval_set_normalize(history->suspected);
    interval_set_normalize(history->misdated);
    interval_set_normalize(history->running);
    for (Range day = {0, range.from_ms}; history->days->len == 0 || day.to_ms < range.to_ms;) {
        day = zone_day(history->calendar->zone, day.to_ms);
        g_array_append_val(history->days, day);
    }
    history->baselines = g_new0(Baseline, (gsize)history->days->len * MEASURES_OF_USE);
    history->expectations =
        g_new0(Expectation,
               history_hour_at(history, history_day(history, history->days->len - 1).to_ms) + 1);
}

guint history_day_at(const History *history, int64_t instant_ms)
{
    int64_t last = history->days->len - 1;
    guint day = (guint)CLAMP((instant_ms - history_day(history, 0).from_ms) / DAY_MS, 0, last);
    while (day > 0 && instant_ms < history_day(history, day).from_ms)
        day--;
    while (day < last && instant_ms >= history_day(history, day).to_ms)
        day++;
    return day;
}

static Wide square_root(Wide square)
{
    Wide root = 0;
    for (int bit = 62; bit >= 0; bit--) {
        Wide trial = root | (Wide)1 << bit;
        root = trial * trial <= square ? trial : root;
    }
    return root;
}

/* The population standard deviation. Large values are scaled down, so that their squares fit. */
static Wide deviation_of(const Wide *values, int count, Wide mean)
{
    Wide scale = mean / (INT64_C(1) << 50) + 1, squares = 0;
    for (int i = 0; i < count; i++)
        squares += (values[i] - mean) / scale * ((values[i] - mean) / scale);
    return square_root(squares / count) * scale;
}

Baseline history_baseline(const History *history, Measure measure, guint day)
{
    Baseline *baseline = &history->baselines[day * MEASURES_OF_USE + measure];
    if (baseline->days > 0)
        return *baseline;
    Wide values[BASELINE_DAYS], total = 0;
    for (guint i = day > BASELINE_DAYS ? day - BASELINE_DAYS : 0; i < day; i++) {
        Range range = history_day(history, i);
        if (range.to_ms <= history->first_use_ms || interval_set_touches(history->abuse, range))
            continue;
        Wide value = series_sum(&history->use[measure], range);
        values[baseline->days++] = value;
        baseline->days_in_use += value > 0;
        total += value;
    }
    if (total > 0) {
        baseline->mean = total / baseline->days;
        baseline->deviation = deviation_of(values, baseline->days, baseline->mean);
    }
    return *baseline;
}

bool history_has_use(const History *history, Range range)
{
    for (int measure = 0; measure < MEASURES_OF_USE; measure++)
        if (series_sum(&history->use[measure], range) > 0)
            return true;
    return false;
}

Wide history_dated_sum(const History *history, const Series *series, Range range)
{
    Wide sum = series_sum(series, range);
    for (guint i = 0; i < history->misdated->len; i++)
        sum -= series_sum(series, range_overlap(g_array_index(history->misdated, Range, i), range));
    return sum;
}

Wide history_live_use(const History *history, Measure measure, Range range)
{
    Wide all = series_sum(&history->use[measure], range);
    Wide live = history->is_all_live ? all : series_sum(&history->live[measure], range);
    return MIN(all, live);
}

Wide history_recent_peak(const History *history, Measure measure, int64_t now_ms, Wide enough)
{
    return series_peak(&history->use[measure],
                       (Range){now_ms - BASELINE_DAYS * DAY_MS, now_ms - PEAK_AGE_MIN_MS}, BURN_MS,
                       history->abuse, enough);
}

/* A sum of events lies at the start of its 5-minute window. The newest window is still filling, and
 * the one before it may have begun before the use did. So the newest is also scaled up by the part
 * of it that has passed, which counts as at least a minute. */
Wide history_present_rate(const History *history, Measure measure, int64_t now_ms)
{
    const Series *series = &history->use[measure];
    Range newest = {floor_to(now_ms - 1, FINE_WINDOW_MS), now_ms};
    Wide rate = series_sum(series, newest) * HOUR_MS / MAX(now_ms - newest.from_ms, MINUTE_MS);
    for (int64_t to_ms = now_ms; to_ms >= now_ms - FINE_WINDOW_MS; to_ms -= FINE_WINDOW_MS)
        rate = MAX(rate, series_sum(series, (Range){to_ms - FINE_WINDOW_MS, to_ms}) *
                             (HOUR_MS / FINE_WINDOW_MS));
    return rate;
}
