/* Detects surges: spending far above what is expected of a tenant, as expectation.h defines that.
 *
 * The excess from some hour on is the live spending since then, less what was expected as of that
 * hour. Every hour of the last week is tried as the start, so one rule finds both a leak of $100 an
 * hour and one of $20 a day, and a leak never raises the expectation that it is measured against.
 *
 * Volume alone cannot tell a leak from a launch, so the response depends on the evidence:
 *
 *     ask      The excess reaches the floor and three days of expected spending, or half the
 *              exposure limit. Or the last hour reaches the floor, is ten times the expected, and
 *              is well above the busiest hour.
 *     freeze   The excess reaches the exposure limit. Or there is other evidence of a leak, which
 *              leak_evidence.h describes.
 *
 * Two weeks of history are needed to know a tenant's weekly rhythm, and a younger tenant is often
 * still growing. Its excess is added up over three days to ask, and over one day to freeze, unless
 * a person has set its limit.
 *
 * The detector reads the tenant's findings, so that no spending counts twice; see allowances.h.
 * Once a freeze is lifted, further spending is a new surge. */
#include "detection/detectors/detectors.h"
#include "detection/detectors/expectation.h"
#include "detection/detectors/leak_evidence.h"
#include "detection/detectors/shares.h"

#define ESTABLISHED_MS (14 * DAY_MS)
#define START_AGE_MAX_MS CALLERS_REACH_MS
#define YOUNG_ASKING_MS (3 * DAY_MS)
#define YOUNG_FREEZING_MS DAY_MS

enum {
    ASKING_DAYS = 3,
    SHARP_MEAN_FACTOR = 10,
    SHARP_PEAK_PERCENT = 150,
    /* An unanswered question is repeated if the hourly rate grows by this factor. */
    ASKING_AGAIN_FACTOR = 4,
};

typedef enum {
    DEGREE_NONE,
    DEGREE_ASK,
    DEGREE_LIMIT,
} Degree;

/* The spending from one start on. */
typedef struct {
    Range span;
    Wide excess, expected_per_ms, limit;
    Degree degree;
} Surge;

typedef struct {
    const History *history;
    int64_t now_ms;
    Wide floor, last_hour;
    const Allowances *allowances;
    int64_t from_ms;       /* no earlier start is tried */
    int64_t asked_from_ms; /* the start of a surge that waits for an answer, or NEVER_MS */
    bool ignores_accepted_tenant, ignores_accepted_keys;
} Search;

static bool has_set_limit(const Tenant *tenant)
{
    return tenant->exposure_limit || tenant->own_exposure_limit;
}

static Wide expected_per_ms(const Search *search, const Expectation *expectation)
{
    return search->ignores_accepted_tenant
               ? expectation->per_ms
               : MAX(expectation->per_ms, allowance_per_ms(search->allowances->tenant));
}

static Surge surge_from(const Search *search, int64_t start_ms)
{
    const History *history = search->history;
    const Expectation *expectation = expectation_at(history, start_ms);
    int64_t length_ms = search->now_ms - start_ms;
    Wide per_ms = expected_per_ms(search, expectation);
    Surge surge = {{start_ms, search->now_ms}, .expected_per_ms = per_ms, expectation->limit};
    surge.excess = history_live_use(history, MEASURE_AMOUNT, surge.span) - per_ms * length_ms -
                   key_spending_settled(history, search->allowances, surge.span);
    if (!search->ignores_accepted_keys)
        surge.excess -= key_spending_accepted(history, search->allowances, surge.span, per_ms);
    bool is_young = expectation->age_ms < ESTABLISHED_MS, is_set = has_set_limit(history->tenant);
    if (search->last_hour <= per_ms * MIN(length_ms, BURN_MS) ||
        (is_young && !is_set && length_ms > YOUNG_ASKING_MS))
        return surge;
    Wide asking = MAX(search->floor, per_ms * ASKING_DAYS * DAY_MS);
    if (surge.excess >= surge.limit && (is_set || !is_young || length_ms <= YOUNG_FREEZING_MS))
        surge.degree = DEGREE_LIMIT;
    else if (surge.excess >= asking || 2 * surge.excess >= surge.limit)
        surge.degree = DEGREE_ASK;
    return surge;
}

/* Of equals, the earlier one stays. */
static void keep_gravest(Surge *gravest, Surge other)
{
    if (other.degree != gravest->degree ? other.degree > gravest->degree
                                        : other.excess > gravest->excess)
        *gravest = other;
}

