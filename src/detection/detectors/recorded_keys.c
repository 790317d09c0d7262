#include "detection/detectors/recorded_keys.h"

GHashTable *recorded_keys_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_hash_table_unref);
}

static GHashTable *table_of(GHashTable *recorded, const char *model)
{
    if (!g_hash_table_contains(recorded, model))
        g_hash_table_insert(recorded, g_strdup(model), series_table_new());
    return g_hash_table_lookup(recorded, model);
}

void recorded_keys_add(GHashTable *recorded, const char *api_key, const Usage *sum, Wide cost)
{
    int64_t at_ms = sum->window.from_ms;
    series_add_sum(series_table_get(table_of(recorded, ALL_MODELS), api_key), at_ms, cost);
    if (*sum->sku)
        series_add_sum(series_table_get(table_of(recorded, sum->sku), api_key), at_ms, cost);
}

void recorded_keys_finish(GHashTable *recorded)
{
    GHashTableIter next;
    g_hash_table_iter_init(&next, recorded);
    for (gpointer spending; g_hash_table_iter_next(&next, NULL, &spending);)
        series_table_finish(spending);
}

static GHashTable *spending_by_key(const History *history, const char *model)
{
    return table_of(history->callers.source, model);
}

static bool was_used(const History *history, const char *api_key, const char *network, Range range)
{
    if (!api_key)
        return series_sum(&history->use[MEASURE_TOKENS], range) > 0;
    const Series *series = g_hash_table_lookup(spending_by_key(history, ALL_MODELS), api_key);
    return !network && series && series_next_change_ms(series, range.from_ms) < range.to_ms;
}

Callers recorded_keys_as_callers(GHashTable *recorded)
{
    return (Callers){spending_by_key, NULL, was_used, recorded};
}
