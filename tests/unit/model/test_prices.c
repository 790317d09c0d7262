/* The price book, and the calendar that cuts a tenant's months. */
#include "model/price.h"
#include "model/tenant.h"
#include "support.h"

#define INPUT (&token_meters[TOKENS_INPUT])
#define CACHE_READ (&token_meters[TOKENS_CACHE_READ])

static PriceBook *book_of(const Price *prices, guint count)
{
    g_autoptr(GArray) array = g_array_new(false, false, sizeof(Price));
    return price_book_new(g_array_append_vals(array, prices, count), NULL);
}

TEST(the_latest_price_of_the_most_specific_kind_applies)
{
    static const Price prices[] = {
        {1, &meter_gpu_time, "H100", "acme", 500, 50},
        {2, &meter_gpu_time, "*", "acme", 400, 40},
        {3, &meter_gpu_time, "H100", "", 300, 30},
        {4, &meter_gpu_time, "h100", "", 200, 20},
        {5, &meter_gpu_time, "H100", "", 200, 21},
        {6, &meter_gpu_time, "*", "", 100, 10},
        {7, &meter_gpu_time, "*", "", 350, 11},
        {8, &meter_gpu_time, "H100", "", 600, 60},
        {9, INPUT, "llama", "", 0, 7},
        {10, CACHE_READ, "llama", "", 100, 0},
    };
    static const struct {
        const Meter *meter;
        const char *sku;
        PriceSpan span;
    } cases[] = {
        {&meter_gpu_time, "H100", {{0, 100}, PRICE_MISSING}},
        {&meter_gpu_time, "H100", {{100, 200}, 10}},
        {&meter_gpu_time, "H100", {{200, 300}, 21}}, /* of equals, the last loaded */
        {&meter_gpu_time, "h100", {{300, 400}, 30}}, /* a later "*" does not cut it */
        {&meter_gpu_time, "H100", {{400, 500}, 40}},
        {&meter_gpu_time, "H100", {{500, NEVER_MS}, 50}},
        {&meter_gpu_time, "A100", {{100, 350}, 10}},
        {&meter_gpu_time, "A100", {{400, NEVER_MS}, 40}},
        {&meter_memory, "H100", {{0, NEVER_MS}, PRICE_NOT_BILLED}},
        {INPUT, "qwen", {{0, NEVER_MS}, PRICE_MISSING}},
        {CACHE_READ, "llama", {{0, 100}, 7}}, /* the input price, until it has its own */
        {CACHE_READ, "llama", {{100, NEVER_MS}, 0}},
        {CACHE_READ, "qwen", {{0, NEVER_MS}, PRICE_MISSING}},
        {&token_meters[TOKENS_CACHE_WRITE], "llama", {{0, NEVER_MS}, 7}},
        {&token_meters[TOKENS_OUTPUT], "llama", {{0, NEVER_MS}, PRICE_NOT_BILLED}},
    };
    g_autoptr(PriceBook) book = book_of(prices, G_N_ELEMENTS(prices));
    FOR_EACH(each, cases) {
        int64_t ends_ms[] = {each->span.range.from_ms, each->span.range.to_ms - 1};
        FOR_EACH(instant_ms, ends_ms) {
            PriceSpan span =
                price_book_span(book, each->meter, each->sku, CLASS_ON_DEMAND, *instant_ms);
            assert_int_equal(span.nanos, each->span.nanos);
            assert_true(range_equal(span.range, each->span.range));
        }
    }
}