static bool is_sharp(const Search *search)
{
    const History *history = search->history;
    const Expectation *expectation = expectation_at(history, search->now_ms - 1);
    Wide hour = search->last_hour, peak_max = hour * 100 / SHARP_PEAK_PERCENT;
    return hour >= search->floor &&
           hour > SHARP_MEAN_FACTOR * expected_per_ms(search, expectation) * BURN_MS &&
           history_recent_peak(history, MEASURE_AMOUNT, search->now_ms, peak_max) < peak_max;
}

/* An ordinary busy hour some time before a leak adds to the excess, but is no part of the leak. So
 * a surge starts after the last quiet hour that leaves it its degree and most of its excess. */
static Surge after_quiet_hour(const Search *search, Surge whole)
{
    for (int64_t start_ms = floor_to(search->now_ms - 1, HOUR_MS); start_ms > whole.span.from_ms;
         start_ms -= HOUR_MS) {
        Surge rest = surge_from(search, start_ms);
        if (rest.degree == whole.degree && share_is_dominant(rest.excess, whole.excess) &&
            surge_from(search, start_ms - HOUR_MS).excess <= rest.excess)
            return rest;
    }
    return whole;
}

/* A question has told the tenant from when its spending counts, so no earlier start is tried. */
static Surge gravest_surge(const Search *search)
{
    bool is_asked = search->asked_from_ms != NEVER_MS;
    int64_t now_ms = search->now_ms, earliest_ms = MAX(search->from_ms, now_ms - START_AGE_MAX_MS);
    earliest_ms = MAX(earliest_ms, is_asked ? search->asked_from_ms : 0);
    int64_t start_ms = MAX(floor_to(now_ms - 1, HOUR_MS), earliest_ms);
    Surge gravest = surge_from(search, start_ms), recent = gravest;
    while (start_ms > earliest_ms) {
        start_ms = MAX(start_ms - HOUR_MS, earliest_ms);
        Surge surge = surge_from(search, start_ms);
        keep_gravest(&gravest, surge);
        if (start_ms + HOUR_MS > now_ms - BURN_MS)
            keep_gravest(&recent, surge);
    }
    int64_t oldest_ms = MAX(search->asked_from_ms, search->allowances->latest_ms);
    if (search->asked_from_ms < earliest_ms && oldest_ms < now_ms)
        keep_gravest(&gravest, surge_from(search, oldest_ms));
    if (!is_asked && gravest.degree != DEGREE_NONE)
        gravest = after_quiet_hour(search, gravest);
    if (gravest.degree == DEGREE_NONE && recent.excess >= search->floor && is_sharp(search)) {
        gravest = recent;
        gravest.degree = DEGREE_ASK;
    }
    return gravest;
}

static guint count_findings(const History *history)
{
    return history->findings ? history->findings->len : 0;
}

static const Finding *finding_at(const History *history, guint position)
{
    return &g_array_index(history->findings, Finding, position);
}

static Search search_start(const History *history, int64_t now_ms, Wide last_hour,
                           const Allowances *allowances)
{
    Search search = {history,   now_ms,     expectation_surge_floor(history),
                     last_hour, allowances, allowances->tenant.settled_ms,
                     NEVER_MS};
    for (guint i = 0; i < count_findings(history); i++)
        if (surge_is_pending(finding_at(history, i), now_ms))
            search.asked_from_ms = MIN(search.asked_from_ms, finding_at(history, i)->span.from_ms);
    return search;
}

static bool has_evidence(const char *code)
{
    return code && !text_equal(code, SURGE_ASKED) && !text_equal(code, SURGE_AT_LIMIT);
}

/* A person who accepts a volume accepts no new model with it, and no other key or its networks. */
static Search search_for(const Search *search, const char *code)
{
    Search narrowed = *search;
    narrowed.ignores_accepted_tenant = has_evidence(code);
    narrowed.ignores_accepted_keys = text_equal(code, SURGE_ON_NEW_MODEL);
    return narrowed;
}

