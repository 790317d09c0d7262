/* Detects broken rules. A rule is a fixed threshold, so it needs no baseline.
 *
 * A `freeze` rule always puts the invoice on hold. It freezes the tenant only when live use breaks
 * the rule without counting imported or late data. A broken rule on lost days is reported as a
 * silence, so that the two detectors do not raise two findings for one incident. */
#include "detection/detectors/detectors.h"

static Range month_around(const History *history, int64_t instant_ms)
{
    return calendar_month(history->calendar, calendar_month_at(history->calendar, instant_ms));
}

static Signal rule_signal(const History *history, const Rule *rule, Range window, Wide value)
{
    Signal signal = signal_new(FINDING_RULE, history->tenant->id, window);
    Finding *finding = &signal.finding;
    finding->subject = rule->name;
    finding->code = "finding.rule";
    finding->severity = rule->severity;
    finding->response = rule->response;
    finding->measure = rule->measure;
    finding->level = rule->comparison == RULE_ABOVE
                         ? value
                         : measure_steps((Measure)rule->measure, rule->threshold) - value;
    signal.value = value;
    signal.rule = rule;
    return signal;
}

/* The part of the rule's window that ends with the day. */
static Range window_of(const History *history, const Rule *rule, EvaluatedDay day)
{
    Range window = day.so_far;
    if (rule->window == RULE_WEEK)
        window.from_ms = history_day(history, day.number - MIN(day.number, 6)).from_ms;
    if (rule->window == RULE_MONTH)
        window.from_ms = month_around(history, window.from_ms).from_ms;
    /* Usage that is not billed must not put the first invoice on hold. */
    if (rule->comparison == RULE_ABOVE && window.to_ms > history->tariff->billed_from_ms)
        window = tariff_billed_part(history->tariff, window);
    return window;
}

/* A `below` rule needs a window that has ended, and that began after the tenant's first use. */
static bool can_evaluate(const History *history, const Rule *rule, EvaluatedDay day, Range window)
{
    if (rule->comparison == RULE_ABOVE)
        return day.has_ended || rule->measure != MEASURE_LOST_DAYS;
    return day.has_ended && window.from_ms >= history->first_use_ms &&
           (rule->window != RULE_MONTH ||
            window.to_ms >= month_around(history, window.from_ms).to_ms);
}

static void detect_lost_days(const History *history, const Rule *rule, EvaluatedDay day,
                             Range window, GArray *signals)
{
    int lost = 0;
    for (guint i = history_day_at(history, window.from_ms); i <= day.number; i++)
        lost += silence_day_is_lost(history, i);
    if (!rule_is_broken(rule, lost))
        return;
    Signal signal = rule_signal(history, rule, window, lost);
    signal.finding.kind = FINDING_ZERO;
    signal.finding.subject = "";
    signal.finding.cause = LIKELY_DATA_LOSS;
    signal.reach = window;
    g_array_append_val(signals, signal);
}

/* A month's breaches of a rule are one finding, because they put the same invoice on hold. */
static void detect_excess(const History *history, const Rule *rule, EvaluatedDay day, Range window,
                          GArray *signals)
{
    Measure measure = (Measure)rule->measure;
    Wide value = series_sum(&history->use[measure], window);
    if (!rule_is_broken(rule, value))
        return;
    Signal signal = rule_signal(history, rule, window, value);
    Finding *finding = &signal.finding;
    signal.reach = month_around(history, day.so_far.from_ms);
    finding->span = range_overlap(window, signal.reach);
    /* A week that was over the limit before this month began belongs to last month. */
    if (rule->comparison == RULE_ABOVE &&
        rule_is_broken(rule, value - series_sum(&history->use[measure], finding->span)))
        return;
    if (rule->yields_to_leases && !rule_is_broken(rule, series_sum(&history->unleased, window))) {
        finding->code = "finding.leased_excess";
        finding->cause = LIKELY_REAL_WORK;
        finding->severity = SEVERITY_LOW;
        finding->response = RESPONSE_REVIEW;
    } else if (rule->response == RESPONSE_FREEZE && day.can_freeze &&
               rule_is_broken(rule, history_live_use(history, measure, window))) {
        signal_freeze(&signal, history);
        signal.reach = window;
    } else if (rule->response == RESPONSE_FREEZE) {
        finding->severity = SEVERITY_MEDIUM;
        finding->response = RESPONSE_BLOCK;
    }
    g_array_append_val(signals, signal);
}

void detect_broken_rules(const History *history, EvaluatedDay day, GArray *signals)
{
    for (guint i = 0; i < history->rules->len; i++) {
        const Rule *rule = &g_array_index(history->rules, Rule, i);
        if (!rule->is_on || rule->measure == MEASURE_INVOICE_TOTAL)
            continue;
        Range window = window_of(history, rule, day);
        if (can_evaluate(history, rule, day, window))
            (rule->measure == MEASURE_LOST_DAYS ? detect_lost_days : detect_excess)(
                history, rule, day, window, signals);
    }
}

void detect_broken_invoice_rules(const History *history, Range month, int64_t total,
                                 GArray *signals)
{
    Wide value = measure_of_money(total, history->currency);
    for (guint i = 0; i < history->rules->len; i++) {
        const Rule *rule = &g_array_index(history->rules, Rule, i);
        if (rule->measure != MEASURE_INVOICE_TOTAL || !rule_is_broken(rule, value))
            continue;
        Signal signal = rule_signal(history, rule, month, value);
        signal.finding.kind = FINDING_INVOICE;
        signal.finding.code = "finding.invoice";
        signal.finding.amount_at_risk = ABS(total);
        signal.reach = month;
        g_array_append_val(signals, signal);
    }
}
