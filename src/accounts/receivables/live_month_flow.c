#include "accounts/receivables/live_month_flow.h"

#include "accounts/pricing/prices_sql.h"
#include "metering/live/arrivals_flow.h"
#include "metering/live/usage_flow.h"
#include "platform/kernel/epochs_sql.h"

/* An agent has normally reported an allocation within this time. */
#define AGENT_LAG_MS (2 * MINUTE_MS)

static void rate_use(const Use *use, void *rating)
{
    rating_add(rating, use);
}

typedef void (*SumTaker)(Rating *rating, const Usage *usage);

typedef enum {
    TAKE_ALL,
    TAKE_UNRESERVED,
    TAKE_UNTIMED,
} Taken;

static void take_sums(Store *store, Tally *tally, Taken taken, SumTaker take, Rating *rating,
                      int64_t at_ms)
{
    g_autoptr(GError) error = NULL;
    const GPtrArray *rows = tally_rows(tally, &error);
    if (!rows)
        store_abort_with(store, error);
    for (guint i = 0; rows && i < rows->len; i++) {
        Usage usage = *(const Usage *)rows->pdata[i];
        usage.used.from_ms = MAX(at_ms, usage.window.from_ms);
        if (taken == TAKE_ALL ||
            (taken == TAKE_UNTIMED ? !usage.meter->is_timed : !meter_is_reserved(usage.meter)))
            take(rating, &usage);
    }
}

typedef enum {
    SCOPE_COUNTED,
    SCOPE_ARRIVED, /* also the late events that wait */
    SCOPE_EVENTS,  /* events alone, with those that wait */
} Scope;

static void add_to_tally(const Usage *sum, void *tally)
{
    tally_add(tally, sum);
}

/* Rates an interval with one set of prices from the stored sums, which are far fewer than the
 * sessions. With `by_session`, the caller has already added the GPU time and the resources. */
static void rate_interval(Context *context, const char *tenant, Rating *rating, Range range,
                          bool by_session, WindowKind kind, Scope scope)
{
    bool prices_apart = tariff_prices_sessions_apart(&rating->tariff);
    g_autoptr(Tally) sums = tally_new((Windows){kind}, false);
    usage_read_priced(context, tenant, range, rating->tariff.event_labels, sums);
    if (scope != SCOPE_COUNTED)
        arrivals_visit_waiting(context->store, tenant, range, add_to_tally, sums);
    take_sums(context->store, sums,
              prices_apart || scope == SCOPE_EVENTS ? TAKE_UNTIMED
              : by_session                          ? TAKE_UNRESERVED
                                                    : TAKE_ALL,
              rating_add_sum, rating, range.from_ms);
    if (!prices_apart || scope == SCOPE_EVENTS)
        return;
    g_autoptr(Tally) sampled = tally_new((Windows){kind}, true);
    usage_read_sampled(context, tenant, range, sampled);
    take_sums(context->store, sampled, TAKE_ALL, rating_add_sum, rating, range.from_ms);
}

/* The cuts are the starts and expiries of a wallet's grants or, with windows of UTC days, the
 * midnights between them. */
static LiveMonth *rate_month(Context *context, const Account *account, Month month,
                             const Wallet *wallet, WindowKind kind, Scope scope)
{
    const char *tenant = account->tenant.id;
    const Tariff *tariff = &account->tariff;
    Range period = calendar_month(&account->calendar, month);
    LiveMonth *live = g_new(LiveMonth, 1);
    *live = (LiveMonth){month_format(month),
                        rating_new(tariff, period),
                        account_month_terms(context, account, month, EPOCH_LATEST),
                        account_tax(context, account, month),
                        g_array_new(false, false, sizeof(int64_t)),
                        session_terms_new(context->store, period, EPOCH_LATEST)};
    for (guint i = 0; wallet && i < wallet->grants->len; i++) {
        const Grant *grant = &g_array_index(wallet->grants, Grant, i);
        if (range_contains(period, grant->starts_ms))
            g_array_append_val(live->cuts, grant->starts_ms);
        if (range_contains(period, grant->expires_ms))
            g_array_append_val(live->cuts, grant->expires_ms);
    }
    for (int64_t cut_ms = floor_to(period.from_ms, DAY_MS) + DAY_MS;
         kind == WINDOWS_UTC_DAY && cut_ms < period.to_ms; cut_ms += DAY_MS)
        g_array_append_val(live->cuts, cut_ms);
    live->rating.cuts = live->cuts;
    live->rating.sessions = session_terms_source(live->sessions);

    bool by_session = tariff_prices_sessions_apart(tariff) || tariff->has_rounding ||
                      store_has_refunds(context->store, tenant, period);
    Range billed = live->rating.billed;
    if (by_session && scope != SCOPE_EVENTS && !range_is_empty(billed))
        usage_visit_reserved(context, tenant, rating_range(tariff, billed), rate_use,
                             &live->rating);
    for (Range interval = {0, billed.from_ms}; interval.to_ms < period.to_ms;) {
        interval = range_overlap(
            period,
            (Range){interval.to_ms, price_book_next_change_ms(tariff->prices, interval.to_ms)});
        for (guint i = 0; wallet && i < live->cuts->len; i++)
            if (g_array_index(live->cuts, int64_t, i) > interval.from_ms)
                interval.to_ms = MIN(interval.to_ms, g_array_index(live->cuts, int64_t, i));
        rate_interval(context, tenant, &live->rating, interval, by_session, kind, scope);
    }
    rating_finish(&live->rating, live->terms);
    return live;
}