/* The released settings that rule out a freeze for a spike also do so for a surge. */
static bool is_freezing_off(const History *history, Range span)
{
    const Settings *settings = history->settings;
    bool is_off = settings->freeze_mean_factor == SETTING_NONE ||
                  settings->freeze_peak_factor == SETTING_NONE;
    for (Measure measure = 0; measure < MEASURE_AMOUNT; measure++)
        is_off |= settings->freeze_floors[measure] == SETTING_NONE &&
                  series_sum(&history->priced[measure], span) > 0;
    return is_off;
}

const char *surge_spared_by(const History *history, Range span)
{
    Signal signal = signal_new(FINDING_SURGE, history->tenant->id, span);
    signal_freeze(&signal, history);
    const char *spared = signal.finding.spared;
    if (*spared && !text_equal(spared, SPARED_BY_BREAKER))
        return spared;
    return is_freezing_off(history, span) ? SPARED_BY_THRESHOLD : "";
}

/* What the latest spending calls for, apart from any finding that it may join. */
typedef struct {
    Surge surge;
    const char *code;    /* NULL if it calls for nothing */
    const char *api_key; /* or empty */
} Assessment;

static Assessment assess_models(const Search *whole)
{
    Search search = search_for(whole, SURGE_ON_NEW_MODEL);
    Wide usual_hour = expectation_at(search.history, search.now_ms - 1)->per_ms * BURN_MS;
    CostlyModel model = leak_evidence_costly_model(search.history, search.allowances, search.now_ms,
                                                   MAX(search.floor, usual_hour));
    if (model.from_ms >= search.now_ms)
        return (Assessment){0};
    Surge surge = surge_from(&search, model.from_ms);
    return (Assessment){surge, surge.excess >= search.floor ? SURGE_ON_NEW_MODEL : NULL,
                        model.api_key};
}

/* The span may begin before the API key's own count does. */
static Assessment assess_gravest(const Search *search)
{
    const History *history = search->history;
    Surge surge = gravest_surge(search);
    if (surge.degree == DEGREE_NONE)
        return (Assessment){0};
    const char *code = surge.degree == DEGREE_LIMIT ? SURGE_AT_LIMIT : SURGE_ASKED;
    KeyExcess key =
        key_spending_largest_excess(history, search->allowances, surge.span, surge.expected_per_ms);
    const char *evidence = 2 * key.excess >= surge.excess
                               ? leak_evidence_of_key(history, search->allowances, surge.span, key)
                               : NULL;
    bool is_on_key = evidence || share_is_dominant(key.excess, surge.excess);
    return (Assessment){surge, evidence ? evidence : code, is_on_key ? key.api_key : ""};
}

/* A question about a key is measured against what was expected when its own count began. */
static Assessment assess_volume(const Search *whole)
{
    for (Search search = *whole;;) {
        Assessment seen = assess_gravest(&search);
        if (!seen.code || !*seen.api_key)
            return seen;
        search.from_ms = allowances_of_key(search.allowances, seen.api_key).settled_ms;
        if (search.from_ms <= seen.surge.span.from_ms)
            return seen;
        seen.surge.span.from_ms = search.from_ms;
        if (!text_equal(seen.code, SURGE_ASKED))
            return seen;
    }
}

static Assessment assess(const Search *search)
{
    if (search->from_ms >= search->now_ms)
        return (Assessment){0};
    Assessment seen = assess_models(search);
    if (!seen.code && search->allowances->tenant.accepted_hour > 0) {
        Search unaccepted = search_for(search, SURGE_ON_NEW_KEY);
        seen = assess_volume(&unaccepted);
    }
    return has_evidence(seen.code) ? seen : assess_volume(search);
}

/* Of the hours that a finding has not yet counted. No hour has more than the whole surge. */
static Wide busiest_hour(const History *history, KeyExcess own, Range uncounted)
{
    const Series *spending =
        *own.api_key ? key_spending_series(history, own.api_key) : &history->use[MEASURE_AMOUNT];
    Wide whole = own.excess + own.expected;
    uncounted.from_ms -= BURN_MS;
    return spending ? MIN(whole, series_peak(spending, uncounted, BURN_MS, history->abuse, whole))
                    : 0;
}

