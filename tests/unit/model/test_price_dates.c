/* Prices that end, and prices that start with a tenant's month. */
#include "invoicing/proofs/proof_prices.h"
#include "model/price_dates.h"
#include "support.h"

#define GPU (&meter_gpu_time)
#define DECEMBER month_of_date((Date){2026, 12})

static GArray *array_of(const Price *prices, guint count)
{
    return g_array_append_vals(g_array_new(false, false, sizeof(Price)), prices, count);
}

static int64_t nanos_at(const GArray *stored, const Calendar *calendar, const char *time)
{
    g_autoptr(GArray) prices = prices_resolve(stored, calendar);
    g_autoptr(PriceBook) book = price_book_new(prices, NULL);
    return price_book_span(book, GPU, "H100", CLASS_ON_DEMAND, at(time)).nanos;
}

TEST(a_month_starts_with_each_tenants_own)
{
    int64_t first_ms = at("2026-12-01T00:00:00Z");
    const Price prices[] = {
        {1, GPU, "H100", "", 0, 249, ""},
        {2, GPU, "H100", "", first_ms, 999, ""}, /* The next row takes its place in every zone. */
        {3, GPU, "H100", "", first_ms, 299, "", .from_month = DECEMBER,
         .until_month = DECEMBER + 1},
    };
    static const struct {
        const char *zone, *time;
        int64_t nanos;
    } cases[] = {
        {"America/Los_Angeles", "2026-12-01T07:59:59.999Z", 249},
        {"America/Los_Angeles", "2026-12-01T08:00:00Z", 299},
        {"America/Los_Angeles", "2027-01-01T07:59:59.999Z", 299},
        {"America/Los_Angeles", "2027-01-01T08:00:00Z", 249},
        {"Asia/Shanghai", "2026-11-30T15:59:59.999Z", 249},
        {"Asia/Shanghai", "2026-11-30T16:00:00Z", 299},
        {"Asia/Shanghai", "2026-12-01T00:00:00Z", 299},
        {"Asia/Shanghai", "2026-12-31T16:00:00Z", 249},
    };
    g_autoptr(GArray) stored = array_of(prices, G_N_ELEMENTS(prices));
    FOR_EACH(each, cases)
        assert_int_equal(nanos_at(stored, &(Calendar){zone_find(each->zone, NULL)}, each->time),
                         each->nanos);

    g_auto(Calendar) moved = {zone_find("Asia/Shanghai", NULL),
                              g_array_new(false, false, sizeof(InvoicedMonth))};
    InvoicedMonth november = {DECEMBER - 1, {at("2026-11-01T00:00:00Z"), first_ms}};
    g_array_append_val(moved.invoiced, november);
    assert_int_equal(nanos_at(stored, &moved, "2026-11-30T23:59:59.999Z"), 249);
    assert_int_equal(nanos_at(stored, &moved, "2026-12-01T00:00:00Z"), 299);
}

TEST(each_row_has_a_status)
{
    static const Price prices[] = {
        {1, GPU, "H100", "", 0, 1, ""},
        {2, GPU, "H100", "", 100, 2, ""},
        {3, GPU, "H100", "", 100, 3, "", .above = 5},
        {4, GPU, "H100", "", 200, 4, "", .until_ms = 300},
        {5, GPU, "H100", "", 400, 5, ""},
        {6, GPU, "H100", "", 400, 6, ""},
        {7, GPU, "H100", "acme", 0, 7, ""},
        {8, GPU, "H100", "acme", 100, 8, ""},
        {9, GPU, "h100", "acme", 300, PRICE_END_ROW, ""},
        {10, GPU, "H100", "acme", 500, 10, ""},
        {11, GPU, "H100", "acme", 500, PRICE_END_ROW, ""},
    };
    /* The first letter of the status of each row but the end rows. */
    static const struct {
        int64_t now_ms;
        const char *letters;
    } cases[] = {{99, "iuuucuiue"}, {200, "rrricurie"}, {300, "riiecuree"}, {400, "rrreciree"}};
    g_autoptr(GArray) stored = array_of(prices, G_N_ELEMENTS(prices));
    g_autoptr(GArray) resolved = prices_resolve(stored, &(Calendar){zone_utc()});
    FOR_EACH(each, cases) {
        g_autofree PriceStatus *statuses = prices_statuses(resolved, each->now_ms);
        char letters[G_N_ELEMENTS(prices)] = "";
        for (guint i = 0; i < resolved->len; i++)
            letters[i] = *price_status_names[statuses[i]];
        assert_string_equal(letters, each->letters);
    }
}

