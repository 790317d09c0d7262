#include "detection/detectors/allowances.h"

#include "detection/detectors/detectors.h"
#include "detection/detectors/expectation.h"

enum {
    ACCEPTED_FACTOR = 2,
    FILLING_FACTOR_MAX = 2,
};

static bool is_surge(const Finding *finding)
{
    return text_equal(finding->kind, FINDING_SURGE);
}

bool surge_is_current(const Finding *finding, int64_t now_ms)
{
    return is_surge(finding) && finding->state == FINDING_OPEN &&
           now_ms - finding->span.from_ms <= BASELINE_MS &&
           now_ms - finding->span.to_ms <= SURGE_LAPSE_MS;
}

/* A freeze that the breaker has stopped is still due. */
bool surge_is_pending(const Finding *finding, int64_t now_ms)
{
    return surge_is_current(finding, now_ms) &&
           (finding->severity < SEVERITY_HIGH || text_equal(finding->spared, SPARED_BY_BREAKER));
}

static bool is_frozen(const History *history, const Finding *finding)
{
    return history->frozen && g_hash_table_contains(history->frozen, finding->api_key);
}

static bool has_successor(const History *history, const Finding *finding)
{
    const Finding *end = &g_array_index(history->findings, Finding, history->findings->len);
    for (const Finding *later = finding + 1; later < end; later++)
        if (is_surge(later) && text_equal(later->api_key, finding->api_key))
            return true;
    return false;
}

bool surge_is_contained(const History *history, const Finding *finding, int64_t now_ms)
{
    if (!surge_is_current(finding, now_ms) || surge_is_pending(finding, now_ms) ||
        has_successor(history, finding))
        return false;
    if (*finding->spared)
        return *surge_spared_by(history, finding->span);
    return is_frozen(history, finding);
}

static Allowance *find(const Allowances *allowances, const char *api_key)
{
    for (guint i = 0; i < allowances->keys->len; i++)
        if (text_equal(g_array_index(allowances->keys, Allowance, i).api_key, api_key))
            return &g_array_index(allowances->keys, Allowance, i);
    return NULL;
}

static Allowance *find_or_add(Allowances *allowances, const char *api_key)
{
    if (!*api_key)
        return &allowances->tenant;
    if (!find(allowances, api_key))
        g_array_append_vals(allowances->keys, &(Allowance){api_key}, 1);
    return find(allowances, api_key);
}

void allowances_settle(Allowances *allowances, const char *api_key, int64_t until_ms)
{
    Allowance *allowance = find_or_add(allowances, api_key);
    allowance->settled_ms = MAX(allowance->settled_ms, until_ms);
    allowances->latest_ms = MAX(allowances->latest_ms, until_ms);
}

Allowance allowances_of_key(const Allowances *allowances, const char *api_key)
{
    const Allowance *found = find(allowances, api_key), *tenant = &allowances->tenant;
    Allowance own = found ? *found : (Allowance){api_key};
    own.settled_ms = MAX(own.settled_ms, tenant->settled_ms);
    own.passed_ms = MAX(own.passed_ms, tenant->passed_ms);
    return own;
}

Wide allowance_per_ms(Allowance allowance)
{
    return ACCEPTED_FACTOR * allowance.accepted_hour / BURN_MS;
}

/* A spike keeps no such figure, but no hour that it has shown cost more than its amount. */
static Wide busiest_hour(const History *history, const Finding *finding)
{
    if (is_surge(finding))
        return finding->level;
    int64_t from_ms = MAX(finding->span.from_ms, history_day(history, 0).from_ms);
    Wide shown = measure_of_money(MAX(finding->amount_at_risk, 0), history->currency) +
                 expectation_at(history, from_ms)->per_ms * BURN_MS;
    return MIN(shown, series_peak(&history->use[MEASURE_AMOUNT],
                                  (Range){from_ms - BURN_MS, finding->closed_ms}, BURN_MS,
                                  history->abuse, shown));
}

static Wide hour_that_tenant_accepts(const Finding *finding, Wide shown)
{
    return shown * BURN_MS /
           CLAMP(finding->counted_ms - finding->raised_ms, BURN_MS / FILLING_FACTOR_MAX, BURN_MS);
}

/* The rate at the decision stands in for the hour until that has passed. What was shown took at
 * least a minute to spend, which bounds how far later spending can raise the rate. */