TEST(labels_have_their_place_in_the_precedence)
{
    static const Price prices[] = {
        {1, &meter_gpu_time, "*", "", 0, 1},
        {2, &meter_gpu_time, "H100", "", 0, 2},
        {3, &meter_gpu_time, "*", "", 0, 3, .labels = "qos=high,user=al"},
        {4, &meter_gpu_time, "*", "", 0, 4, .labels = "qos=high"},
        {5, &meter_gpu_time, "*", "", 0, 5, .labels = "api_key=k"},
        {6, &meter_gpu_time, "*", "acme", 100, 6},
        {7, &meter_gpu_time, "*", "", 0, 7, .price_class = CLASS_SPOT},
        {8, &meter_gpu_time, "*", "", 0, 8, .labels = "state=NODE_FAIL"},
    };
    static const struct {
        const char *labels, *tenant_labels;
        int64_t nanos, instant_ms;
        PriceClass price_class;
        const char *api_key;
    } cases[] = {
        {"", "", 2},
        {"user=al", "", 2},                   /* a price needs all of its labels */
        {"qos=HIGH", "", 2},                  /* values are compared exactly */
        {"project=x,qos=high", "", 4},        /* a label comes before the SKU */
        {"qos=high,user=al", "", 3},          /* more labels come before fewer */
        {"user=al", "qos=high", 3},           /* the tenant's fill in */
        {"qos=low", "qos=high", 2},           /* but even a value with no price hides them */
        {"qos=high", "", 5, .api_key = "k"},  /* of equals, the last loaded */
        {"qos=high,user=al", "", 6, 100},     /* the tenant comes before any number of labels */
        {"qos=high", "", 7, 100, CLASS_SPOT}, /* the class before both */
        {"state=NODE_FAIL", "", 8, 100, CLASS_SPOT}, /* and the state before all */
    };
    FOR_EACH(each, cases) {
        g_autoptr(PriceBook) book = book_of(prices, G_N_ELEMENTS(prices));
        price_book_set_tenant_labels(book, each->tenant_labels);
        PriceSpan span =
            price_book_span(price_book_for(book, each->labels, each->api_key), &meter_gpu_time,
                            "H100", each->price_class, each->instant_ms);
        assert_int_equal(span.nanos, each->nanos);
    }
}

static void check_month(const Calendar *calendar, Date date, const char *start, const char *end)
{
    Month month = month_of_date(date);
    assert_true(range_equal(calendar_month(calendar, month), (Range){at(start), at(end)}));
    assert_int_equal(calendar_month_at(calendar, at(start) - 1), month - 1);
    assert_int_equal(calendar_month_at(calendar, at(start)), month);
    assert_int_equal(calendar_month_at(calendar, at(end) - 1), month);
    assert_int_equal(calendar_month_at(calendar, at(end)), month + 1);
}

TEST(months_are_cut_in_the_tenants_zone)
{
    check_month(&(Calendar){zone_find("Europe/Copenhagen", NULL)}, (Date){2022, 7},
                "2022-06-30T22:00:00Z", "2022-07-31T22:00:00Z");
    check_month(&(Calendar){zone_find("America/New_York", NULL)}, (Date){2026, 3},
                "2026-03-01T05:00:00Z", "2026-04-01T04:00:00Z");
    check_month(&(Calendar){zone_find("Pacific/Kiritimati", NULL)}, (Date){2027, 1},
                "2026-12-31T10:00:00Z", "2027-01-31T10:00:00Z");
}

TEST(neighbours_abut_a_month_invoiced_in_another_zone)
{
    g_auto(Calendar) calendar = {zone_find("Asia/Shanghai", NULL),
                                 g_array_new(false, false, sizeof(InvoicedMonth))};
    InvoicedMonth january = {month_of_date((Date){2026, 1}),
                             {at("2026-01-01T00:00:00Z"), at("2026-02-01T00:00:00Z")}};
    g_array_append_val(calendar.invoiced, january);
    check_month(&calendar, (Date){2025, 12}, "2025-11-30T16:00:00Z", "2026-01-01T00:00:00Z");
    check_month(&calendar, (Date){2026, 1}, "2026-01-01T00:00:00Z", "2026-02-01T00:00:00Z");
    check_month(&calendar, (Date){2026, 2}, "2026-02-01T00:00:00Z", "2026-02-28T16:00:00Z");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_latest_price_of_the_most_specific_kind_applies),
        cmocka_unit_test(labels_have_their_place_in_the_precedence),
        cmocka_unit_test(months_are_cut_in_the_tenants_zone),
        cmocka_unit_test(neighbours_abut_a_month_invoiced_in_another_zone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
