#include "detection/detectors/key_spending.h"

/* A share is worked out in this many steps, so that no product overflows. */
#define SHARE_STEPS 1000000000

static Wide spent_by(const History *history, const char *api_key, Range range)
{
    if (range_is_empty(range) || !history->callers.spending_by_key)
        return 0;
    const Series *series = g_hash_table_lookup(history->callers.spending_by_key(history), api_key);
    return series ? series_sum(series, range) : 0;
}

static SettledKey *find(const GArray *settled, const char *api_key)
{
    for (guint i = 0; i < settled->len; i++)
        if (text_equal(g_array_index(settled, SettledKey, i).api_key, api_key))
            return &g_array_index(settled, SettledKey, i);
    return NULL;
}

void key_spending_settle(GArray *settled, SettledKey key)
{
    SettledKey *known = find(settled, key.api_key);
    if (known)
        known->until_ms = MAX(known->until_ms, key.until_ms);
    else
        g_array_append_val(settled, key);
}

int64_t key_spending_settled_ms(const GArray *settled, const char *api_key)
{
    const SettledKey *key = find(settled, api_key);
    return key ? key->until_ms : 0;
}

Wide key_spending_settled(const History *history, const GArray *settled, Range span)
{
    Wide total = 0;
    for (guint i = 0; i < settled->len; i++) {
        const SettledKey *key = &g_array_index(settled, SettledKey, i);
        total += spent_by(history, key->api_key, range_overlap(span, (Range){0, key->until_ms}));
    }
    return total;
}

KeyExcess key_spending_excess(const History *history, Range span, Wide expected_per_ms,
                              const char *api_key)
{
    const Series *all = &history->use[MEASURE_AMOUNT];
    span = key_spending_known_part(span);
    Range usual = {span.to_ms - CALLERS_KEPT_MS, span.from_ms};
    if (series_sum(all, usual) <= 0)
        usual = span;
    Wide whole = MAX(series_sum(all, usual), 1),
         part = MIN(spent_by(history, api_key, usual), whole);
    Wide expected = expected_per_ms * (span.to_ms - span.from_ms);
    expected -= expected / SHARE_STEPS * ((whole - part) / (whole / SHARE_STEPS + 1));
    return (KeyExcess){api_key, spent_by(history, api_key, span) - expected, expected};
}

KeyExcess key_spending_largest_excess(const History *history, const GArray *settled, Range span,
                                      Wide expected_per_ms)
{
    KeyExcess largest = {""};
    if (!history->callers.spending_by_key)
        return largest;
    GHashTableIter next;
    g_hash_table_iter_init(&next, history->callers.spending_by_key(history));
    for (gpointer api_key; g_hash_table_iter_next(&next, &api_key, NULL);) {
        Range own = {MAX(span.from_ms, key_spending_settled_ms(settled, api_key)), span.to_ms};
        KeyExcess key = range_is_empty(own)
                            ? largest
                            : key_spending_excess(history, own, expected_per_ms, api_key);
        if (key.excess > largest.excess ||
            (key.excess == largest.excess && strcmp(key.api_key, largest.api_key) < 0))
            largest = key;
    }
    return largest;
}
