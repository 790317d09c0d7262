#include "detection/detectors/callers_flow.h"

#include "accounts/receivables/label_suspensions_sql.h"
#include "accounts/receivables/wallets_sql.h"
#include "detection/detectors/counted_usage_flow.h"
#include "detection/detectors/shares.h"
#include "metering/live/arrivals_flow.h"

G_STATIC_ASSERT(CALLERS_KEPT_MS <= KEY_USAGE_KEPT_MS);

static Wide cost_of(const History *history, const Usage *sum)
{
    return history_list_value(history, sum->meter, sum->sku, sum->quantity);
}

static KeyUsage usage_of(const CallerSum *sum)
{
    Usage usage = {
        .meter = sum->meter, .sku = sum->sku, .window = {sum->at_ms}, .quantity = sum->quantity};
    return (KeyUsage){usage, sum->api_key, sum->network};
}

static void visit_usage(const History *history, Range range, KeyUsageVisitor visit, void *data)
{
    const StoredCallers *stored = history->callers.source;
    arrivals_visit_key_usage(stored->context, history->tenant->id, range, visit, data);
    for (guint i = 0; i < stored->moves->len; i++) {
        const CallerSum *move = &g_array_index(stored->moves, CallerSum, i);
        KeyUsage usage = usage_of(move);
        if (!move->is_backfill && range_contains(range, move->at_ms))
            visit(&usage, data);
    }
}

typedef struct {
    const History *history;
    const char *model;
    GHashTable *spending;
} KeyReading;

static void add_to_key(const KeyUsage *sum, void *data)
{
    const KeyReading *reading = data;
    if (*sum->api_key && (!*reading->model || text_equal(sum->usage.sku, reading->model)))
        series_add_sum(series_table_get(reading->spending, sum->api_key), sum->usage.window.from_ms,
                       cost_of(reading->history, &sum->usage));
}

static GHashTable *spending_by_key(const History *history, const char *model)
{
    const StoredCallers *stored = history->callers.source;
    GHashTable *spending = g_hash_table_lookup(stored->spending, model);
    if (!spending) {
        int64_t now_ms = stored->context->now_ms;
        g_hash_table_insert(stored->spending, g_strdup(model), spending = series_table_new());
        visit_usage(history, (Range){now_ms - CALLERS_KEPT_MS, now_ms}, add_to_key,
                    &(KeyReading){history, model, spending});
        series_table_finish(spending);
    }
    return spending;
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
    visit_usage(history, range, add_to_network, &(NetworkReading){history, api_key, shares});
}

static bool was_used(const History *history, const char *api_key, const char *network, Range range)
{
    const StoredCallers *stored = history->callers.source;
    EventKind kind = {.api_key = api_key, .network = network && !*network ? ANY_NETWORK : network};
    Range used = arrivals_used(stored->context, history->tenant->id, kind, range.to_ms);
    return !range_is_empty(used) && used.to_ms > range.from_ms;
}

/* Once its tenant has been resumed, a leaked key passes the checks that name no key. */
static GHashTable *read_frozen(Store *store, const char *tenant)
{
    GHashTable *frozen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) all = store_list_label_suspensions(store, tenant);
    for (guint i = 0; i < all->len; i++)
        if (g_array_index(all, LabelSuspension, i).suspends_tenant)
            g_hash_table_add(frozen, g_strdup(g_array_index(all, LabelSuspension, i).value));
    if (store_get_conditions(store, tenant).since_ms[CONDITION_FROZEN])
        g_hash_table_add(frozen, g_strdup(""));
    return frozen;
}

void stored_callers_start(StoredCallers *stored, const Context *context, History *history)
{
    GStringChunk *strings = g_string_chunk_new(256);
    *stored = (StoredCallers){
        context, counted_usage_moves(context, history->findings, strings), strings,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref),
        read_frozen(context->store, history->tenant->id)};
    history->callers = (Callers){spending_by_key, add_networks, was_used, stored};
    history->frozen = stored->frozen;
    for (guint i = 0; i < stored->moves->len; i++) {
        const CallerSum *move = &g_array_index(stored->moves, CallerSum, i);
        Usage sum = usage_of(move).usage;
        sum.quantity = move->is_backfill ? -sum.quantity : sum.quantity;
        history_add_cost(history, &sum, COUNTS_AS_LIVE | (move->is_backfill ? 0 : COUNTS_AS_USE));
    }
}

void stored_callers_clear(StoredCallers *stored)
{
    g_clear_pointer(&stored->moves, g_array_unref);
    g_clear_pointer(&stored->strings, g_string_chunk_free);
    g_clear_pointer(&stored->spending, g_hash_table_unref);
    g_clear_pointer(&stored->frozen, g_hash_table_unref);
}
