/* From a month's usage to the parts of its lines. Amounts are in cents. */
#include "invoicing/documents/breakdown.h"
#include "support_billing.h"

#define AT(hour) (100 * DAY_MS + (hour)*HOUR_MS)
#define JOB(name, sku, gpus, from_hour, to_hour)                                                   \
    {                                                                                              \
        "acme", name, sku, GPU, {AT(from_hour), AT(to_hour)}, (gpus)*INT64_C(1000),                \
            .leased_from_ms = AT(from_hour)                                                        \
    }
#define REQUEST(key, count)                                                                        \
    {                                                                                              \
        "acme", "id", "llama", token_meters, {AT(1), AT(1) + 1}, count, .api_key = (key)           \
    }

static Tariff test_tariff(void)
{
    static const Price prices[] = {
        {1, GPU, "H100", "", 0, DOLLARS_NANOS(3), ""},
        {2, GPU, "H100", "", 0, DOLLARS_NANOS(1), "", .above = 100000},
        {3, GPU, "A100", "", 0, DOLLARS_NANOS(1), "", .minimum_seconds = 4 * 3600},
        {4, token_meters, "llama", "", 0, DOLLARS_NANOS(1), ""},
    };
    g_autoptr(GArray) book = ARRAY_OF(prices), aliases = g_array_new(false, false, sizeof(Alias));
    return tariff_new(book, NULL, aliases);
}

TEST(each_line_is_split_over_those_who_used_it)
{
    static const struct {
        const char *name;
        Use uses[3];
        const char *rows; /* each is a line, a name and an amount */
        int64_t discount_percent;
        Refund refund;
    } cases[] = {
        {"tiers are filled in order of time, not of name or arrival",
         {JOB("a", "H100", 1, 20, 30), JOB("b", "H100", 8, 10, 20), JOB("c", "H100", 8, 0, 10)},
         "0 c 24000; 0 b 6000; 1 b 6000; 1 a 1000"},
        {"jobs that run together reach the next tier together",
         {JOB("a", "H100", 4, 0, 20), JOB("b", "H100", 6, 0, 20)},
         "0 b 18000; 0 a 12000; 1 b 6000; 1 a 4000"},
        {"a tier that ends with a job",
         {JOB("a", "H100", 10, 0, 10), JOB("b", "H100", 1, 50, 51)},
         "0 a 30000; 1 b 100"},
        {"a refund over two tiers",
         {JOB("a", "H100", 10, 0, 11), JOB("b", "A100", 1, 0, 4)},
         "0 b 400; 1 a 30000; 2 a 1000; 3 a -6000; 4 a -1000",
         .refund = {"a", {AT(0), AT(3)}, 10000}},
        {"a minimum is the short job's alone",
         {JOB("long", "A100", 1, 0, 5), JOB("short", "A100", 1, 0, 1)},
         "0 long 500; 0 short 100; 1 short 300"},
        {"the cent that is left goes to the largest remainder",
         {REQUEST("a", 332000), REQUEST("b", 334000), REQUEST("c", 333000)},
         "0 b 34; 0 c 33; 0 a 33"},
        {"an exact amount stays exact",
         {REQUEST("a", 1000000), REQUEST("b", 4000), REQUEST("c", 3000)},
         "0 a 100; 0 b 1; 0 c 0"},
        {"a discount goes by cost",
         {JOB("a", "H100", 1, 0, 10), REQUEST("key", 10000000)},
         "0 a 3000; 1 key 1000; 2 a -300; 2 key -100",
         10},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Tariff) tariff = test_tariff();
        g_autoptr(GHashTable) refunds = refunds_new();
        if (cases[i].refund.session)
            refunds_add(refunds, &cases[i].refund);
        g_auto(Rating) rating = rating_new(&tariff, (Range){AT(0), AT(720)});
        rating.sessions.refunds = refunds;
        g_autoptr(Statement) statement =
            statement_new(&rating, (Split){.sessions = true, .api_keys = true});
        for (size_t j = 0; j < G_N_ELEMENTS(cases[i].uses) && cases[i].uses[j].meter; j++)
            statement_add(statement, &cases[i].uses[j]);
        Contract contract = {.discount_millionths = cases[i].discount_percent * 10000};
        statement_finish(statement, (MonthTerms){&dollars, contract}, (Tax){0});

        g_autoptr(Breakdown) breakdown = breakdown_new(rating.lines);
        assert_false(breakdown_adds_up(breakdown));
        breakdown_add(breakdown, &rating, statement, 1);
        assert_true(breakdown_adds_up(breakdown));
        g_autoptr(GArray) rows = breakdown_rows(breakdown);
        g_autoptr(GString) found = g_string_new(NULL);
        for (guint j = 0; j < rows->len; j++) {
            const BreakdownRow *row = &g_array_index(rows, BreakdownRow, j);
            list_add(found, "%u %s %d", row->line, row->id.name, (int)row->priced.amount);
        }
        if (!text_equal(found->str, cases[i].rows))
            fail_msg("%s: %s", cases[i].name, found->str);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_line_is_split_over_those_who_used_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
