#include "detection/findings/backtest_flow.h"

#include <inttypes.h>

#include "detection/detectors/histories_flow.h"
#include "detection/detectors/replay.h"
#include "metering/live/facts_flow.h"
#include "model/name.h"

typedef struct {
    Backtest *result;
    const History *history;
} Replaying;

static void add_row(const Signal *signal, const Finding *finding, int64_t now_ms, bool is_new,
                    void *data)
{
    const Replaying *replaying = data;
    Backtest *result = replaying->result;
    g_autofree char *arguments = signal_arguments(signal, replaying->history);
    Finding row = signal->finding;
    row.tenant = g_string_chunk_insert_const(result->strings, row.tenant);
    row.arguments = g_string_chunk_insert(result->strings, arguments);
    row.amount_at_risk = incident_amount_at_risk(finding, replaying->history);
    row.raised_ms = finding->raised_ms;
    row.escalated_ms = now_ms;
    g_array_append_val(result->rows, row);
    result->findings += is_new;
    result->freezes += row.response == RESPONSE_FREEZE;
}

static void replay_tenant(Context *context, const char *tenant, const GArray *uses,
                          int64_t until_ms, Backtest *result)
{
    g_auto(TenantProfile) profile = tenant_profile_load(context, tenant);
    g_auto(History) history = history_of(context, &profile, context->now_ms);
    history.is_all_live = true;
    for (guint i = 0; i < uses->len; i++)
        history_add_allocated(&history, &g_array_index(uses, Use, i), COUNTS_AS_USE);
    if (history.first_use_ms >= until_ms)
        return;
    history_finish(&history, (Range){history.first_use_ms, until_ms + 1});
    replay_history(&history, until_ms, add_row, &(Replaying){result, &history});
}

/* Adds a lease to the uses of each tenant that pays for a part of it. */
static void share_out(Facts *facts, const LeaseRecord *lease, GHashTable *uses)
{
    Payer payer = facts_payer(facts, lease);
    Use use = {
        .model = lease->sku, .amount = lease->milligpus, .leased_from_ms = lease->span.from_ms};
    for (Range rest = lease->span; !range_is_empty(rest); rest.from_ms = use.span.to_ms) {
        use.span = rest;
        Payers payers = payers_at(&payer, rest.from_ms, &use.span.to_ms);
        FOR_EACH_PAYER (each, payers) {
            use.part = each.part;
            if (!g_hash_table_contains(uses, each.tenant))
                g_hash_table_insert(uses, g_strdup(each.tenant),
                                    g_array_new(false, false, sizeof(Use)));
            g_array_append_val(g_hash_table_lookup(uses, each.tenant), use);
        }
    }
}

static int compare_rows(gconstpointer left_item, gconstpointer right_item)
{
    const Finding *left = left_item, *right = right_item;
    int order = compare_int64(left->escalated_ms, right->escalated_ms);
    return order ? order : strcmp(left->tenant, right->tenant);
}

static int64_t days_until(const GArray *uses, int64_t until_ms)
{
    int64_t first_ms = until_ms;
    for (guint i = 0; i < uses->len; i++)
        first_ms = MIN(first_ms, g_array_index(uses, Use, i).span.from_ms);
    return (until_ms - first_ms + DAY_MS - 1) / DAY_MS;
}

bool backtest_run(Context *context, const GArray *leases, Backtest *result, GError **error)
{
    *result =
        (Backtest){g_array_new(false, false, sizeof(Finding)), .strings = g_string_chunk_new(4096)};
    g_autoptr(GHashTable) uses =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    g_autoptr(Facts) facts = facts_new(context->store);
    int64_t until_ms = 0;
    for (guint i = 0; i < leases->len; i++) {
        const LeaseRecord *lease = &g_array_index(leases, LeaseRecord, i);
        share_out(facts, lease, uses);
        until_ms =
            MAX(until_ms, lease->span.to_ms == NEVER_MS ? context->now_ms : lease->span.to_ms);
    }
    g_hash_table_remove(uses, UNATTRIBUTED);
    GHashTableIter next;
    g_hash_table_iter_init(&next, uses);
    for (gpointer own; g_hash_table_iter_next(&next, NULL, &own);)
        result->tenant_days += days_until(own, until_ms);
    if (result->tenant_days > BACKTEST_TENANT_DAYS_MAX)
        return fail(error, ERROR_LIMIT,
                    "the file covers %" PRId64
                    " tenant-days, and the limit is %d; split it by tenant",
                    result->tenant_days, BACKTEST_TENANT_DAYS_MAX);
    g_hash_table_iter_init(&next, uses);
    for (gpointer tenant, own; g_hash_table_iter_next(&next, &tenant, &own);)
        replay_tenant(context, tenant, own, until_ms, result);
    g_array_sort(result->rows, compare_rows);
    return true;
}

void backtest_clear(Backtest *backtest)
{
    g_clear_pointer(&backtest->rows, g_array_unref);
    g_clear_pointer(&backtest->strings, g_string_chunk_free);
}
