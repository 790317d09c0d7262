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
 * The detector reads the tenant's findings, so that no spending counts twice. After a freeze, a
 * decision or the end of a surge, the count starts again. */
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
    Wide floor, last_hour, accepted_per_ms;
    int64_t from_ms;       /* earlier spending does not count */
    GArray *settled;       /* of SettledKey: nor does that */
    int64_t settled_ms;    /* the latest of all those instants */
    int64_t asked_from_ms; /* the start of a surge that waits for an answer, or NEVER_MS */
} Search;

static void search_clear(Search *search)
{
    g_array_unref(search->settled);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static bool has_set_limit(const Tenant *tenant)
{
    return tenant->exposure_limit || tenant->own_exposure_limit;
}

static Wide expected_per_ms(const Search *search, const Expectation *expectation)
{
    return MAX(expectation->per_ms, search->accepted_per_ms);
}

static Surge surge_from(const Search *search, int64_t start_ms)
{
    const History *history = search->history;
    const Expectation *expectation = expectation_at(history, start_ms);
    int64_t length_ms = search->now_ms - start_ms;
    Wide per_ms = expected_per_ms(search, expectation);
    Surge surge = {{start_ms, search->now_ms}, .expected_per_ms = per_ms, expectation->limit};
    surge.excess = history_live_use(history, MEASURE_AMOUNT, surge.span) - per_ms * length_ms -
                   key_spending_settled(history, search->settled, surge.span);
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
    if (search->asked_from_ms < earliest_ms)
        keep_gravest(&gravest, surge_from(search, MAX(search->asked_from_ms, search->settled_ms)));
    if (!is_asked && gravest.degree != DEGREE_NONE)
        gravest = after_quiet_hour(search, gravest);
    if (gravest.degree == DEGREE_NONE && recent.excess >= search->floor && is_sharp(search)) {
        gravest = recent;
        gravest.degree = DEGREE_ASK;
    }
    return gravest;
}

/* A freeze that the breaker has stopped is still due. */
static bool has_been_frozen(const Finding *finding)
{
    return finding->severity == SEVERITY_HIGH && !text_equal(finding->spared, SPARED_BY_BREAKER);
}

bool surge_is_current(const Finding *finding, int64_t now_ms)
{
    return text_equal(finding->kind, FINDING_SURGE) && finding->state == FINDING_OPEN &&
           now_ms - finding->span.from_ms <= BASELINE_DAYS * DAY_MS &&
           now_ms - finding->span.to_ms <= SURGE_LAPSE_MS;
}

/* Freezing one API key leaves the count of the others as it is. */
static void settle(Search *search, const Finding *finding, int64_t until_ms)
{
    search->settled_ms = MAX(search->settled_ms, until_ms);
    if (*finding->api_key && search->now_ms - until_ms < CALLERS_REACH_MS)
        key_spending_settle(search->settled, (SettledKey){finding->api_key, until_ms});
    else
        search->from_ms = MAX(search->from_ms, until_ms);
}

static Search search_start(const History *history, int64_t now_ms, Wide last_hour)
{
    Acceptance accepted = expectation_accepted(history, now_ms);
    int64_t from_ms = MAX(accepted.settled_ms, floor_to(history->first_use_ms, HOUR_MS));
    Search search = {history,
                     now_ms,
                     expectation_surge_floor(history),
                     last_hour,
                     accepted.per_ms,
                     from_ms,
                     g_array_new(false, false, sizeof(SettledKey)),
                     from_ms,
                     NEVER_MS};
    for (guint i = 0; history->findings && i < history->findings->len; i++) {
        const Finding *finding = &g_array_index(history->findings, Finding, i);
        if (!text_equal(finding->kind, FINDING_SURGE))
            continue;
        if (!surge_is_current(finding, now_ms))
            settle(&search, finding, finding->span.to_ms);
        else if (has_been_frozen(finding))
            settle(&search, finding, finding->escalated_ms);
        else
            search.asked_from_ms = MIN(search.asked_from_ms, finding->span.from_ms);
    }
    return search;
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

/* What the latest spending calls for, apart from any finding that it may join. */
typedef struct {
    Surge surge;
    const char *code;    /* NULL if it calls for nothing */
    const char *api_key; /* or empty */
} Assessment;

static Assessment assess(const Search *search)
{
    const History *history = search->history;
    int64_t now_ms = search->now_ms;
    Surge surge = gravest_surge(search);
    Wide usual_hour = expected_per_ms(search, expectation_at(history, now_ms - 1)) * BURN_MS;
    int64_t model_ms = leak_evidence_costly_model_ms(
        history, (Range){MAX(now_ms - BURN_MS, search->settled_ms), now_ms},
        MAX(search->floor, usual_hour));
    const char *evidence = NULL;
    if (model_ms != NEVER_MS) {
        Surge on_model = surge_from(search, MAX(model_ms, search->from_ms));
        evidence = on_model.excess >= search->floor ? SURGE_ON_NEW_MODEL : NULL;
        surge = evidence ? on_model : surge;
    }
    if (!evidence && surge.degree == DEGREE_NONE)
        return (Assessment){surge};
    KeyExcess key =
        key_spending_largest_excess(history, search->settled, surge.span, surge.expected_per_ms);
    bool is_on_key = share_is_dominant(key.excess, surge.excess);
    if (!evidence && 2 * key.excess >= surge.excess) {
        evidence = leak_evidence_of_key(history, surge.span, key);
        is_on_key |= evidence != NULL;
    }
    if (is_on_key)
        surge.span.from_ms =
            MAX(surge.span.from_ms, key_spending_settled_ms(search->settled, key.api_key));
    const char *code = surge.degree == DEGREE_LIMIT ? SURGE_AT_LIMIT : SURGE_ASKED;
    return (Assessment){surge, evidence ? evidence : code, is_on_key ? key.api_key : ""};
}

static bool has_evidence(const char *code)
{
    return !text_equal(code, SURGE_ASKED) && !text_equal(code, SURGE_AT_LIMIT);
}

/* Spending on another API key is another incident, and so is any that escapes a key's freeze. */
static bool joins(const Assessment *seen, const Finding *current)
{
    return !seen->code || !*current->api_key || text_equal(seen->api_key, current->api_key) ||
           (!*seen->api_key && !has_been_frozen(current));
}

static const Finding *finding_to_join(const Search *search, const Assessment *seen)
{
    const GArray *findings = search->history->findings;
    for (guint i = findings ? findings->len : 0; i-- > 0;) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        if (surge_is_current(finding, search->now_ms) && joins(seen, finding))
            return finding;
    }
    return NULL;
}

/* Whether an open finding's response is due now. Once it has been frozen, that takes the whole
 * limit again, or the first evidence. */
static bool is_due(const Search *search, const Assessment *seen, const Finding *current)
{
    if (!seen->code)
        return false;
    if (has_been_frozen(current))
        return !*current->spared && (seen->surge.degree == DEGREE_LIMIT ||
                                     (has_evidence(seen->code) && !has_evidence(current->code)));
    if (text_equal(current->spared, SPARED_BY_BREAKER))
        return !search->history->is_breaker_open && !text_equal(seen->code, SURGE_ASKED);
    return !text_equal(seen->code, SURGE_ASKED) ||
           (search->now_ms - current->escalated_ms > BURN_MS &&
            search->last_hour > ASKING_AGAIN_FACTOR * current->escalated_level && is_sharp(search));
}

/* The amounts are the API key's own, for as long as those are known. */
static Signal surge_signal(const Search *search, Surge surge, const char *api_key)
{
    const History *history = search->history;
    Signal signal = signal_new(FINDING_SURGE, history->tenant->id, surge.span);
    int64_t length_ms = surge.span.to_ms - surge.span.from_ms;
    KeyExcess own = {api_key, surge.excess, surge.expected_per_ms * length_ms};
    if (*api_key) {
        own = key_spending_excess(history, surge.span, surge.expected_per_ms, api_key);
        if (length_ms > CALLERS_REACH_MS)
            own = (KeyExcess){api_key, surge.excess, own.expected / CALLERS_REACH_MS * length_ms};
    }
    Finding *finding = &signal.finding;
    finding->api_key = api_key;
    finding->amount_at_risk = measure_to_money(MAX(own.excess, 0), history->currency);
    finding->expected_amount = measure_to_money(own.expected, history->currency);
    finding->exposure_limit = measure_to_money(surge.limit, history->currency);
    finding->measure = MEASURE_AMOUNT;
    finding->level = search->last_hour;
    signal.window = (Range){search->now_ms - BURN_MS, search->now_ms};
    signal.tokens = series_sum(&history->use[MEASURE_TOKENS], signal.window);
    return signal;
}

/* A question also says what would rule out a freeze, so that it threatens none in vain. */
static void respond(Signal *signal, const History *history, const char *code)
{
    Finding *finding = &signal->finding;
    bool asks = text_equal(code, SURGE_ASKED);
    signal_freeze(signal, history);
    if (asks && text_equal(finding->spared, SPARED_BY_BREAKER))
        finding->spared = "";
    if (!*finding->spared && is_freezing_off(history, finding->span))
        finding->spared = SPARED_BY_THRESHOLD;
    finding->code = code;
    finding->severity = asks ? SEVERITY_MEDIUM : SEVERITY_HIGH;
    finding->response = asks || *finding->spared ? RESPONSE_ASK : RESPONSE_FREEZE;
    finding->cause = has_evidence(code) ? LIKELY_LEAKED_KEY : LIKELY_UNKNOWN;
}

/* All that a finding has cost, settled or not. */
static Surge whole_surge(const Search *search, const Finding *finding)
{
    Surge surge = surge_from(search, finding->span.from_ms);
    if (*finding->api_key)
        surge.excess += key_spending_settled(search->history, search->settled, surge.span);
    return surge;
}

/* Returns false if the finding has nothing to add. For a day after a freeze it takes in any excess,
 * since a gateway may be slow to refuse the key. */
static bool continue_finding(const Search *search, const Assessment *seen, const Finding *current,
                             Signal *signal)
{
    const History *history = search->history;
    bool is_renewed = is_due(search, seen, current), was_frozen = has_been_frozen(current);
    if (!seen->code && !(was_frozen && search->now_ms - current->escalated_ms <= SURGE_LAPSE_MS))
        return false;
    /* A response is to the spending that calls for it, which may have begun at another time. */
    *signal = is_renewed && !was_frozen
                  ? surge_signal(search, seen->surge, seen->api_key)
                  : surge_signal(search, whole_surge(search, current), current->api_key);
    signal->joins = (guint)(current - &g_array_index(history->findings, Finding, 0)) + 1;
    signal->is_renewed = is_renewed;
    if (is_renewed) {
        respond(signal, history,
                was_frozen && has_evidence(current->code) ? current->code : seen->code);
        return true;
    }
    signal->finding.code = current->code;
    signal->finding.severity = current->severity;
    signal->finding.cause = current->cause;
    return signal->finding.amount_at_risk > current->amount_at_risk;
}

void detect_surge(const History *history, int64_t now_ms, GArray *signals)
{
    Wide last_hour = history_live_use(history, MEASURE_AMOUNT, (Range){now_ms - BURN_MS, now_ms});
    if (!history->settings->detect_surges || last_hour <= 0)
        return;
    g_auto(Search) search = search_start(history, now_ms, last_hour);
    if (search.from_ms >= now_ms)
        return;
    Assessment seen = assess(&search);
    Signal signal;
    const Finding *current = finding_to_join(&search, &seen);
    if (current) {
        if (continue_finding(&search, &seen, current, &signal))
            g_array_append_val(signals, signal);
    } else if (seen.code) {
        signal = surge_signal(&search, seen.surge, seen.api_key);
        respond(&signal, history, seen.code);
        g_array_append_val(signals, signal);
    }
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
