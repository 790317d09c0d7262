#include "server/admin/daily_spending.h"

typedef struct {
    int64_t amount;
    RecentCosts recent;
} Shortfall;

static int64_t start_of(Month month)
{
    return date_to_wall_ms(month_first_day(month));
}

int month_count_days(Month month)
{
    return (int)((start_of(month + 1) - start_of(month)) / DAY_MS);
}

static int nearest_day(Month month, int64_t day_ms)
{
    return (int)CLAMP((day_ms - start_of(month)) / DAY_MS, 0, month_count_days(month) - 1);
}

DailySpending daily_spending_new(Month month, int64_t end_ms, int64_t now_ms)
{
    return (DailySpending){month, end_ms, floor_to(now_ms, DAY_MS), NEVER_MS,
                           .shortfalls = g_array_new(false, false, sizeof(Shortfall))};
}

void daily_spending_clear(DailySpending *spending)
{
    g_clear_pointer(&spending->shortfalls, g_array_unref);
}

int daily_spending_today(const DailySpending *spending)
{
    return nearest_day(spending->month, spending->today_ms);
}

void daily_spending_add(DailySpending *spending, DayCost cost, RecentCosts *of_tenant)
{
    int64_t day_ms = MIN(cost.day_ms, spending->today_ms);
    Wide *days = cost.month == spending->month ? spending->this_month : spending->last_month;
    days[nearest_day(cost.month, day_ms)] += cost.spent;
    if (cost.used != 0)
        spending->first_used_ms = MIN(spending->first_used_ms, day_ms);
    int64_t age = (spending->today_ms - day_ms) / DAY_MS;
    if (age <= FORECAST_BASIS_DAYS) {
        spending->recent.by_age[age] += cost.used;
        of_tenant->by_age[age] += cost.used;
    }
}

void daily_spending_add_shortfall(DailySpending *spending, int64_t amount,
                                  const RecentCosts *of_tenant)
{
    if (amount > 0)
        g_array_append_vals(spending->shortfalls, &(Shortfall){amount, *of_tenant}, 1);
}

int daily_spending_basis_days(const DailySpending *spending)
{
    int64_t used_ms = spending->today_ms - MIN(spending->first_used_ms, spending->today_ms);
    return (int)CLAMP(used_ms / DAY_MS - 1, 0, FORECAST_BASIS_DAYS);
}

/* What more usage is expected to cost, up to an instant. It is rounded once. */
static Wide expected_until(const DailySpending *spending, const RecentCosts *recent,
                           int64_t until_ms)
{
    int days = daily_spending_basis_days(spending);
    Wide sum = 0, divisor = (Wide)days * DAY_MS;
    for (int age = 1; age <= days; age++)
        sum += recent->by_age[age];
    sum = MAX(sum, 0);
    int64_t ahead_ms = until_ms - spending->today_ms;
    Wide rest_of_today = MAX(0, sum * MIN(ahead_ms, DAY_MS) - recent->by_age[0] * divisor);
    return divide_rounded(rest_of_today + sum * MAX(0, ahead_ms - DAY_MS), divisor);
}

Wide daily_spending_forecast(const DailySpending *spending, int day)
{
    bool is_last = day == month_count_days(spending->month) - 1;
    int64_t until_ms = is_last ? spending->end_ms : start_of(spending->month) + (day + 1) * DAY_MS;
    Wide total = expected_until(spending, &spending->recent, until_ms);
    for (int i = 0; i < MONTH_DAYS_MAX; i++)
        total += spending->this_month[i];
    for (guint i = 0; is_last && i < spending->shortfalls->len; i++) {
        const Shortfall *shortfall = &g_array_index(spending->shortfalls, Shortfall, i);
        total += MAX(0, shortfall->amount - expected_until(spending, &shortfall->recent, until_ms));
    }
    return total;
}