enum {
    ROWS = 12,
    INSTANTS = 8
};

static GArray *random_prices(GRand *random)
{
    GArray *prices = g_array_new(false, false, sizeof(Price));
    for (int i = 0; i < ROWS; i++) {
        int whose = g_rand_int_range(random, 0, 4), shape = g_rand_int_range(random, 0, 4);
        Price price = {i,
                       GPU,
                       g_rand_int_range(random, 0, 4) ? "H100" : "*",
                       whose == 0 ? "acme" : "",
                       g_rand_int_range(random, shape == 0, INSTANTS),
                       shape == 0 ? PRICE_END_ROW : i,
                       whose == 1 ? "gold" : "",
                       g_rand_int_range(random, 0, 5) ? CLASS_ON_DEMAND : CLASS_SPOT};
        price.until_ms = shape == 1 ? price.from_ms + g_rand_int_range(random, 1, 4) : 0;
        g_array_append_val(prices, price);
    }
    return prices;
}

/* The rules of docs/prices.md, read row by row. */
static bool is_in_force(const Price *rows, const Price *row, int64_t now_ms)
{
    for (const Price *other = rows; other < rows + ROWS; other++) {
        bool is_cut = other->nanos == PRICE_END_ROW && other->from_ms > row->from_ms &&
                      other->from_ms <= now_ms;
        if (price_has_same_scope(row, other) &&
            (is_cut || (other->from_ms == row->from_ms && other > row)))
            return false;
    }
    return row->nanos != PRICE_END_ROW && row->from_ms <= now_ms &&
           (!row->until_ms || now_ms < row->until_ms);
}

static int64_t expected_spot_nanos(const Price *rows, int64_t now_ms)
{
    int64_t nanos = PRICE_MISSING, best_rank = -1;
    for (const Price *row = rows; row < rows + ROWS; row++) {
        int64_t rank = row->price_class * 100000 + (*row->tenant ? 10000 : 0) +
                       (*row->plan ? 1000 : 0) + (*row->sku != '*' ? 100 : 0) + row->from_ms;
        if (is_in_force(rows, row, now_ms) && rank > best_rank) {
            best_rank = rank;
            nanos = row->nanos;
        }
    }
    return nanos;
}

static void check_book(GArray *prices, const GArray *stored, Range range)
{
    g_autoptr(GArray) plans = g_array_new(false, false, sizeof(PlanStart));
    g_array_append_vals(plans, &(PlanStart){0, "gold"}, 1);
    g_autoptr(PriceBook) book = price_book_new(prices, plans);
    for (int64_t now_ms = range.from_ms; now_ms < range.to_ms; now_ms++) {
        PriceSpan span = price_book_span(book, GPU, "H100", CLASS_SPOT, now_ms);
        assert_int_equal(span.nanos, expected_spot_nanos((const Price *)stored->data, now_ms));
        assert_true(price_book_next_change_ms(book, now_ms) <= span.range.to_ms);
    }
}

TEST(random_ends_give_the_price_that_the_rules_give_and_so_do_a_proofs_prices)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 2000; i++) {
        g_autoptr(GArray) stored = random_prices(random);
        g_autoptr(GArray) resolved = prices_resolve(stored, &(Calendar){zone_utc()});
        check_book(resolved, stored, (Range){0, INSTANTS + 4});
        Range period = {i % INSTANTS, i % INSTANTS + 3};
        g_autoptr(GArray) proved = proof_prices_select(stored, &(Calendar){zone_utc()}, period);
        check_book(proved, stored, period);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_month_starts_with_each_tenants_own),
        cmocka_unit_test(each_row_has_a_status),
        cmocka_unit_test(random_ends_give_the_price_that_the_rules_give_and_so_do_a_proofs_prices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
