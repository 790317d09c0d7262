#include "detection/detectors/leak_evidence.h"

#include "detection/detectors/expectation.h"
#include "detection/detectors/shares.h"
#include "model/finding.h"

#define TRIAL_MS DAY_MS
#define UNUSED_MS (BASELINE_DAYS * DAY_MS)
#define HISTORY_MIN_MS (BASELINE_DAYS_MIN * DAY_MS)

enum {
    /* A provider's tiers of models are further apart than this, and its versions are closer. */
    COSTLY_FACTOR = 3,
    NETWORKS_MAX = 50, /* looking one up is slow */
};

/* Something that was not used in this time is new at the instant. */
static Range time_before(int64_t instant_ms)
{
    return (Range){instant_ms - TRIAL_MS - UNUSED_MS, instant_ms - TRIAL_MS};
}

/* Less than this may have been a thief's trial, which nobody noticed. */
static bool is_noticeable(const History *history, Wide spent)
{
    return 2 * spent >= expectation_surge_floor(history);
}

static bool has_passed(const History *history, const Series *spending, Allowance allowance)
{
    return spending &&
           is_noticeable(history, series_sum(spending, (Range){0, allowance.passed_ms}));
}

static Wide spent_from_new_networks(const History *history, Range span, Allowance allowance)
{
    const char *api_key = allowance.api_key;
    g_auto(Shares) spent = shares_new(), passed = shares_new();
    if (allowance.passed_ms)
        history->callers.add_networks(history, api_key, (Range){0, allowance.passed_ms}, &passed);
    history->callers.add_networks(history, api_key, key_spending_known_part(span), &spent);
    g_autoptr(GList) networks = shares_largest_first(&spent);
    Wide total = 0;
    int count = 0;
    for (const GList *item = networks; item && count++ < NETWORKS_MAX; item = item->next) {
        const Share *network = item->data;
        if (!is_noticeable(history, shares_of(&passed, network->name)) &&
            !history->callers.was_used(history, api_key, network->name, time_before(span.from_ms)))
            total += network->weight;
    }
    return total;
}

/* An upgraded store may have tokens of which it does not know the API keys. */
static bool knows_usual_keys(const History *history, Range span)
{
    Range before = time_before(span.from_ms), early = {0, span.to_ms - HISTORY_MIN_MS};
    early.to_ms = MIN(early.to_ms, before.to_ms);
    return history->first_use_ms < early.to_ms &&
           (series_sum(&history->use[MEASURE_TOKENS], before) == 0 ||
            history->callers.was_used(history, NULL, NULL, early));
}

const char *leak_evidence_of_key(const History *history, const Allowances *allowances, Range span,
                                 KeyExcess key)
{
    const Callers *callers = &history->callers;
    Range before = time_before(span.from_ms);
    if (!*key.api_key || !knows_usual_keys(history, span))
        return NULL;
    Allowance allowance = allowances_of_key(allowances, key.api_key);
    if (!callers->was_used(history, key.api_key, NULL, before) &&
        !has_passed(history, key_spending_series(history, key.api_key), allowance))
        return SURGE_ON_NEW_KEY;
    return callers->was_used(history, key.api_key, "", before) &&
                   2 * spent_from_new_networks(history, span, allowance) >= key.excess
               ? SURGE_FROM_NEW_NETWORK
               : NULL;
}

static Wide price_of(const History *history, const char *model)
{
    return history_list_value(history, &token_meters[TOKENS_INPUT], model, 1000000) +
           history_list_value(history, &token_meters[TOKENS_OUTPUT], model, 1000000);
}

/* The model on which most was spent in a range, other than `model`; or NULL. */
static const char *main_model(const History *history, const char *model, Range range)
{
    const char *usual = NULL;
    Wide most = 0;
    GHashTableIter next;
    g_hash_table_iter_init(&next, history->models);
    for (gpointer name, series; g_hash_table_iter_next(&next, &name, &series);) {
        Wide spent = history_dated_sum(history, series, range);
        if (spent > most && !text_equal(name, model)) {
            most = spent;
            usual = name;
        }
    }
    return usual;
}

/* A model that is itself new is the usual one only if there is no other. */
static bool is_costly(const History *history, const char *model, int64_t first_ms)
{
    const char *usual = main_model(history, model, time_before(first_ms));
    usual = usual ? usual : main_model(history, model, (Range){first_ms - TRIAL_MS, first_ms + 1});
    return usual && price_of(history, model) >= COSTLY_FACTOR * price_of(history, usual);
}

/* Leaves out what is settled or has passed for single keys. */
static CostlyModel find_user(const History *history, const Allowances *allowances,
                             const char *model, Range recent, Wide least)
{
    const Series *series = g_hash_table_lookup(history->models, model);
    Wide total = series_sum(series, recent), most = 0;
    Allowance user = allowances->tenant;
    GHashTable *keys =
        history->callers.spending_by_key ? history->callers.spending_by_key(history, model) : NULL;
    g_autoptr(GList) names = keys ? g_hash_table_get_keys(keys) : NULL;
    for (const GList *name = names; name; name = name->next) {
        const Series *own = g_hash_table_lookup(keys, name->data);
        Allowance key = allowances_of_key(allowances, name->data);
        Range unsettled = {MAX(recent.from_ms, key.settled_ms), recent.to_ms};
        Wide spent = has_passed(history, own, key) ? 0 : series_sum(own, unsettled);
        total -= series_sum(own, recent) - spent;
        if (spent > most || (spent == most && strcmp(key.api_key, user.api_key) < 0)) {
            most = spent;
            user = key;
        }
    }
    if (total < least)
        return (CostlyModel){NEVER_MS};
    if (share_is_dominant(most, total) || (most >= least && 2 * most >= total))
        series = g_hash_table_lookup(keys, user.api_key);
    else
        user = allowances->tenant;
    int64_t first_ms =
        series_next_change_ms(series, MAX(time_before(recent.to_ms).to_ms, user.settled_ms));
    return (CostlyModel){MAX(floor_to(first_ms, HOUR_MS), user.settled_ms), user.api_key};
}

CostlyModel leak_evidence_costly_model(const History *history, const Allowances *allowances,
                                       int64_t now_ms, Wide least)
{
    Range before = time_before(now_ms),
          recent = {MAX(now_ms - BURN_MS, allowances->tenant.settled_ms), now_ms};
    CostlyModel earliest = {NEVER_MS};
    if (MIN(history->first_use_ms, history->added_ms) > now_ms - HISTORY_MIN_MS ||
        history_live_use(history, MEASURE_AMOUNT, recent) < least)
        return earliest;
    GHashTableIter next;
    g_hash_table_iter_init(&next, history->models);
    for (gpointer model, series; g_hash_table_iter_next(&next, &model, &series);) {
        if (series_sum(series, recent) < least || history_dated_sum(history, series, before) > 0 ||
            has_passed(history, series, allowances->tenant) ||
            !is_costly(history, model, series_next_change_ms(series, before.to_ms)))
            continue;
        CostlyModel found = find_user(history, allowances, model, recent, least);
        earliest = found.from_ms < earliest.from_ms ? found : earliest;
    }
    return earliest;
}
