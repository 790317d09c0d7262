#include "detection/detectors/leak_evidence.h"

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

static Wide spent_from_new_networks(const History *history, Range span, const char *api_key)
{
    g_auto(Shares) spent = shares_new();
    history->callers.add_networks(history, api_key, key_spending_known_part(span), &spent);
    g_autoptr(GList) networks = shares_largest_first(&spent);
    Wide total = 0;
    int count = 0;
    for (const GList *item = networks; item && count++ < NETWORKS_MAX; item = item->next) {
        const Share *network = item->data;
        if (!history->callers.was_used(history, api_key, network->name, time_before(span.from_ms)))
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

const char *leak_evidence_of_key(const History *history, Range span, KeyExcess key)
{
    const Callers *callers = &history->callers;
    Range before = time_before(span.from_ms);
    if (!*key.api_key || !knows_usual_keys(history, span))
        return NULL;
    if (!callers->was_used(history, key.api_key, NULL, before))
        return SURGE_ON_NEW_KEY;
    return callers->was_used(history, key.api_key, "", before) &&
                   2 * spent_from_new_networks(history, span, key.api_key) >= key.excess
               ? SURGE_FROM_NEW_NETWORK
               : NULL;
}

static Wide price_of(const History *history, const char *model)
{
    return history_list_value(history, &token_meters[TOKENS_INPUT], model, 1000000) +
           history_list_value(history, &token_meters[TOKENS_OUTPUT], model, 1000000);
}

/* The model on which most was spent in the 30 days before an instant, other than `model`. */
static const char *usual_model(const History *history, const char *model, int64_t instant_ms)
{
    const char *usual = NULL;
    Wide most = 0;
    GHashTableIter next;
    g_hash_table_iter_init(&next, history->models);
    for (gpointer name, series; g_hash_table_iter_next(&next, &name, &series);) {
        Wide spent = series_sum(series, (Range){instant_ms - UNUSED_MS, instant_ms + 1});
        if (spent > most && !text_equal(name, model)) {
            most = spent;
            usual = name;
        }
    }
    return usual;
}

int64_t leak_evidence_costly_model_ms(const History *history, Range recent, Wide least)
{
    int64_t now_ms = recent.to_ms;
    Range before = time_before(now_ms);
    int64_t earliest_ms = NEVER_MS;
    if (MIN(history->first_use_ms, history->added_ms) > now_ms - HISTORY_MIN_MS ||
        history_live_use(history, MEASURE_AMOUNT, recent) < least)
        return NEVER_MS;
    GHashTableIter next;
    g_hash_table_iter_init(&next, history->models);
    for (gpointer model, series; g_hash_table_iter_next(&next, &model, &series);) {
        if (series_sum(series, recent) < least || series_sum(series, before) > 0)
            continue;
        int64_t first_ms = series_next_change_ms(series, before.to_ms);
        const char *usual = usual_model(history, model, first_ms);
        if (usual && price_of(history, model) >= COSTLY_FACTOR * price_of(history, usual))
            earliest_ms = MIN(earliest_ms, floor_to(first_ms, HOUR_MS));
    }
    return earliest_ms;
}
