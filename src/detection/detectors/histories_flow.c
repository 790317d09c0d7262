#include "detection/detectors/histories_flow.h"

#include "base/interval_set.h"
#include "detection/detectors/detectors.h"
#include "detection/detectors/rules_sql.h"
#include "metering/live/allocations_sql.h"
#include "metering/live/arrivals_flow.h"
#include "metering/live/backfills_flow.h"
#include "metering/live/backfills_sql.h"
#include "metering/live/leases_sql.h"
#include "metering/live/usage_sql.h"
#include "model/name.h"

TenantProfile tenant_profile_load(Context *context, const char *tenant)
{
    TenantProfile profile = {account_load(context, tenant),
                             .bursts = store_list_bursts(context->store, tenant)};
    g_autoptr(GArray) stored = store_list_rules(context->store, tenant);
    profile.rules = rules_in_force(stored, &profile.account.tenant, &context->settings);
    return profile;
}

void tenant_profile_clear(TenantProfile *profile)
{
    account_clear(&profile->account);
    g_clear_pointer(&profile->rules, g_array_unref);
    g_clear_pointer(&profile->bursts, g_array_unref);
}

History history_of(const Context *context, const TenantProfile *profile, int64_t priced_at_ms)
{
    const Account *account = &profile->account;
    History history = {.tenant = &account->tenant,
                       .settings = &context->settings,
                       .currency = account->currency,
                       .calendar = &account->calendar,
                       .tariff = &account->tariff,
                       .priced_at_ms = priced_at_ms,
                       .rules = profile->rules,
                       .bursts = profile->bursts};
    history_start(&history);
    return history;
}

typedef struct {
    Store *store;
    History *history;
    const char *tenant;
    int64_t recent_ms; /* from when it matters whether use is live */
    int64_t fine_from_ms;
    bool needs_fine_windows;
} Reader;

static void add_part(const Reader *reader, Use use, Range part, unsigned counts)
{
    use.span = range_overlap(use.span, part);
    if (!range_is_empty(use.span))
        history_add_allocated(reader->history, &use, counts);
}

static void add_lease_segment(const LeaseSegment *lease_segment, void *data)
{
    const Reader *reader = data;
    Use use = {.model = lease_segment->sku,
               .span = lease_segment->span,
               .amount = lease_segment->milligpus,
               .leased_from_ms = lease_segment->span.from_ms,
               .part = lease_segment_part(lease_segment)};
    if (use.amount == 0)
        return;
    add_part(reader, use, ALL_TIME, COUNTS_AS_USE);
    if (lease_segment->span.to_ms > reader->recent_ms)
        add_part(reader, use,
                 (Range){store_backfilled_until_ms(reader->store, reader->tenant,
                                                   lease_segment->session),
                         NEVER_MS},
                 COUNTS_AS_LIVE);
}

/* Where a lease was imported, what an agent saw of it live still counts as live. */
static void add_allocation(const Reader *reader, const Allocation *allocation)
{
    Use use = {.model = allocation->seen.sku,
               .span = allocation->seen.span,
               .amount = allocation->seen.milligpus,
               .part = attribution_part(allocation->attribution)};
    bool is_billed = allocation->attribution.match_status == MATCH_BILLED;
    if (is_billed)
        add_part(reader, use, ALL_TIME, COUNTS_AS_USE);
    if (allocation->seen.span.to_ms <= reader->recent_ms ||
        (!is_billed && allocation->attribution.match_status != MATCH_LEASED))
        return;
    int64_t node_ms = backfills_node_until_ms(reader->store, allocation->source.node);
    int64_t session_ms =
        store_backfilled_until_ms(reader->store, reader->tenant, allocation_session(allocation));
    add_part(reader, use,
             is_billed ? (Range){MAX(node_ms, session_ms), NEVER_MS} : (Range){node_ms, session_ms},
             COUNTS_AS_LIVE);
}

static void add_day(const Usage *sum, void *data)
{
    Reader *reader = data;
    if (meter_is_reserved(sum->meter))
        return;
    if (sum->window.from_ms >= reader->fine_from_ms) {
        reader->needs_fine_windows |=
            !sum->meter->is_timed ||
            history_list_value(reader->history, sum->meter, sum->sku, sum->quantity) > 0;
        return;
    }
    /* Older use is kept only by UTC day. It counts on the tenant's day that contains noon. */
    Usage at_noon = *sum;
    at_noon.window.from_ms += DAY_MS / 2;
    history_add_sum(reader->history, &at_noon, COUNTS_AS_USE);
}

static void add_fine_window(const Usage *sum, void *data)
{
    const Reader *reader = data;
    bool is_recent = sum->window.from_ms >= reader->recent_ms;
    history_add_sum(reader->history, sum, COUNTS_AS_USE | (is_recent ? COUNTS_AS_LIVE : 0));
}

