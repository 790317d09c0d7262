#include "detection/findings/backtest_flow.h"

#include <inttypes.h>

#include "detection/detectors/histories_flow.h"
#include "detection/detectors/recorded_keys.h"
#include "detection/detectors/replay.h"
#include "metering/live/event_part.h"
#include "metering/live/facts_flow.h"
#include "metering/live/meter.h"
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
    row.api_key = g_string_chunk_insert_const(result->strings, row.api_key);
    row.arguments = g_string_chunk_insert(result->strings, arguments);
    row.amount_at_risk = incident_amount_at_risk(finding, replaying->history);
    row.raised_ms = finding->raised_ms;
    row.escalated_ms = now_ms;
    g_array_append_val(result->rows, row);
    result->findings += is_new;
    result->freezes += row.response == RESPONSE_FREEZE;
    result->questions += row.response == RESPONSE_ASK;
}

/* What one tenant pays for. */
typedef struct {
    GArray *uses;    /* of Use */
    Tally *requests; /* in the windows that a server keeps, with the API key as their labels */
    int64_t first_ms;
} TenantUsage;

static void tenant_usage_free(gpointer item)
{
    TenantUsage *usage = item;
    g_array_unref(usage->uses);
    tally_free(usage->requests);
    g_free(usage);
}

static GHashTable *tenant_usages_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, tenant_usage_free);
}

static TenantUsage *usage_from(GHashTable *usages, const char *tenant, int64_t from_ms)
{
    TenantUsage *usage = g_hash_table_lookup(usages, tenant);
    if (!usage) {
        usage = g_new(TenantUsage, 1);
        *usage = (TenantUsage){g_array_new(false, false, sizeof(Use)),
                               tally_new((Windows){WINDOWS_FINE}, false), from_ms};
        g_hash_table_insert(usages, g_strdup(tenant), usage);
    }
    usage->first_ms = MIN(usage->first_ms, from_ms);
    return usage;
}

static bool replay_tenant(Context *context, const char *tenant, const TenantUsage *usage,
                          Range file, Backtest *result, GError **error)
{
    const GPtrArray *sums = tally_rows(usage->requests, error);
    if (!sums)
        return false;
    g_auto(TenantProfile) profile = tenant_profile_load(context, tenant);
    g_auto(History) history = history_of(context, &profile, context->now_ms);
    g_autoptr(GHashTable) keys = recorded_keys_new();
    history.is_all_live = true;
    history.added_ms = file.from_ms; /* as if all tenants had been loaded then */
    history.callers = recorded_keys_as_callers(keys);
    for (guint i = 0; i < usage->uses->len; i++)
        history_add_allocated(&history, &g_array_index(usage->uses, Use, i), COUNTS_AS_USE);
    for (guint i = 0; i < sums->len; i++) {
        const Usage *sum = sums->pdata[i];
        history_add_sum(&history, sum, COUNTS_AS_USE);
        if (sum->labels)
            recorded_keys_add(keys, sum->labels, sum,
                              history_list_value(&history, sum->meter, sum->sku, sum->quantity));
    }
    if (history.first_use_ms >= file.to_ms)
        return true;
    recorded_keys_finish(keys);
    history_finish(&history, (Range){history.first_use_ms, file.to_ms + 1});
    replay_history(&history, file.to_ms, add_row, &(Replaying){result, &history});
    return true;
}

/* Adds a lease to the uses of each tenant that pays for a part of it. */
static void share_out(Facts *facts, const LeaseRecord *lease, GHashTable *usages)
{
    Payer payer = facts_payer(facts, lease);
    Use use = {
        .model = lease->sku, .amount = lease->milligpus, .leased_from_ms = lease->span.from_ms};
    for (Range rest = lease->span; !range_is_empty(rest); rest.from_ms = use.span.to_ms) {
        use.span = rest;
        Payers payers = payers_at(&payer, rest.from_ms, &use.span.to_ms);
        FOR_EACH_PAYER (each, payers) {
            use.part = each.part;
            g_array_append_val(usage_from(usages, each.tenant, use.span.from_ms)->uses, use);
        }
    }
}

static int compare_rows(gconstpointer left_item, gconstpointer right_item)
{
    const Finding *left = left_item, *right = right_item;
    int order = compare_int64(left->escalated_ms, right->escalated_ms);
    return order ? order : strcmp(left->tenant, right->tenant);
}

static bool replay_all(Context *context, GHashTable *usages, int64_t until_ms, Backtest *result,
                       GError **error)
{
    *result =
        (Backtest){g_array_new(false, false, sizeof(Finding)), .strings = g_string_chunk_new(4096)};
    g_hash_table_remove(usages, UNATTRIBUTED);
    Range file = {until_ms, until_ms};
    GHashTableIter next;
    g_hash_table_iter_init(&next, usages);
    for (gpointer own; g_hash_table_iter_next(&next, NULL, &own);) {
        int64_t first_ms = MIN(((const TenantUsage *)own)->first_ms, until_ms);
        result->tenant_days += (until_ms - first_ms + DAY_MS - 1) / DAY_MS;
        file.from_ms = MIN(file.from_ms, first_ms);
    }
    if (result->tenant_days > BACKTEST_TENANT_DAYS_MAX)
        return fail(error, ERROR_LIMIT,
                    "the file covers %" PRId64
                    " tenant-days, and the limit is %d; split it by tenant",
                    result->tenant_days, BACKTEST_TENANT_DAYS_MAX);
    g_hash_table_iter_init(&next, usages);
    for (gpointer tenant, own; g_hash_table_iter_next(&next, &tenant, &own);)
        if (!replay_tenant(context, tenant, own, file, result, error))
            return false;
    g_array_sort(result->rows, compare_rows);
    return true;
}

bool backtest_leases(Context *context, const GArray *leases, Backtest *result, GError **error)
{
    g_autoptr(GHashTable) usages = tenant_usages_new();
    g_autoptr(Facts) facts = facts_new(context->store);
    int64_t until_ms = 0;
    for (guint i = 0; i < leases->len; i++) {
        const LeaseRecord *lease = &g_array_index(leases, LeaseRecord, i);
        share_out(facts, lease, usages);
        until_ms =
            MAX(until_ms, lease->span.to_ms == NEVER_MS ? context->now_ms : lease->span.to_ms);
    }
    return replay_all(context, usages, until_ms, result, error);
}

bool backtest_requests(Context *context, const GArray *requests, Backtest *result, GError **error)
{
    g_autoptr(GHashTable) usages = tenant_usages_new();
    g_autoptr(Facts) facts = facts_new(context->store);
    int64_t until_ms = 0;
    for (guint i = 0; i < requests->len; i++) {
        const Record *request = &g_array_index(requests, Record, i);
        EventPayer payer = facts_event_payer(facts, request);
        int64_t time_ms = request->span.from_ms;
        FOR_EACH_PAYER (each, ((Payers){payer.tenant, payer.split})) {
            AttributedRecord own = {each.tenant, *request, .labels = event_api_key(request)};
            if (event_keep_part(&own.record, each.part))
                meter_record(usage_from(usages, each.tenant, time_ms)->requests, &own,
                             (Metering){ALL_TIME});
        }
        until_ms = MAX(until_ms, floor_to(time_ms, REPLAY_STEP_MS) + REPLAY_STEP_MS);
    }
    return replay_all(context, usages, until_ms, result, error);
}

void backtest_clear(Backtest *backtest)
{
    g_clear_pointer(&backtest->rows, g_array_unref);
    g_clear_pointer(&backtest->strings, g_string_chunk_free);
}
