#include "detection/detectors/expectation.h"

#include "model/currency_scale.h"

enum {
    LIMIT_PERCENT = 80,

    /* The default floors. Single users spend the first on a busy day, and rarely the second. */
    SURGE_FLOOR_DOLLARS = 25,
    EXPOSURE_FLOOR_DOLLARS = 450,
};

/* A setting is in the store's currency, which need not be the tenant's. */
static Wide floor_of(const History *history, int64_t setting, int64_t dollars)
{
    int64_t dollar = currency_millionths_per_dollar(history->currency);
    Wide millionths = setting == SETTING_AUTO
                          ? dollars * dollar
                          : (Wide)setting * dollar /
                                currency_millionths_per_dollar(&history->settings->store_currency);
    return measure_steps(MEASURE_AMOUNT, (int64_t)MIN(millionths, INT64_MAX));
}

Wide expectation_surge_floor(const History *history)
{
    return MAX(floor_of(history, history->settings->surge_floor_amount, SURGE_FLOOR_DOLLARS), 1);
}

static Wide mean_per_ms(const History *history, Range range)
{
    const Series *spending = &history->use[MEASURE_AMOUNT];
    Wide spent = history_dated_sum(history, spending, range);
    int64_t length_ms = range.to_ms - range.from_ms;
    for (guint i = 0; i < history->suspected->len; i++) {
        Range part = range_overlap(g_array_index(history->suspected, Range, i), range);
        spent -= history_dated_sum(history, spending, part);
        length_ms -= MAX(part.to_ms - part.from_ms, 0);
    }
    return MAX(spent, 0) / MAX(length_ms, DAY_MS);
}

const Expectation *expectation_at(const History *history, int64_t instant_ms)
{
    Expectation *expectation = &history->expectations[history_hour_at(history, instant_ms)];
    if (expectation->is_known)
        return expectation;
    int64_t hour_ms = floor_to(instant_ms, HOUR_MS);
    int64_t age_ms = hour_ms - floor_to(MIN(history->first_use_ms, hour_ms), HOUR_MS);
    int64_t from_ms = MAX(hour_ms - MIN(age_ms, BASELINE_MS), history_day(history, 0).from_ms);
    Wide per_ms = mean_per_ms(history, (Range){from_ms, hour_ms});
    Wide floor =
        floor_of(history, history->settings->exposure_floor_amount, EXPOSURE_FLOOR_DOLLARS);
    Wide earned = per_ms * CLAMP(age_ms, DAY_MS, BASELINE_MS) * LIMIT_PERCENT / 100;
    const Currency *currency = history->currency;
    int64_t by_history = MAX(measure_to_money(MAX(floor, earned), currency), 1);
    *expectation = (Expectation){
        true, age_ms, per_ms, measure_of_money(by_history, currency),
        measure_of_money(tenant_exposure_limit(history->tenant, by_history), currency)};
    return expectation;
}