LiveMonth *live_month_new(Context *context, const Account *account, Month month,
                          const Wallet *wallet)
{
    return rate_month(context, account, month, wallet, WINDOWS_NONE, SCOPE_COUNTED);
}

LiveMonth *live_month_new_arrived(Context *context, const Account *account, Month month,
                                  const Wallet *wallet)
{
    return rate_month(context, account, month, wallet, WINDOWS_NONE, SCOPE_ARRIVED);
}

LiveMonth *live_month_new_of_events(Context *context, const Account *account, Month month,
                                    const Wallet *wallet)
{
    LiveMonth *live = rate_month(context, account, month, wallet, WINDOWS_NONE, SCOPE_EVENTS);
    live->terms.contract.commitment = 0;
    g_clear_pointer(&live->terms.adjustments, g_array_unref);
    rating_finish(&live->rating, live->terms);
    return live;
}

LiveMonth *live_month_new_by_day(Context *context, const Account *account, Month month)
{
    return rate_month(context, account, month, NULL, WINDOWS_UTC_DAY, SCOPE_COUNTED);
}

void live_month_visit_sessions(Context *context, const Account *account, Range range,
                               UseVisitor visit_use, UsageVisitor visit_sum, void *data)
{
    usage_visit_reserved(context, account->tenant.id, range, visit_use, data);
    bool is_priced = false;
    for (int i = 0; i < SAMPLE_METERS; i++)
        is_priced |= price_book_has_meter(account->tariff.prices, sample_meters[i]);
    if (!is_priced)
        return;
    FOR_EACH_PRICE_INTERVAL (interval, &account->tariff, range) {
        g_autoptr(Tally) sampled = tally_new((Windows){WINDOWS_NONE}, true);
        usage_read_sampled(context, account->tenant.id, interval, sampled);
        g_autoptr(GError) error = NULL;
        const GPtrArray *rows = tally_rows(sampled, &error);
        if (!rows)
            store_abort_with(context->store, error);
        for (guint i = 0; rows && i < rows->len; i++) {
            Usage usage = *(const Usage *)rows->pdata[i];
            usage.used.from_ms = interval.from_ms;
            visit_sum(&usage, data);
        }
    }
}

void live_month_free(LiveMonth *live)
{
    rating_clear(&live->rating);
    month_terms_clear(&live->terms);
    g_array_unref(live->cuts);
    session_terms_free(live->sessions);
    g_free(live);
}

int64_t live_month_before(void *live, int64_t cut_ms)
{
    const LiveMonth *month = live;
    return totals_of(rating_amount_before(&month->rating, month->terms, cut_ms), month->tax).total;
}

typedef struct {
    Rating *rating;
    int64_t now_ms;
    bool takes_leases;
} Forecast;

static void forecast_use(const Use *use, void *data)
{
    const Forecast *forecast = data;
    if ((use->leased_from_ms > 0) == forecast->takes_leases)
        rating_add_forecast(
            forecast->rating,
            &(Usage){use->tenant, use->meter, use->model, use->session, .used = {forecast->now_ms},
                     .quantity =
                         use_quantity(use, (Range){forecast->now_ms, forecast->now_ms + HOUR_MS}),
                     .labels = use->labels});
}

/* GPU time and resources go on at what is leased now, or what agents last reported. Every other
 * meter repeats its last hour. */
int64_t live_month_burn(Context *context, const char *tenant, LiveMonth *live)
{
    Rating *rating = &live->rating;
    int64_t now_ms = context->now_ms, seen_ms = now_ms - AGENT_LAG_MS;
    usage_visit_reserved(context, tenant, (Range){now_ms - 1, now_ms}, forecast_use,
                         &(Forecast){rating, now_ms, true});
    usage_visit_reserved(context, tenant, (Range){seen_ms - 1, seen_ms}, forecast_use,
                         &(Forecast){rating, now_ms, false});
    int64_t until_ms = floor_to(now_ms, FINE_WINDOW_MS) + FINE_WINDOW_MS;
    g_autoptr(Tally) sums = tally_new((Windows){WINDOWS_NONE}, false);
    Range hour = tariff_billed_part(&rating->tariff, (Range){until_ms - HOUR_MS, until_ms});
    usage_read_priced(context, tenant, hour, rating->tariff.event_labels, sums);
    arrivals_visit_corrections(context, tenant, hour, add_to_tally, sums);
    take_sums(context->store, sums, TAKE_UNRESERVED, rating_add_forecast, rating, now_ms);
    rating_finish(rating, live->terms);
    int64_t amount = rating_amount_before(rating, live->terms, NEVER_MS) -
                     rating_amount_before(rating, live->terms, rating->period.to_ms);
    return totals_of(amount, live->tax).total;
}
