/* The forecast of a month's spending. */
#include "server/admin/daily_spending.h"
#include "support.h"

#define APRIL (2026 * 12 + 3)

/* Usage costs 100 a day from the first day on, apart from today. Days count from 1 April. */
static DailySpending steady(int first_day, int today, int64_t so_far, const char *end)
{
    int64_t april_ms = at("2026-04-01T00:00:00Z");
    DailySpending spending = daily_spending_new(APRIL, at(end), april_ms + today * DAY_MS + 1);
    RecentCosts recent = {0};
    for (int day = first_day; day <= today; day++) {
        int64_t cost = day == today ? so_far : 100;
        daily_spending_add(
            &spending, (DayCost){APRIL - (day < 0), april_ms + day * DAY_MS, cost, cost}, &recent);
    }
    return spending;
}

TEST(the_forecast_repeats_the_recent_days)
{
    static const struct {
        int first_day, today;
        int64_t so_far;
        const char *end;
        int basis_days;
        int64_t forecast;
    } cases[] = {
        {0, 20, 40, "2026-05-01T00:00:00Z", 7, 3000},
        {0, 20, 250, "2026-05-01T00:00:00Z", 7, 3150}, /* Today has passed the mean. */
        {-31, 0, 0, "2026-05-01T00:00:00Z", 7, 3000},  /* It rests on March. */
        {18, 20, 0, "2026-05-01T00:00:00Z", 1, 1200},
        {19, 20, 0, "2026-05-01T00:00:00Z", 0},
        {21, 20, 0, "2026-05-01T00:00:00Z", 0},
        {0, 29, 10, "2026-05-01T00:00:00+06:00", 7, 2975},
        {0, 30, 10, "2026-05-01T00:00:00-06:00", 7, 3025}, /* It is May in UTC. */
    };
    FOR_EACH(each, cases) {
        g_auto(DailySpending) spending =
            steady(each->first_day, each->today, each->so_far, each->end);
        assert_int_equal(daily_spending_basis_days(&spending), each->basis_days);
        if (each->basis_days > 0)
            assert_int_equal(daily_spending_forecast(&spending, 29), each->forecast);
    }
}

TEST(a_commitment_adds_what_usage_will_not_reach_on_the_last_day)
{
    g_auto(DailySpending) spending = steady(0, 20, 0, "2026-05-01T00:00:00Z");
    RecentCosts ten_a_day = {{0, 10, 10, 10, 10, 10, 10, 10}};
    daily_spending_add_shortfall(&spending, 130, &ten_a_day);
    daily_spending_add_shortfall(&spending, 90, &ten_a_day);
    assert_int_equal(daily_spending_forecast(&spending, 28), 2900);
    assert_int_equal(daily_spending_forecast(&spending, 29), 3030);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_forecast_repeats_the_recent_days),
        cmocka_unit_test(a_commitment_adds_what_usage_will_not_reach_on_the_last_day),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