/* The amounts are the API key's own, for as long as those are known. `search` fits the code. */
static Signal surge_signal(const Search *search, Surge surge, const char *api_key,
                           int64_t counted_ms)
{
    const History *history = search->history;
    Signal signal = signal_new(FINDING_SURGE, history->tenant->id, surge.span);
    int64_t length_ms = surge.span.to_ms - surge.span.from_ms;
    KeyExcess own = {api_key, surge.excess, surge.expected_per_ms * length_ms};
    if (*api_key) {
        Allowance allowance = search->ignores_accepted_keys
                                  ? (Allowance){api_key}
                                  : allowances_of_key(search->allowances, api_key);
        own = key_spending_excess(history, allowance, surge.span, surge.expected_per_ms);
        if (length_ms > CALLERS_REACH_MS)
            own = (KeyExcess){api_key, surge.excess, own.expected / CALLERS_REACH_MS * length_ms};
    } else if (!search->ignores_accepted_keys) {
        own.expected +=
            key_spending_accepted(history, search->allowances, surge.span, surge.expected_per_ms);
    }
    Finding *finding = &signal.finding;
    finding->api_key = api_key;
    finding->amount_at_risk = measure_to_money(MAX(own.excess, 0), history->currency);
    finding->expected_amount = measure_to_money(own.expected, history->currency);
    finding->exposure_limit = measure_to_money(surge.limit, history->currency);
    finding->counted_ms = search->now_ms;
    finding->measure = MEASURE_AMOUNT;
    finding->level = search->last_hour;
    signal.peak = busiest_hour(history, own, (Range){counted_ms, search->now_ms});
    signal.window = (Range){search->now_ms - BURN_MS, search->now_ms};
    signal.tokens = series_sum(&history->use[MEASURE_TOKENS], signal.window);
    return signal;
}

/* A question also says what would rule out a freeze, so that it threatens none in vain. */
static void respond(Signal *signal, const History *history, const char *code)
{
    Finding *finding = &signal->finding;
    bool asks = text_equal(code, SURGE_ASKED);
    finding->spared = surge_spared_by(history, finding->span);
    if (!asks && !*finding->spared && history->is_breaker_open)
        finding->spared = SPARED_BY_BREAKER;
    finding->code = code;
    finding->severity = asks ? SEVERITY_MEDIUM : SEVERITY_HIGH;
    finding->response = asks || *finding->spared ? RESPONSE_ASK : RESPONSE_FREEZE;
    finding->cause = has_evidence(code) ? LIKELY_LEAKED_KEY : LIKELY_UNKNOWN;
}

static Signal response_to(const Search *whole, const Assessment *seen)
{
    Search search = search_for(whole, seen->code);
    Signal signal = surge_signal(&search, seen->surge, seen->api_key, seen->surge.span.from_ms);
    respond(&signal, search.history, seen->code);
    return signal;
}

/* Gives all that a finding has cost, settled or not. Returns whether that has grown. */
static bool count_again(const Search *whole, guint position, Signal *signal)
{
    const Finding *finding = finding_at(whole->history, position);
    Search search = search_for(whole, finding->code);
    Surge surge = surge_from(&search, finding->span.from_ms);
    if (*finding->api_key)
        surge.excess += key_spending_settled(search.history, search.allowances, surge.span);
    *signal = surge_signal(&search, surge, finding->api_key, finding->counted_ms);
    signal->joins = position + 1;
    signal->finding.code = finding->code;
    signal->finding.severity = finding->severity;
    signal->finding.cause = finding->cause;
    return signal->finding.amount_at_risk > finding->amount_at_risk;
}

/* A surge that was frozen for its volume may show other evidence later. Returns its code, or NULL.
 */
static const char *late_evidence(const Search *whole, const Finding *finding)
{
    if (has_evidence(finding->code) || *finding->spared)
        return NULL;
    g_auto(Allowances) others = allowances_new(whole->history, whole->now_ms, finding);
    Search search = *whole;
    search.allowances = &others;
    search.from_ms = others.tenant.settled_ms;
    Assessment seen = assess(&search);
    return has_evidence(seen.code) &&
                   (!*finding->api_key || text_equal(seen.api_key, finding->api_key))
               ? seen.code
               : NULL;
}

static void follow_contained(const Search *search, GArray *signals)
{
    const History *history = search->history;
    for (guint i = 0; i < count_findings(history); i++) {
        Signal signal;
        if (!surge_is_contained(history, finding_at(history, i), search->now_ms) ||
            !count_again(search, i, &signal))
            continue;
        const char *evidence = late_evidence(search, finding_at(history, i));
        signal.is_renewed = evidence != NULL;
        if (evidence)
            respond(&signal, history, evidence);
        g_array_append_val(signals, signal);
    }
}

