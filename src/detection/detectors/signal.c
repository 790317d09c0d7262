#include "detection/detectors/signal.h"

Signal signal_new(const char *kind, const char *tenant, Range span)
{
    Signal signal = {finding_blank(kind, tenant, span),
                     {span.from_ms - DAY_MS, span.to_ms + DAY_MS},
                     .window = span};
    signal.finding.arguments = NULL;
    return signal;
}

void signal_freeze(Signal *signal, const History *history)
{
    Finding *finding = &signal->finding;
    finding->severity = SEVERITY_HIGH;
    const Settings *settings = history->settings;
    bool is_new =
        !signal->rule && !text_equal(finding->kind, FINDING_SURGE) &&
        !settings->freeze_on_any_spike &&
        signal->window.to_ms - history->first_use_ms < settings->freeze_after_days * DAY_MS;
    finding->spared = history->tenant->is_exempt ? SPARED_BY_EXEMPTION
                      : settings->notify_only    ? SPARED_BY_SETTING
                      : is_new                   ? SPARED_AS_NEW
                      : history->is_breaker_open ? SPARED_BY_BREAKER
                                                 : "";
    finding->response = !*finding->spared ? RESPONSE_FREEZE
                        : signal->rule    ? RESPONSE_BLOCK
                                          : RESPONSE_REVIEW;
}

void signal_allow_for_bursts(Signal *signal, const History *history)
{
    Finding *finding = &signal->finding;
    bool can_be_spared =
        signal->rule ? finding->response == RESPONSE_FREEZE : signal->value > signal->baseline.mean;
    for (guint i = 0; can_be_spared && i < history->bursts->len; i++) {
        const Burst *burst = &g_array_index(history->bursts, Burst, i);
        if (!range_touches(burst->span, signal->window))
            continue;
        signal->is_planned = !signal->rule;
        finding->spared = SPARED_BY_BURST;
        finding->severity = signal->rule ? finding->severity : SEVERITY_LOW;
        finding->response = signal->rule ? RESPONSE_BLOCK : RESPONSE_REVIEW;
    }
}

/* The measure tells the console which usage to chart. */
static char *surge_arguments(const Signal *signal, const History *history)
{
    const Finding *surge = &signal->finding;
    Measure measure = signal->tokens > 0 ? MEASURE_TOKENS : MEASURE_GPU_HOURS;
    const Currency *currency = history->currency;
    int64_t hours = (surge->span.to_ms - surge->span.from_ms + HOUR_MS - 1) / HOUR_MS;
    return words_arguments("measure", measure_names[measure], "currency", currency->code, "excess",
                           money_format(currency, surge->amount_at_risk).text, "expected",
                           money_format(currency, surge->expected_amount).text, "limit",
                           money_format(currency, surge->exposure_limit).text, "duration",
                           decimal_format(hours, 1, 0).text);
}

char *signal_arguments(const Signal *signal, const History *history)
{
    if (signal->finding.arguments)
        return g_strdup(signal->finding.arguments);
    if (text_equal(signal->finding.kind, FINDING_SURGE))
        return surge_arguments(signal, history);
    Measure measure = (Measure)signal->finding.measure;
    const Currency *currency = history->currency;
    const Zone *zone = history->calendar->zone;
    const Rule *rule = signal->rule;
    ShortText date = instant_format(signal->window.from_ms, zone);
    date.text[strlen("2026-03-04")] = '\0';
    int64_t days = (signal->window.to_ms - signal->window.from_ms + DAY_MS / 2) / DAY_MS;
    return words_arguments(
        "measure", measure_names[measure], "currency", currency->code, "date", date.text, "days",
        decimal_format(days, 1, 0).text, "value",
        measure_format(measure, signal->value, currency).text, "mean",
        measure_format(measure, signal->baseline.mean, currency).text, "deviation",
        measure_format(measure, signal->baseline.deviation, currency).text, "peak",
        measure_format(measure, signal->peak, currency).text, rule ? "rule" : NULL,
        rule ? rule->name : "", "window", rule ? rule_window_names[rule->window] : "", "comparison",
        rule ? rule_comparison_names[rule->comparison] : "", "threshold",
        decimal_format(rule ? rule->threshold : 0, power_of_ten(SETTING_PLACES), 0).text);
}

Wide signal_floor(const Settings *settings, Measure measure)
{
    return MAX((Wide)settings->finding_floors[measure] * measure_steps_per_unit(measure), 1);
}

bool signal_is_above_multiple(Wide value, Wide base, int64_t factor_millionths)
{
    Wide product;
    return factor_millionths != SETTING_NONE &&
           !__builtin_mul_overflow(base, (Wide)factor_millionths, &product) &&
           value > product / power_of_ten(SETTING_PLACES);
}
