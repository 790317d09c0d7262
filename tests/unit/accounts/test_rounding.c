/* What a session's minimum and increment add, and in which month. */
#include "accounts/pricing/rounding.h"
#include "support_billing.h"

#define START_MS (100 * DAY_MS)
#define MONTH_MINUTES (30 * 24 * 60)

/* Minutes count from the start of the month. */
#define SPAN(from, to)                                                                             \
    {                                                                                              \
        START_MS + (from)*MINUTE_MS, START_MS + (to)*MINUTE_MS                                     \
    }
#define ALLOCATED(gpus, from, to)                                                                  \
    {                                                                                              \
        .session = "job", .meter = GPU, .span = SPAN(from, to), .amount = (gpus)*INT64_C(1000)     \
    }
#define LEASED(gpus, from, to)                                                                     \
    {                                                                                              \
        .session = "job", .meter = GPU, .span = SPAN(from, to), .amount = (gpus)*INT64_C(1000),    \
        .leased_from_ms = START_MS + (from)*MINUTE_MS                                              \
    }

typedef struct {
    Price price;
    GString *found;
} Visit;

static void add_gpu_minutes(const SessionTime *session, void *data)
{
    const Visit *visit = data;
    Wide added = rounding_added_gpu_time(session, &visit->price);
    assert_true(added % (1000 * MINUTE_MS) == 0);
    list_add(visit->found, "%d", (int)(added / (1000 * MINUTE_MS)));
}

TEST(a_session_is_rounded_once_in_the_month_of_its_end)
{
    static const struct {
        const char *name;
        int64_t minimum_minutes, increment_minutes;
        Use uses[2];
        const char *gpu_minutes_added; /* empty if it is not rounded in this month */
    } cases[] = {
        {"no rounding", 0, 0, {ALLOCATED(1, 0, 7)}, "0"},
        {"under the minimum", 10, 0, {ALLOCATED(2, 0, 7)}, "6"},
        {"at the minimum", 10, 0, {ALLOCATED(2, 0, 10)}, "0"},
        {"at an increment", 0, 15, {ALLOCATED(1, 0, 30)}, "0"},
        {"past an increment", 0, 15, {ALLOCATED(1, 0, 31)}, "14"},
        {"the minimum is not rounded up", 20, 15, {ALLOCATED(1, 0, 7)}, "13"},
        {"at the mean number of GPUs", 0, 60, {ALLOCATED(1, 0, 10), ALLOCATED(3, 10, 20)}, "80"},
        {"a pause counts in the length", 0, 60, {ALLOCATED(3, 0, 10), ALLOCATED(3, 20, 30)}, "60"},
        {"begun in the month before", 0, 60, {ALLOCATED(1, -30, 10)}, "20"},
        {"ended with the month before", 0, 60, {ALLOCATED(1, -30, 0)}, ""},
        {"ends with this month", 0, 60, {ALLOCATED(1, MONTH_MINUTES - 10, MONTH_MINUTES)}, "50"},
        {"ends in the next month",
         0,
         60,
         {ALLOCATED(1, MONTH_MINUTES - 10, MONTH_MINUTES + 1)},
         ""},
        {"its start is out of sight", 0, 60, {ALLOCATED(1, -2890, 10)}, ""},
        {"a lease states its start", 0, 60, {LEASED(1, -2890, 10)}, "40"},
    };
    FOR_EACH(each, cases) {
        Rounding *rounding = rounding_new((Range)SPAN(0, MONTH_MINUTES));
        FOR_EACH(use, each->uses)
            if (use->meter)
                rounding_add(rounding, use, "H100", "H100", NULL);
        g_autoptr(GString) found = g_string_new(NULL);
        Price price = {.minimum_seconds = each->minimum_minutes * 60,
                       .increment_seconds = each->increment_minutes * 60};
        rounding_visit_ended(rounding, add_gpu_minutes, &(Visit){price, found});
        rounding_free(rounding);
        assert_case(each->name, found->str, each->gpu_minutes_added);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_session_is_rounded_once_in_the_month_of_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
