#include "detection/detectors/fleet_flow.h"

#include "base/interval_set.h"
#include "detection/detectors/detectors.h"
#include "detection/detectors/histories_flow.h"
#include "detection/gaps/gaps_flow.h"
#include "detection/gaps/mismatches_flow.h"
#include "metering/ingest/sender_clocks_sql.h"
#include "platform/tenants/currency_flow.h"

static int64_t list_value_of(Context *context, const char *tenant, const char *model, Wide gpu_time,
                             int64_t at_ms)
{
    g_auto(TenantProfile) profile = tenant_profile_load(context, tenant);
    g_auto(History) history = history_of(context, &profile, at_ms);
    Wide value = history_list_value(&history, &meter_gpu_time, model, gpu_time) +
                 history_list_value(&history, &meter_sm_active, model, gpu_time) +
                 history_list_value(&history, &meter_gpu_busy, model, gpu_time);
    return value ? measure_to_money(value, history.currency) : AT_RISK_UNKNOWN;
}

static GArray *value_open_gaps(Context *context, const GArray *gaps)
{
    GArray *all = g_array_new(false, false, sizeof(ValuedGap));
    for (guint i = 0; i < gaps->len; i++) {
        const SessionGap *gap = &g_array_index(gaps, SessionGap, i);
        if (gap->resolved_ms)
            continue;
        ValuedGap valued = {gap, AT_RISK_UNKNOWN, tenant_currency(context, gap->tenant)};
        if (!gap_is_leased(gap))
            valued.list_value =
                list_value_of(context, gap->tenant, gap->model, gap->gpu_time, gap->span.from_ms);
        g_array_append_val(all, valued);
    }
    return all;
}

static GArray *value_mismatches(Context *context, const GArray *mismatches)
{
    GArray *all = g_array_new(false, false, sizeof(ValuedMismatch));
    for (guint i = 0; i < mismatches->len; i++) {
        const Mismatch *mismatch = &g_array_index(mismatches, Mismatch, i);
        ValuedMismatch valued = {mismatch, AT_RISK_UNKNOWN};
        if (mismatch->model)
            valued.list_value = list_value_of(context, mismatch->tenant, mismatch->model,
                                              mismatch->gpu_time, mismatch->span.from_ms);
        g_array_append_val(all, valued);
    }
    return all;
}

static GHashTable *arrays_by_name(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
}

static void add_signal(Fleet *fleet, const Signal *signal)
{
    char *tenant = (char *)signal->finding.tenant;
    if (!g_hash_table_contains(fleet->signals, tenant))
        g_hash_table_insert(fleet->signals, tenant, g_array_new(false, false, sizeof(Signal)));
    g_array_append_vals(g_hash_table_lookup(fleet->signals, tenant), signal, 1);
}

Fleet fleet_scan(Context *context, Range range)
{
    Fleet fleet = {arrays_by_name(), arrays_by_name(), g_string_chunk_new(1024)};
    g_autoptr(GArray) gaps = gaps_list(context);
    g_autoptr(GArray) mismatches =
        range_is_empty(range) ? mismatches_new() : mismatches_list(context, range);
    g_autoptr(GArray) valued_gaps = value_open_gaps(context, gaps),
                      valued_mismatches = value_mismatches(context, mismatches),
                      signals = g_array_new(false, false, sizeof(Signal));
    g_autoptr(GArray) clocks = store_list_skewed_clocks(context->store);
    detectors_check_fleet(&(FleetFacts){&context->settings, valued_gaps, valued_mismatches,
                                        fleet.strings, clocks, context->now_ms},
                          signals);
    for (guint i = 0; i < signals->len; i++)
        add_signal(&fleet, &g_array_index(signals, Signal, i));
    for (guint i = 0; i < valued_gaps->len; i++) {
        const SessionGap *gap = g_array_index(valued_gaps, ValuedGap, i).gap;
        if (!gap_is_leased(gap))
            interval_set_add_under(
                fleet.running, g_string_chunk_insert_const(fleet.strings, gap->tenant), gap->span);
    }
    return fleet;
}

void fleet_clear(Fleet *fleet)
{
    g_clear_pointer(&fleet->signals, g_hash_table_unref);
    g_clear_pointer(&fleet->running, g_hash_table_unref);
    g_clear_pointer(&fleet->strings, g_string_chunk_free);
}
