#include "detection/detectors/recorded_keys.h"

static GHashTable *spending_by_key(const History *history)
{
    return history->callers.source;
}

static bool was_used(const History *history, const char *api_key, const char *network, Range range)
{
    if (!api_key)
        return series_sum(&history->use[MEASURE_TOKENS], range) > 0;
    const Series *series = g_hash_table_lookup(history->callers.source, api_key);
    return !network && series && series_next_change_ms(series, range.from_ms) < range.to_ms;
}

Callers recorded_keys_as_callers(GHashTable *spending)
{
    return (Callers){spending_by_key, NULL, was_used, spending};
}
