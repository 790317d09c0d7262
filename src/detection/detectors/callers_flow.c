#include "detection/detectors/callers_flow.h"

#include "detection/detectors/shares.h"
#include "metering/live/arrivals_flow.h"

G_STATIC_ASSERT(CALLERS_KEPT_MS <= KEY_USAGE_KEPT_MS);

static Wide cost_of(const History *history, const Usage *sum)
{
    return history_list_value(history, sum->meter, sum->sku, sum->quantity);
}

static void add_to_key(const KeyUsage *sum, void *data)
{
    const History *history = data;
    const StoredCallers *stored = history->callers.source;
    if (*sum->api_key)
        series_add_sum(series_table_get(stored->spending, sum->api_key), sum->usage.window.from_ms,
                       cost_of(history, &sum->usage));
}

static GHashTable *spending_by_key(const History *history)
{
    StoredCallers *stored = history->callers.source;
    if (!stored->spending) {
        int64_t now_ms = stored->context->now_ms;
        stored->spending = series_table_new();
        arrivals_visit_key_usage(stored->context, history->tenant->id,
                                 (Range){now_ms - CALLERS_KEPT_MS, now_ms}, add_to_key,
                                 (void *)history);
        series_table_finish(stored->spending);
    }
    return stored->spending;
}

typedef struct {
    const History *history;
    const char *api_key;
    Shares *shares;
} NetworkReading;

static void add_to_network(const KeyUsage *sum, void *data)
{
    const NetworkReading *reading = data;
    if (text_equal(sum->api_key, reading->api_key))
        shares_add(reading->shares, sum->network, cost_of(reading->history, &sum->usage));
}

static void add_networks(const History *history, const char *api_key, Range range, Shares *shares)
{
    const StoredCallers *stored = history->callers.source;
    arrivals_visit_key_usage(stored->context, history->tenant->id, range, add_to_network,
                             &(NetworkReading){history, api_key, shares});
}

static bool was_used(const History *history, const char *api_key, const char *network, Range range)
{
    const StoredCallers *stored = history->callers.source;
    EventKind kind = {.api_key = api_key, .network = network && !*network ? ANY_NETWORK : network};
    Range used = arrivals_used(stored->context, history->tenant->id, kind, range.to_ms);
    return !range_is_empty(used) && used.to_ms > range.from_ms;
}

Callers stored_callers(StoredCallers *stored)
{
    return (Callers){spending_by_key, add_networks, was_used, stored};
}

void stored_callers_clear(StoredCallers *stored)
{
    g_clear_pointer(&stored->spending, g_hash_table_unref);
}
