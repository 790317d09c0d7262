/* Detects spikes: use that is more than `spike_factor` (10) times the tenant's daily mean.
 *
 * detect_spike() compares a day's use so far with the mean. That can take most of a day to show, so
 * detect_burn() also compares the burn rate: the last hour's use, times 24. Many honest tenants
 * have a busy hour now and then, so a burn is reported only if that hour is also the busiest of the
 * last 30 days, or if the last 24 hours are a spike too.
 *
 * A spike is low, and only asks for a review. A burn freezes the tenant if it is still going on and
 * its live use passes three more tests: the rate is above `freeze_mean_factor` (15) times the mean,
 * the hour is above `freeze_peak_factor` (1.5) times the busiest hour, and it reaches the measure's
 * freeze floor (48 GPU-hours). `freeze_on_any_spike` drops these three tests.
 *
 * For example, a tenant always runs 1 GPU, so its mean is 24 GPU-hours and its busiest hour is 1.
 * It starts 64 more. After 10 minutes the last hour has 11.7 GPU-hours, or 280 a day, which is a
 * spike. After 45 minutes it has 49, which passes the floor, and the tenant is frozen. */
#include "detection/detectors/detectors.h"

/* A burn is over after this long without use. It is long enough to contain a whole fine window. */
#define BURN_PAUSE_MAX_MS (10 * MINUTE_MS)

enum {
    DAY_HOURS = 24,
};

static Wide last_hour(const Series *series, int64_t now_ms)
{
    return series_sum(series, (Range){now_ms - BURN_MS, now_ms});
}

static bool is_continuing(const Series *series, int64_t now_ms)
{
    return series_sum(series, (Range){now_ms - BURN_PAUSE_MAX_MS, now_ms}) > 0;
}

static bool is_in_use(const History *history, Measure measure, int64_t now_ms)
{
    return is_continuing(&history->use[measure], now_ms) &&
           last_hour(&history->use[measure], now_ms) >= signal_floor(history->settings, measure);
}

bool detect_burn_is_possible(const History *history, int64_t now_ms)
{
    for (Measure measure = 0; measure < MEASURES_OF_USE; measure++)
        if (is_in_use(history, measure, now_ms))
            return true;
    return false;
}

static bool is_spike(const History *history, Wide daily, Baseline baseline)
{
    return baseline.days >= BASELINE_DAYS_MIN &&
           signal_is_above_multiple(daily, baseline.mean, history->settings->spike_factor);
}

static Signal spike_signal(const History *history, Measure measure, Range window, Baseline baseline)
{
    Signal signal = signal_new(FINDING_SPIKE, history->tenant->id, window);
    signal.finding.subject = SUBJECT_HIGH_USE;
    signal.finding.cause = LIKELY_REAL_WORK;
    signal.finding.measure = measure;
    signal.finding.level = signal.value = series_sum(&history->use[measure], window);
    signal.baseline = baseline;
    return signal;
}

/* Where surges are detected, they take the place of a freeze for volume that has a price. */
static Wide freezing_use(const History *history, Measure measure, Range range)
{
    Wide live = history_live_use(history, measure, range);
    const Settings *settings = history->settings;
    if (!settings->detect_surges || settings->freeze_on_any_spike || measure == MEASURE_AMOUNT)
        return live;
    return MIN(live, series_sum(&history->use[measure], range) -
                         series_sum(&history->priced[measure], range));
}

/* Only live use counts, so that an import or late data never freezes a tenant. */
static bool calls_for_freeze(const History *history, const Signal *signal, int64_t now_ms)
{
    const Settings *settings = history->settings;
    Measure measure = (Measure)signal->finding.measure;
    Wide burn = freezing_use(history, measure, signal->window);
    if (history_live_use(history, measure, (Range){now_ms - BURN_PAUSE_MAX_MS, now_ms}) <= 0 ||
        !is_spike(history, DAY_HOURS * burn, signal->baseline))
        return false;
    return settings->freeze_on_any_spike ||
           (burn > signal->peak && settings->freeze_floors[measure] != SETTING_NONE &&
            burn >= measure_steps(measure, settings->freeze_floors[measure]) &&
            signal_is_above_multiple(DAY_HOURS * burn, signal->baseline.mean,
                                     settings->freeze_mean_factor) &&
            signal_is_above_multiple(burn, signal->peak, settings->freeze_peak_factor));
}

static bool find_burn(const History *history, Measure measure, int64_t now_ms, Signal *signal)
{
    if (!is_in_use(history, measure, now_ms))
        return false;
    Baseline baseline = history_baseline(history, measure, history_day_at(history, now_ms));
    *signal = spike_signal(history, measure, (Range){now_ms - BURN_MS, now_ms}, baseline);
    if (!is_spike(history, DAY_HOURS * signal->value, baseline))
        return false;
    signal->is_burn = true;
    signal->peak = history_recent_peak(history, measure, now_ms, signal->value);
    bool is_record = signal->value > signal->peak;
    signal->finding.code = is_record ? "finding.burn" : "finding.long_burn";
    Wide last_day = series_sum(&history->use[measure], (Range){now_ms - DAY_MS, now_ms});
    if (!is_record && !is_spike(history, last_day, baseline))
        return false;
    signal->finding.level = MAX(signal->value, history_present_rate(history, measure, now_ms));
    if (calls_for_freeze(history, signal, now_ms))
        signal_freeze(signal, history);
    return true;
}

void detect_burn(const History *history, int64_t now_ms, GArray *signals)
{
    Signal gravest = {0};
    for (Measure measure = 0; measure < MEASURES_OF_USE; measure++) {
        Signal signal;
        if (find_burn(history, measure, now_ms, &signal) &&
            (!gravest.is_burn || signal.finding.severity > gravest.finding.severity))
            gravest = signal;
    }
    if (gravest.is_burn)
        g_array_append_val(signals, gravest);
}

void detect_spike(const History *history, EvaluatedDay day, GArray *signals)
{
    for (Measure measure = 0; measure < MEASURES_OF_USE; measure++) {
        Baseline baseline = history_baseline(history, measure, day.number);
        Signal signal = spike_signal(history, measure, day.so_far, baseline);
        if (signal.value - baseline.mean < signal_floor(history->settings, measure) ||
            !is_spike(history, signal.value, baseline))
            continue;
        signal.finding.code = "finding.spike";
        if (day.can_freeze && history->settings->freeze_on_any_spike &&
            is_spike(history, history_live_use(history, measure, day.so_far), baseline))
            signal_freeze(&signal, history);
        g_array_append_val(signals, signal);
        return;
    }
}
