/* The rules of the reports. */
#include "base/interval_set.h"
#include "invoicing/reports/ageing.h"
#include "invoicing/reports/availability.h"
#include "invoicing/reports/gpu_cost.h"
#include "invoicing/reports/revenue.h"
#include "model/price.h"
#include "model/sku.h"
#include "record/allocation.h"
#include "support_billing.h"

TEST(an_age_starts_the_instant_after_the_one_before)
{
    static const int64_t cases[][2] = {
        {-1, AGE_NOT_DUE},
        {0, AGE_UP_TO_30_DAYS},
        {30 * DAY_MS - 1, AGE_UP_TO_30_DAYS},
        {30 * DAY_MS, AGE_UP_TO_60_DAYS},
        {60 * DAY_MS, AGE_UP_TO_90_DAYS},
        {90 * DAY_MS - 1, AGE_UP_TO_90_DAYS},
        {90 * DAY_MS, AGE_OVER_90_DAYS},
        {900 * DAY_MS, AGE_OVER_90_DAYS},
    };
    FOR_EACH(each, cases)
        assert_int_equal(ageing_age_of(DAY_MS, DAY_MS + (*each)[0]), (*each)[1]);
}

TEST(receivables_are_as_they_stood_on_the_day)
{
    /* January's $100 is due on day 40, and credited by $10 on day 50. February's $70 is issued on
     * day 60, although $30 of it was paid on day 55. */
    const Document documents[] = {
        {.period = "01", .number = "A", .total = 100, .made_ms = 10 * DAY_MS, 40 * DAY_MS},
        {.period = "01", .number = "B", .total = -10, .made_ms = 50 * DAY_MS, 80 * DAY_MS},
        {.period = "02", .number = "C", .total = 70, .made_ms = 60 * DAY_MS, 90 * DAY_MS},
        DOCUMENT("03", "", 999)};
    WalletTransaction transactions[] = {PAYMENT(30, "C"), TOP_UP(500)};
    transactions[0].time_ms = 55 * DAY_MS;
    static const struct {
        int64_t day, amounts[AGES];
    } cases[] = {
        {10, {0}},         {11, {100}},
        {45, {0, 100}},    {56, {0, 90, 0, 0, 0, -30}},
        {70, {40, 0, 90}}, {130, {0, 0, 40, 0, 90}},
    };
    g_autoptr(GArray) issued = ARRAY_OF(documents), paid = ARRAY_OF(transactions);
    FOR_EACH(each, cases) {
        Wide sums[AGES] = {0};
        ageing_add(issued, paid, each->day * DAY_MS, each->day * DAY_MS, sums);
        for (Age age = 0; age < AGES; age++)
            assert_int_equal(sums[age], each->amounts[age]);
    }
}

static CoverageInterval covered(int64_t run, int from_hour, int to_hour, bool signed_off)
{
    return (CoverageInterval){
        {"n1", 1, run, 1, 1}, {from_hour * HOUR_MS, to_hour * HOUR_MS}, .signed_off = signed_off};
}

TEST(silence_is_neither_available_nor_switched_off)
{
    /* The agent dies at 4, is stopped at 8, and is silent from 12. The GPU is lost from 3 to 7. */
    const CoverageInterval intervals[] = {covered(1, 2, 4, false), covered(2, 5, 8, true),
                                          covered(3, 10, 12, false), covered(4, 11, 12, false)};
    static const struct {
        int from_hour, to_hour, has_failed, available, unreported;
    } cases[] = {{0, 20, false, 7, 9}, {0, 20, true, 4, 9}, {3, 6, false, 2, 1},
                 {8, 10, false, 0, 0}, {0, 2, false, 0, 0}, {15, 14, false, 0, 0}};
    g_autoptr(GArray) coverage = ARRAY_OF(intervals), failed = interval_set_new();
    interval_set_add(failed, (Range){3 * HOUR_MS, 7 * HOUR_MS});
    FOR_EACH(each, cases) {
        Availability found =
            availability_of(coverage, each->has_failed ? failed : NULL,
                            (Range){each->from_hour * HOUR_MS, each->to_hour * HOUR_MS});
        assert_int_equal(found.available_ms, each->available * HOUR_MS);
        assert_int_equal(found.unreported_ms, each->unreported * HOUR_MS);
    }
}