static Wide hour_that_operator_accepts(const History *history, const Finding *finding, Wide shown,
                                       int64_t now_ms)
{
    int64_t closed_ms = finding->closed_ms;
    Wide then = history_present_rate(history, MEASURE_AMOUNT, closed_ms);
    Wide later =
        history_present_rate(history, MEASURE_AMOUNT, MIN(now_ms, closed_ms + RATE_KNOWN_AFTER_MS));
    then = CLAMP(later, then, RATE_ERROR_FACTOR * then);
    if (now_ms >= closed_ms + BURN_MS)
        then = MIN(then, series_sum(&history->use[MEASURE_AMOUNT],
                                    (Range){closed_ms, closed_ms + BURN_MS}));
    return CLAMP(then, shown, shown * (BURN_MS / MINUTE_MS));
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
    if (finding->state == FINDING_PLANNED && finding->accepted_until_ms)
        return true;
    return finding->closed_ms - finding->span.to_ms <= SURGE_LAPSE_MS &&
           (finding->state == FINDING_DISMISSED
                ? is_surge(finding)
                : finding->state == FINDING_PLANNED &&
                      !text_equal(finding->spared, SPARED_BY_BURST) &&
                      (is_surge(finding) || text_equal(finding->kind, FINDING_SPIKE)));
}

/* Spending is no longer known by API key after a while, so that is settled for the whole tenant. */
static void settle(Allowances *allowances, const Finding *finding, int64_t until_ms, int64_t now_ms)
{
    allowances_settle(allowances, now_ms - until_ms < CALLERS_REACH_MS ? finding->api_key : "",
                      until_ms);
}

/* It lasts to the end of a fine window, so that none is settled while it is still filling. */
static void add_accepted(Allowances *allowances, const History *history, const Finding *finding,
                         int64_t now_ms)
{
    int64_t until_ms = finding->accepted_until_ms;
    if (MAX(until_ms, finding->closed_ms + BASELINE_MS) < now_ms - BASELINE_MS)
        return;
    Wide shown = busiest_hour(history, finding);
    Wide hour = until_ms ? hour_that_tenant_accepts(finding, shown)
                         : hour_that_operator_accepts(history, finding, shown, now_ms);
    until_ms = until_ms ? until_ms : end_of_surge_ms(history, finding, hour, now_ms);
    until_ms = floor_to(until_ms + FINE_WINDOW_MS - 1, FINE_WINDOW_MS);
    if (now_ms >= until_ms) {
        settle(allowances, finding, until_ms, now_ms);
        return;
    }
    Allowance *allowance = find_or_add(allowances, finding->api_key);
    allowance->accepted_hour = MAX(allowance->accepted_hour, hour);
    allowance->accepted_burst = MAX(allowance->accepted_burst, ACCEPTED_FACTOR * shown);
    if (!is_surge(finding))
        allowances_settle(allowances, "", history_filling_time(finding->closed_ms).from_ms);
}

static void add_surge(Allowances *allowances, const History *history, const Finding *finding,
                      int64_t now_ms)
{
    if (surge_is_pending(finding, now_ms))
        return;
    bool is_contained = surge_is_contained(history, finding, now_ms);
    settle(allowances, finding, is_contained ? now_ms : finding->counted_ms, now_ms);
    bool is_lifted = finding->state == FINDING_OPEN && finding->response == RESPONSE_FREEZE &&
                     !is_frozen(history, finding);
    if ((is_lifted || is_accepted(finding)) && now_ms - finding->counted_ms < CALLERS_KEPT_MS) {
        Allowance *allowance = find_or_add(allowances, finding->api_key);
        allowance->passed_ms = MAX(allowance->passed_ms, finding->counted_ms);
    }
}

Allowances allowances_new(const History *history, int64_t now_ms, const Finding *left_out)
{
    Allowances allowances = {{""}, g_array_new(false, false, sizeof(Allowance))};
    allowances_settle(&allowances, "", floor_to(history->first_use_ms, HOUR_MS));
    for (guint i = 0; i < history->bursts->len; i++) {
        Range span = g_array_index(history->bursts, Burst, i).span;
        if (span.from_ms <= now_ms)
            allowances_settle(&allowances, "", span.to_ms);
    }
    for (guint i = 0; history->findings && i < history->findings->len; i++) {
        const Finding *finding = &g_array_index(history->findings, Finding, i);
        if (is_surge(finding) && finding != left_out)
            add_surge(&allowances, history, finding, now_ms);
        if (is_accepted(finding))
            add_accepted(&allowances, history, finding, now_ms);
    }
    return allowances;
}

void allowances_clear(Allowances *allowances)
{
    g_array_unref(allowances->keys);
}
