/* A document as rows of FOCUS. */
#include "invoicing/documents/focus.h"
#include "support_billing.h"

#define HOURS(kind, sku_name, hours, price)                                                        \
    {                                                                                              \
        kind, GPU, .sku = (sku_name), DOLLARS_NANOS(price), GPU_HOURS(hours),                      \
                   INT64_C(100) * (hours) * (price)                                                \
    }

typedef struct {
    const char *columns; /* the names of those to keep, with a space on each side */
    GString *rows;
} Kept;

static bool keep_row(void *context, const Cell *cells)
{
    const Kept *kept = context;
    g_autoptr(GString) row = g_string_new(NULL);
    for (size_t i = 0; focus_columns[i].name; i++) {
        g_autofree char *name = g_strdup_printf(" %s ", focus_columns[i].name);
        ShortText space;
        const char *text = cell_exact(focus_columns[i].type, &cells[i], &space);
        if (strstr(kept->columns, name))
            g_string_append_printf(row, "%s%s", row->len ? "|" : "", text ? text : "-");
    }
    list_add(kept->rows, "%s", row->str);
    return true;
}

TEST(each_priced_line_and_the_tax_give_a_row)
{
    static const struct {
        const char *name;
        Document totals;
        Line lines[2];
        const char *columns, *rows;
    } cases[] = {
        {"usage and tax",
         {.tax_terms = {200000}, 3000, 600, 3600},
         {HOURS(LINE_USAGE, "H100", 10, 3)},
         " BilledCost ChargeCategory ChargeClass ChargeDescription ChargeFrequency ",
         "30.00|Usage|-|GPU time: H100|Usage-Based; 6.00|Tax|-|Tax at 20%|One-Time"},
        {"GPU time",
         {.subtotal = 3000},
         {HOURS(LINE_USAGE, "H100", 10, 3)},
         " ConsumedQuantity ConsumedUnit PricingQuantity PricingUnit ServiceName SkuPriceId ",
         "36000|GPU-Seconds|10|GPU-Hours|GPU|card_time/H100/on_demand"},
        {"the id of a price has its class and its tier, but not its amount",
         {.subtotal = 300},
         {{LINE_USAGE, GPU, .sku = "H100", DOLLARS_NANOS(1), GPU_HOURS(1), 100,
           .price_class = CLASS_SPOT},
          {LINE_USAGE, GPU, .sku = "H100", DOLLARS_NANOS(2), GPU_HOURS(1), 200, .above = 100500}},
         " SkuPriceId PricingCategory SkuMeter SkuPriceDetails ",
         "card_time/H100/spot|Dynamic|card_time|{\"x_PriceClass\":\"spot\",\"x_TierAbove\":\"0\"}; "
         "card_time/H100/on_demand/above_100.5|Standard|card_time|"
         "{\"x_PriceClass\":\"on_demand\",\"x_TierAbove\":\"100.5\"}"},
        {"the list cost of tax is the tax on the list costs",
         {.tax_terms = {200000}, 1000, 200, 1200},
         {HOURS(LINE_USAGE, "A100", 10, 1)},
         " BilledCost ListCost PricingCategory ",
         "10.00|20|Standard; 2.00|4|-"},
        {"an adjustment in the tenant's favour is a credit",
         {0},
         {{LINE_ADJUSTMENT, .label = "outage", .amount = -300},
          {LINE_ADJUSTMENT, .label = "support", .amount = 300}},
         " BilledCost ChargeCategory ",
         "-3.00|Credit; 3.00|Adjustment"},
        {"a void note keeps the categories",
         {.revision = 1, .causes = CAUSE_VOID},
         {{LINE_ADJUSTMENT, .label = "outage", .amount = 300},
          {LINE_ADJUSTMENT, .label = "support", .amount = -300}},
         " BilledCost ChargeCategory ",
         "3.00|Credit; -3.00|Adjustment"},
        {"tokens",
         {.subtotal = 50},
         {{LINE_USAGE, &token_meters[TOKENS_INPUT], .sku = "llama", DOLLARS_NANOS(1), 500000, 50}},
         " ConsumedQuantity ConsumedUnit PricingQuantity PricingUnit ServiceName ",
         "500000|Tokens|0.5|1000000 Tokens|Inference"},
        {"refunds and rounding consume nothing",
         {.subtotal = -300},
         {HOURS(LINE_REFUND, "H100", -2, 3), HOURS(LINE_ROUNDING, "H100", 1, 3)},
         " ConsumedQuantity PricingQuantity SkuId ",
         "0|-2|card_time_refund/H100; 0|1|card_time_rounding/H100"},
        {"an amount on a correction",
         {.revision = 1, .subtotal = -300},
         {{LINE_DISCOUNT, .label = "10%", .amount = -300}},
         " BilledCost ChargeCategory ChargeClass ChargeFrequency SkuId ",
         "-3.00|Credit|Correction|One-Time|-"},
        {"a line that is not billed",
         {0},
         {{LINE_USAGE, &meter_memory, .sku = "H100", PRICE_NOT_BILLED, 1}},
         " BilledCost ",
         ""},
        {"only the tenant's own price differs from the list",
         {.subtotal = 5000},
         {HOURS(LINE_USAGE, "A100", 10, 1), HOURS(LINE_USAGE, "H100", 10, 4)},
         " ContractedCost ListCost ",
         "10|20; 40|40"},
        {"prices that include tax",
         {.tax_terms = {200000, true}, 2500, 500, 3000},
         {HOURS(LINE_USAGE, "H100", 10, 3)},
         " BilledCost ContractedCost ",
         "25.00|25; 5.00|5"},
    };
    static const Price prices[] = {{1, GPU, "H100", "", 0, DOLLARS_NANOS(3)},
                                   {2, GPU, "A100", "", 0, DOLLARS_NANOS(2)},
                                   {3, GPU, "A100", "acme", 0, DOLLARS_NANOS(1)}};
    g_autoptr(GArray) all = ARRAY_OF(prices), listed = array_of(prices, sizeof(Price), 2);
    g_autoptr(PriceBook) own_prices = price_book_new(all, NULL),
                         list_prices = price_book_new(listed, NULL);
    FOR_EACH(each, cases) {
        g_auto(Presented)
            presented = {each->totals, ARRAY_WHILE(each->lines, sku), .currency = dollars};
        presented.document.range = (Range){at("2026-03-01T00:00:00Z"), at("2026-04-01T00:00:00Z")};
        g_autoptr(GString) rows = g_string_new(NULL);
        g_autoptr(Breakdown) breakdown = breakdown_new(presented.lines);
        breakdown_add_rest(breakdown, "");
        assert_true(focus_export_document(&(FocusExport){"Issuer", own_prices, list_prices,
                                                         keep_row, &(Kept){each->columns, rows}},
                                          &presented, breakdown));
        assert_case(each->name, rows->str, each->rows);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_priced_line_and_the_tax_give_a_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