static void add_correction(const Usage *sum, void *reader)
{
    ((Reader *)reader)->needs_fine_windows = true;
    add_fine_window(sum, reader);
}

static void subtract_backfilled(const Usage *sum, void *history)
{
    Usage negative = *sum;
    negative.quantity = -sum->quantity;
    history_add_sum(history, &negative, COUNTS_AS_LIVE);
}

/* How old use can be and still count towards a freeze. */
static int64_t freezing_reach_ms(const History *history, int64_t now_ms)
{
    for (guint i = 0; i < history->rules->len; i++)
        if (g_array_index(history->rules, Rule, i).response == RESPONSE_FREEZE)
            return BACKFILL_KEPT_MS;
    if (history->settings->detect_surges)
        return surges_reach_ms(history, now_ms);
    return history->settings->freeze_on_any_spike ? 2 * DAY_MS : BURN_MS;
}

void history_read(Context *context, History *history, Range range)
{
    Store *store = context->store;
    const char *tenant = history->tenant->id;
    Reader reader = {store, history, tenant,
                     context->now_ms - freezing_reach_ms(history, context->now_ms),
                     floor_to(store_fine_windows_from_ms(store) + DAY_MS - 1, DAY_MS)};
    store_visit_lease_segments(store, tenant, LEASE_SEGMENTS_ALL, range, add_lease_segment,
                               &reader);
    g_autoptr(GArray) allocations = store_list_allocations_of(store, tenant, range);
    for (guint i = 0; i < allocations->len; i++)
        add_allocation(&reader, &g_array_index(allocations, Allocation, i));
    store_visit_window_usage(store, tenant, DAY_MS, range_days_around(range), add_day, &reader);
    Range fine = range_overlap(range, (Range){reader.fine_from_ms, NEVER_MS});
    arrivals_visit_corrections(context, tenant, fine, add_correction, &reader);
    if (reader.needs_fine_windows) {
        store_visit_window_usage(store, tenant, FINE_WINDOW_MS, fine, add_fine_window, &reader);
        store_visit_backfilled_usage(store, tenant,
                                     range_overlap(fine, (Range){reader.recent_ms, NEVER_MS}),
                                     subtract_backfilled, history);
    }

    int64_t first_day_ms = store_first_day_apart_from_resources_ms(store, tenant);
    if (first_day_ms < range.from_ms)
        history->first_use_ms = MIN(history->first_use_ms, first_day_ms);
}

void history_read_whole_days(Context *context, History *history, Range range)
{
    Reader reader = {.history = history, .fine_from_ms = NEVER_MS};
    store_visit_window_usage(context->store, history->tenant->id, DAY_MS,
                             range_whole_steps(range, DAY_MS), add_day, &reader);
}

static void add_quantity(const Usage *sum, void *series)
{
    series_add_sum(series, sum->window.from_ms, sum->quantity);
}

/* Until a slow clock is recognised, its events look like a backlog and stay at their own times.
 * They lie just before the first that were moved away from theirs. */
static void find_misdated(Store *store, History *history)
{
    Series moved = series_new();
    store_visit_arrived_usage(store, history->tenant->id, SERIES_SKEW, FINE_WINDOW_MS, ALL_TIME,
                              add_quantity, &moved);
    series_finish(&moved);
    for (int64_t last_ms = 0, at_ms;
         (at_ms = series_next_change_ms(&moved, last_ms + 1)) != NEVER_MS; last_ms = at_ms)
        if (at_ms - last_ms > DAY_MS && series_sum(&moved, (Range){at_ms, at_ms + 1}) < 0)
            interval_set_add(history->misdated, (Range){at_ms - HOUR_MS, at_ms + FINE_WINDOW_MS});
    series_clear(&moved);
}

void history_leave_out_abuse(Store *store, History *history, const GArray *findings)
{
    find_misdated(store, history);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        bool is_surge = text_equal(finding->kind, FINDING_SURGE);
        Range span = finding->span;
        span.from_ms = is_surge ? floor_to(span.from_ms, FINE_WINDOW_MS) : span.from_ms;
        if (finding->state == FINDING_CONFIRMED &&
            detector_of(finding)->leaves_baseline_if_confirmed)
            interval_set_add(history->abuse, span);
        else if (is_surge && finding->state == FINDING_OPEN && finding->response == RESPONSE_FREEZE)
            interval_set_add(history->suspected, span);
    }
}

static void add_unattributed(const Usage *sum, void *series)
{
    if (meter_counts_tokens(sum->meter))
        series_add_sum(series, sum->window.from_ms + DAY_MS / 2, sum->quantity);
}

Series history_read_unattributed_tokens(Store *store)
{
    Series series = series_new();
    store_visit_window_usage(store, UNATTRIBUTED, DAY_MS, ALL_TIME, add_unattributed, &series);
    series_finish(&series);
    return series;
}
