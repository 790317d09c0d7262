/* What all tenants spend on each day of the running month and of the month before, and a forecast.
 *
 * Days are UTC days, because the store keeps its sums by those. A tenant's month has hours that lie
 * outside the month's UTC days unless its zone is UTC, and they count on the first or the last day.
 *
 * The forecast repeats the mean cost of usage in the last 7 whole days. Take a month of 30 days,
 * $2,000 spent before the 21st, $40 so far on the 21st, and $700 from the 14th to the 20th. The
 * 21st and the 9 days after it are expected to cost $100 each, so the forecast is $3,000. A tenant
 * that would still be short of its commitment adds its true-up on the last day. */
#pragma once

#include "base/decimal.h"
#include "base/instant.h"

enum {
    MONTH_DAYS_MAX = 31,
    FORECAST_BASIS_DAYS = 7,
};

/* What usage has cost today, yesterday, and so on. */
typedef struct {
    Wide by_age[1 + FORECAST_BASIS_DAYS];
} RecentCosts;

typedef struct {
    Month month;
    int64_t end_ms;        /* of that month */
    int64_t today_ms;      /* the start of the UTC day */
    int64_t first_used_ms; /* the first day on which usage cost anything, or NEVER_MS */
    Wide this_month[MONTH_DAYS_MAX], last_month[MONTH_DAYS_MAX];
    RecentCosts recent;
    GArray *shortfalls;
} DailySpending;

DailySpending daily_spending_new(Month month, int64_t end_ms, int64_t now_ms);
void daily_spending_clear(DailySpending *spending);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DailySpending, daily_spending_clear)

int month_count_days(Month month);

/* Days count from 0. */
int daily_spending_today(const DailySpending *spending);

/* One UTC day of one tenant's month. */
typedef struct {
    Month month;
    int64_t day_ms;
    int64_t spent; /* with adjustments and the true-up */
    int64_t used;  /* without them */
} DayCost;

/* Also adds to the tenant's own recent costs. A day that is still to come counts as today. */
void daily_spending_add(DailySpending *spending, DayCost cost, RecentCosts *of_tenant);

/* Takes the true-up that a tenant would owe if it used no more. */
void daily_spending_add_shortfall(DailySpending *spending, int64_t amount,
                                  const RecentCosts *of_tenant);

/* How many days the forecast rests on. The first day with usage is left out, because usage may have
 * started late in it. With 0 days there is no forecast. */
int daily_spending_basis_days(const DailySpending *spending);

/* The month's expected total at the end of today or of a later day. There must be a forecast. */
Wide daily_spending_forecast(const DailySpending *spending, int day);