TEST(the_latest_cost_of_the_closest_name_applies)
{
    static const GpuCost loaded[] = {
        {"H100", 20, 2}, {"h100", 10, 1}, {"H100 PCIe", 30, 3}, {"*", 5, 9}, {"H100", 20, 4}};
    static const struct {
        const char *sku;
        int64_t instant_ms, nanos, next_ms;
    } cases[] = {{"H100", 4, -1, 5},
                 {"H100", 9, 9, 10},
                 {"H100", 10, 1, 20},
                 {"H100 PCIe", 29, 4, 30},
                 {"H100 PCIe", 30, 3, NEVER_MS}};
    g_autoptr(GArray) costs = ARRAY_OF(loaded);
    FOR_EACH(each, cases) {
        const GpuCost *cost = gpu_costs_find(costs, each->sku, "H100", each->instant_ms);
        assert_int_equal(cost ? cost->nanos : -1, each->nanos);
        assert_int_equal(gpu_costs_next_change_ms(costs, each->instant_ms), each->next_ms);
    }
    Wide slice_hour = GPU_HOURS(1) * sku_gpu_parts("a100-3g.20gb") * DOLLARS_NANOS(2);
    assert_int_equal(gpu_cost_amount(slice_hour, &dollars), 86);
    assert_int_equal(gpu_cost_amount(slice_hour, &yen), 1);
}

TEST(a_slice_belongs_to_its_gpu)
{
    static const char *const cases[][2] = {{"H200-1c.3g.71gb", "H200"},
                                           {"MI300X-CPX", "MI300X"},
                                           {"A10-4Q", "A10-4Q"},
                                           {"RTX-4090", "RTX-4090"}};
    FOR_EACH(each, cases) {
        g_autofree char *whole = sku_of_whole_gpu((*each)[0]);
        assert_string_equal(whole, (*each)[1]);
    }
}

static void assert_revenue(const GArray *revenue, const char *expected)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < revenue->len; i++) {
        const Line *line = &g_array_index(revenue, Line, i);
        list_add(list, "%s %s %d", *line->sku ? line->sku : line_name(line), line->labels,
                 (int)line->amount);
    }
    assert_string_equal(list->str, expected);
}

TEST(revenue_is_split_by_labels_without_its_tax)
{
    /* The prices include a tax of 25%. */
    const Line billed[] = {{LINE_USAGE, GPU, {"H100"}, 2, .amount = 1000},
                           {LINE_USAGE, GPU, {"h100"}, 3, .amount = 500},
                           {LINE_USAGE, GPU, {"A100"}, 1, .amount = 500},
                           {LINE_USAGE, &meter_memory, {"A100"}, PRICE_NOT_BILLED},
                           {LINE_DISCOUNT, NULL, {"10%"}, .amount = -200},
                           {LINE_ADJUSTMENT, NULL, {"outage"}, .amount = -50}};
    const Line parts[] = {{LINE_USAGE, GPU, {"H100"}, 2, .amount = 500, .labels = "p=a"},
                          {LINE_USAGE, GPU, {"H100"}, 2, .amount = 500, .labels = "p=b"},
                          {LINE_USAGE, GPU, {"h100"}, 3, .amount = 500, .labels = "p=a"},
                          {LINE_USAGE, GPU, {"A100"}, 1, .amount = 500, .labels = "p=a"},
                          {LINE_DISCOUNT, NULL, {"10%"}, .amount = -150, .labels = "p=a"},
                          {LINE_DISCOUNT, NULL, {"10%"}, .amount = -50, .labels = "p=b"}};
    g_autoptr(GArray) lines = ARRAY_OF(billed), labelled = ARRAY_OF(parts),
                      whole = g_array_new(false, false, sizeof(Line));
    revenue_add_document(whole, &(Document){.tax_terms = {250000, true}, .subtotal = 1400}, lines);
    g_autoptr(GArray) revenue = revenue_split(whole, labelled, "own");
    assert_revenue(revenue, "H100 p=a 800; H100 p=b 400; A100 p=a 400; discount p=a -120; "
                            "discount p=b -40; adjustment own -40");
    revenue_spread_discounts(revenue);
    assert_revenue(revenue, "H100 p=a 720; H100 p=b 360; A100 p=a 360; discount p=a 0; "
                            "discount p=b 0; adjustment own -40");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_age_starts_the_instant_after_the_one_before),
        cmocka_unit_test(receivables_are_as_they_stood_on_the_day),
        cmocka_unit_test(silence_is_neither_available_nor_switched_off),
        cmocka_unit_test(the_latest_cost_of_the_closest_name_applies),
        cmocka_unit_test(a_slice_belongs_to_its_gpu),
        cmocka_unit_test(revenue_is_split_by_labels_without_its_tax),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
