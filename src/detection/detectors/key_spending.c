#include "detection/detectors/key_spending.h"

/* A share is worked out in this many steps, so that no product overflows. */
#define SHARE_STEPS 1000000000

const Series *key_spending_series(const History *history, const char *api_key)
{
    const Callers *callers = &history->callers;
    return callers->spending_by_key
               ? g_hash_table_lookup(callers->spending_by_key(history, ALL_MODELS), api_key)
               : NULL;
}

static Wide spent_by(const History *history, const char *api_key, Range range)
{
    const Series *series = range_is_empty(range) ? NULL : key_spending_series(history, api_key);
    return series ? series_sum(series, range) : 0;
}

Wide key_spending_settled(const History *history, const Allowances *allowances, Range span)
{
    Wide total = 0;
    for (guint i = 0; i < allowances->keys->len; i++) {
        const Allowance *key = &g_array_index(allowances->keys, Allowance, i);
        total += spent_by(history, key->api_key, range_overlap(span, (Range){0, key->settled_ms}));
    }
    return total;
}

KeyExcess key_spending_excess(const History *history, Allowance allowance, Range span,
                              Wide expected_per_ms)
{
    const char *api_key = allowance.api_key;
    const Series *all = &history->use[MEASURE_AMOUNT];
    span = key_spending_known_part(span);
    int64_t length_ms = span.to_ms - span.from_ms;
    Range usual = {span.to_ms - CALLERS_KEPT_MS, span.from_ms};
    if (series_sum(all, usual) <= 0)
        usual = span;
    Wide whole = MAX(series_sum(all, usual), 1),
         part = MIN(spent_by(history, api_key, usual), whole);
    Wide expected = expected_per_ms * length_ms, spent = spent_by(history, api_key, span);
    expected -= expected / SHARE_STEPS * ((whole - part) / (whole / SHARE_STEPS + 1));
    Wide allowed = MAX(allowance_per_ms(allowance) * length_ms, allowance.accepted_burst);
    Wide accepted = MAX(MIN(spent, allowed) - expected, 0);
    return (KeyExcess){api_key, spent - expected - accepted, expected + accepted, accepted};
}

static KeyExcess unsettled_excess(const History *history, Allowance allowance, Range span,
                                  Wide expected_per_ms)
{
    span.from_ms = MAX(span.from_ms, allowance.settled_ms);
    return range_is_empty(span) ? (KeyExcess){allowance.api_key}
                                : key_spending_excess(history, allowance, span, expected_per_ms);
}

/* The part of a span that is no longer known by key is taken to be like the rest. */
Wide key_spending_accepted(const History *history, const Allowances *allowances, Range span,
                           Wide expected_per_ms)
{
    Wide total = 0;
    for (guint i = 0; i < allowances->keys->len; i++) {
        Allowance key = g_array_index(allowances->keys, Allowance, i);
        if (key.accepted_hour == 0)
            continue;
        Wide known = unsettled_excess(history, key, span, expected_per_ms).accepted;
        int64_t length_ms = span.to_ms - MAX(span.from_ms, key.settled_ms);
        total += length_ms > CALLERS_REACH_MS ? known / CALLERS_REACH_MS * length_ms : known;
    }
    return total;
}

KeyExcess key_spending_largest_excess(const History *history, const Allowances *allowances,
                                      Range span, Wide expected_per_ms)
{
    KeyExcess largest = {""};
    if (!history->callers.spending_by_key)
        return largest;
    GHashTableIter next;
    g_hash_table_iter_init(&next, history->callers.spending_by_key(history, ALL_MODELS));
    for (gpointer api_key; g_hash_table_iter_next(&next, &api_key, NULL);) {
        KeyExcess key = unsettled_excess(history, allowances_of_key(allowances, api_key), span,
                                         expected_per_ms);
        if (key.excess > largest.excess ||
            (key.excess == largest.excess && strcmp(key.api_key, largest.api_key) < 0))
            largest = key;
    }
    return largest;
}
