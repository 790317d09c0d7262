#include "accounts/receivables/balance_flow.h"

#include "accounts/receivables/adjustments_sql.h"
#include "accounts/receivables/live_month_flow.h"
#include "accounts/receivables/wallets_sql.h"
#include "metering/evidence/segment_skipping_sql.h"
#include "metering/live/arrivals_sql.h"
#include "metering/live/leases_sql.h"
#include "metering/live/usage_sql.h"
#include "platform/db/state.h"
#include "platform/kernel/epochs_sql.h"
#include "record/record.h"

static void remember_start(const LeaseSegment *lease_segment, void *first_ms)
{
    *(int64_t *)first_ms = MIN(*(int64_t *)first_ms, lease_segment->span.from_ms);
}

Month balance_first_month(Context *context, const Account *account)
{
    const char *tenant = account->tenant.id;
    int64_t first_ms = MIN(context->now_ms, store_usage_extent(context->store, tenant).from_ms);
    first_ms = MIN(first_ms, store_first_waiting_ms(context->store, tenant, ALL_TIME));
    store_visit_lease_segments(context->store, tenant, LEASE_SEGMENTS_OPEN, ALL_TIME,
                               remember_start, &first_ms);
    Month first = calendar_month_at(&account->calendar, first_ms), other;
    const char *periods[] = {
        store_first_adjusted_period(context->store, tenant),
        account->contracts->len > 0 ? g_array_index(account->contracts, Contract, 0).period : "",
        account->documents->len > 0 ? g_array_index(account->documents, Document, 0).period : ""};
    for (size_t i = 0; i < G_N_ELEMENTS(periods); i++)
        if (month_parse(periods[i], &other, NULL))
            first = MIN(first, other);
    return first;
}

/* An invoiced month is rated again only if something has changed since it was last billed. */
static bool is_wholly_billed(Store *store, BilledMonth billed)
{
    const Document *last = billed.last;
    if (!last || billed.is_on_hold ||
        store_first_waiting_ms(store, last->tenant, last->range) != NEVER_MS)
        return false;
    int64_t epoch = store_get_counter(store, BILLED_EPOCH_COUNTER);
    g_autoptr(GArray) causes =
        store_list_causes(store, last->tenant, last->range, MAX(last->epoch, epoch), EPOCH_LATEST);
    return causes->len == 0;
}

static void note_skipped(Balance *balance, const GArray *skipped)
{
    for (guint i = 0; i < skipped->len; i++) {
        const SkippedSegment *segment = &g_array_index(skipped, SkippedSegment, i);
        balance->is_incomplete = true;
        if (segment->is_damaged)
            balance->damaged_day_ms = segment->day_ms;
    }
}

static void add_month(Context *context, const Account *account, BalanceSum *sum, Month month,
                      bool is_current)
{
    BilledMonth billed = balance_billed_month(account->documents, month_format(month).text);
    if (is_wholly_billed(context->store, billed))
        return;
    g_autoptr(SegmentSkipping) skipping = segment_skipping_begin(context->store, SKIP_ANY);
    g_autoptr(LiveMonth) live = live_month_new_arrived(context, account, month, &sum->wallet);
    int64_t with_true_up = balance_month_total(&live->rating, live->tax, billed);
    if (is_current) { /* No true-up is owed before the month is over. */
        live->terms.contract.commitment = 0;
        rating_finish(&live->rating, live->terms);
    }
    int64_t total = balance_month_total(&live->rating, live->tax, billed);
    balance_add_month(sum, (MonthCost){live->period.text, live->rating.period, total,
                                       total - billed.total, live_month_before, live});

    Balance *balance = &sum->balance;
    /* In an invoiced month, the correction that is on hold reports a missing price. */
    const Line *unpriced = billed.last ? NULL : balance_unpriced_line(&live->rating);
    if (unpriced) {
        balance->unpriced_meter = line_name(unpriced);
        balance->unpriced_sku = store_keep_text(context->store, unpriced->sku);
    }
    if (is_current) {
        balance->spent = total;
        balance->commitments[0] =
            (Commitment){live->rating.period.to_ms - context->now_ms, with_true_up - total};
        balance->burn_per_hour = live_month_burn(context, account->tenant.id, live);
    }
    note_skipped(balance, skipping->skipped);
}

/* A fast clock can date events in the next month. They have happened, so they are spent. */
static void add_events_dated_ahead(Context *context, const Account *account, BalanceSum *sum,
                                   Month next)
{
    if (calendar_month(&account->calendar, next).from_ms > context->now_ms + FUTURE_MAX_MS)
        return;
    g_autoptr(LiveMonth) live = live_month_new_of_events(context, account, next, &sum->wallet);
    int64_t total = balance_month_total(&live->rating, live->tax, (BilledMonth){0});
    balance_add_month(sum, (MonthCost){live->period.text, live->rating.period, total, total,
                                       live_month_before, live});
    sum->balance.spent = MIN(sum->balance.spent + total, MONEY_MAX);
}

static void add_later_commitments(const Context *context, const Account *account, Month current,
                                  Balance *balance)
{
    for (int i = 1; account->contracts->len > 0 && i < COMMITMENT_MONTHS; i++) {
        Month month = current + i;
        Contract contract = contract_of(account->contracts, month_format(month).text);
        Range range = calendar_month(&account->calendar, month);
        int64_t commitment = tariff_commitment(&account->tariff, range, contract.commitment);
        balance->commitments[i] =
            (Commitment){range.to_ms - context->now_ms,
                         totals_of(commitment, account_tax(context, account, month)).total};
    }
}

Balance balance_of(Context *context, const Account *account)
{
    g_autoptr(GArray) transactions =
        store_list_wallet_transactions(context->store, account->tenant.id);
    BalanceSum sum = balance_start(account->documents, transactions);
    Month current = calendar_month_at(&account->calendar, context->now_ms);
    for (Month month = balance_first_month(context, account); month <= current; month++)
        add_month(context, account, &sum, month, month == current);
    add_events_dated_ahead(context, account, &sum, current + 1);
    add_later_commitments(context, account, current, &sum.balance);
    return balance_finish(&sum, context->now_ms);
}

Balance balance_of_current_month(Context *context, const Account *account)
{
    g_autoptr(GArray) none = g_array_new(false, false, sizeof(WalletTransaction));
    BalanceSum sum = balance_start(account->documents, none);
    add_month(context, account, &sum, calendar_month_at(&account->calendar, context->now_ms), true);
    Balance balance = balance_finish(&sum, context->now_ms);
    return (Balance){.spent = balance.spent, .burn_per_hour = balance.burn_per_hour};
}