static bool is_joined(const GArray *signals, guint position)
{
    for (guint i = 0; i < signals->len; i++)
        if (g_array_index(signals, Signal, i).joins == position + 1)
            return true;
    return false;
}

/* As a signal's `joins`. Spending on another API key is another incident. */
static guint pending_to_join(const Search *search, const Assessment *seen, const GArray *signals)
{
    for (guint i = count_findings(search->history); i-- > 0;) {
        const Finding *finding = finding_at(search->history, i);
        if (surge_is_pending(finding, search->now_ms) && !is_joined(signals, i) &&
            (!*finding->api_key || !*seen->api_key || text_equal(seen->api_key, finding->api_key)))
            return i + 1;
    }
    return 0;
}

static bool is_due(const Search *search, const Assessment *seen, const Finding *pending)
{
    if (text_equal(pending->spared, SPARED_BY_BREAKER))
        return !search->history->is_breaker_open && !text_equal(seen->code, SURGE_ASKED);
    return !text_equal(seen->code, SURGE_ASKED) ||
           (search->now_ms - pending->escalated_ms > BURN_MS &&
            search->last_hour > ASKING_AGAIN_FACTOR * pending->escalated_level && is_sharp(search));
}

/* For a day after a freeze that is unresolved, the tenant knows, and only the limit is news. */
static bool is_too_soon_to_ask(const Search *search, const Assessment *seen)
{
    if (!text_equal(seen->code, SURGE_ASKED))
        return false;
    for (guint i = 0; i < count_findings(search->history); i++) {
        const Finding *finding = finding_at(search->history, i);
        if (surge_is_current(finding, search->now_ms) && finding->response == RESPONSE_FREEZE &&
            text_equal(finding->api_key, seen->api_key))
            return true;
    }
    return false;
}

/* Returns the API key that is to be frozen, or NULL. */
static const char *answer_spending(const Search *search, GArray *signals)
{
    Assessment seen = assess(search);
    if (!seen.code)
        return NULL;
    Signal signal;
    guint joins = pending_to_join(search, &seen, signals);
    if (!joins && is_too_soon_to_ask(search, &seen))
        return NULL;
    if (joins && !is_due(search, &seen, finding_at(search->history, joins - 1))) {
        if (count_again(search, joins - 1, &signal))
            g_array_append_val(signals, signal);
        return NULL;
    }
    /* A response is to the spending that calls for it, which may have begun at another time. */
    signal = response_to(search, &seen);
    signal.joins = joins;
    signal.is_renewed = joins != 0;
    g_array_append_val(signals, signal);
    return signal.finding.response == RESPONSE_FREEZE && *seen.api_key ? seen.api_key : NULL;
}

/* The keys that stay unfrozen may still be beyond the limit, so it goes on until none is frozen. */
void detect_surge(const History *history, int64_t now_ms, GArray *signals)
{
    Wide last_hour = history_live_use(history, MEASURE_AMOUNT, (Range){now_ms - BURN_MS, now_ms});
    if (!history->settings->detect_surges || last_hour <= 0)
        return;
    g_auto(Allowances) allowances = allowances_new(history, now_ms, NULL);
    Search search = search_start(history, now_ms, last_hour, &allowances);
    follow_contained(&search, signals);
    for (const char *frozen; (frozen = answer_spending(&search, signals));)
        allowances_settle(&allowances, frozen, now_ms);
}

bool detect_surge_is_possible(const History *history, int64_t now_ms)
{
    Wide last_hour = series_sum(&history->use[MEASURE_AMOUNT], (Range){now_ms - BURN_MS, now_ms});
    if (!history->settings->detect_surges || last_hour <= 0)
        return false;
    const Expectation *expectation = expectation_at(history, now_ms - 1);
    return 2 * last_hour >= expectation->limit ||
           (last_hour >= expectation_surge_floor(history) &&
            last_hour > SHARP_MEAN_FACTOR * expectation->per_ms * BURN_MS);
}

int64_t surges_reach_ms(const History *history, int64_t now_ms)
{
    int64_t reach_ms = START_AGE_MAX_MS;
    for (guint i = 0; history->findings && i < history->findings->len; i++) {
        const Finding *finding = &g_array_index(history->findings, Finding, i);
        if (surge_is_current(finding, now_ms))
            reach_ms = MAX(reach_ms, now_ms - finding->span.from_ms);
    }
    return reach_ms;
}
