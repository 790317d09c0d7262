#include "detection/detectors/expectation.h"

#include "base/interval_set.h"
#include "detection/detectors/detectors.h"
#include "model/currency_scale.h"

#define BASELINE_MS (BASELINE_DAYS * DAY_MS)

enum {
    LIMIT_PERCENT = 80,
    ACCEPTED_FACTOR = 2,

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
    Wide spent = series_sum(spending, range);
    int64_t length_ms = range.to_ms - range.from_ms;
    for (guint i = 0; i < history->abuse->len; i++) {
        Range part = range_overlap(g_array_index(history->abuse, Range, i), range);
        spent -= series_sum(spending, part);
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

/* When the finding was closed, its first hour may still have been filling. The rate of that moment
 * stands in for the hour until the hour has passed. */
static Wide accepted_hour(const History *history, const Finding *finding, int64_t now_ms)
{
    const Series *spending = &history->use[MEASURE_AMOUNT];
    int64_t from_ms = finding->span.from_ms - BURN_MS, closed_ms = finding->closed_ms;
    Wide before =
        series_peak(spending, (Range){from_ms, closed_ms}, BURN_MS, history->abuse, ANY_PEAK);
    Wide then = history_present_rate(history, MEASURE_AMOUNT, closed_ms);
    Wide later =
        history_present_rate(history, MEASURE_AMOUNT, MIN(now_ms, closed_ms + RATE_KNOWN_AFTER_MS));
    then = CLAMP(later, then, RATE_ERROR_FACTOR * then);
    if (now_ms >= closed_ms + BURN_MS)
        then = MIN(then, series_sum(spending, (Range){closed_ms, closed_ms + BURN_MS}));
    return MAX(before, then);
}

/* The surge has ended with the first day that costs less than its busiest hour did. */
static int64_t end_of_surge_ms(const History *history, const Finding *finding, Wide hour,
                               int64_t now_ms)
{
    Range day = {finding->closed_ms, finding->closed_ms + DAY_MS};
    while (day.to_ms <= now_ms && day.to_ms < finding->closed_ms + BASELINE_MS &&
           series_sum(&history->use[MEASURE_AMOUNT], day) >= hour)
        day = (Range){day.to_ms, day.to_ms + DAY_MS};
    return day.to_ms;
}

/* A spike counts only if it is marked as planned, since dismissing those is routine. */
static bool is_accepted(const Finding *finding)
{
    bool is_surge = text_equal(finding->kind, FINDING_SURGE);
    if (finding->state == FINDING_PLANNED && finding->accepted_until_ms)
        return true;
    return finding->closed_ms - finding->span.to_ms <= SURGE_LAPSE_MS &&
           (finding->state == FINDING_DISMISSED
                ? is_surge
                : finding->state == FINDING_PLANNED &&
                      !text_equal(finding->spared, SPARED_BY_BURST) &&
                      (is_surge || text_equal(finding->kind, FINDING_SPIKE)));
}

Acceptance expectation_accepted(const History *history, int64_t now_ms)
{
    Acceptance accepted = {0};
    for (guint i = 0; i < history->bursts->len; i++) {
        Range span = g_array_index(history->bursts, Burst, i).span;
        if (span.from_ms <= now_ms)
            accepted.settled_ms = MAX(accepted.settled_ms, span.to_ms);
    }
    for (guint i = 0; history->findings && i < history->findings->len; i++) {
        const Finding *finding = &g_array_index(history->findings, Finding, i);
        if (!is_accepted(finding) || MAX(finding->accepted_until_ms,
                                         finding->closed_ms + BASELINE_MS) < now_ms - BASELINE_MS)
            continue;
        Wide hour = accepted_hour(history, finding, now_ms);
        int64_t until_ms = finding->accepted_until_ms
                               ? finding->accepted_until_ms
                               : end_of_surge_ms(history, finding, hour, now_ms);
        if (now_ms < until_ms)
            accepted.per_ms = MAX(accepted.per_ms, ACCEPTED_FACTOR * hour / BURN_MS);
        accepted.settled_ms =
            MAX(accepted.settled_ms, now_ms < until_ms ? finding->closed_ms : until_ms);
    }
    return accepted;
}
