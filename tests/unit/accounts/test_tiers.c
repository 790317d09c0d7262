/* How a month's quantities are split over the tiers of their prices. */
#include "accounts/pricing/tiers.h"
#include "support_billing.h"

#define TIER(dollars, above_hours, ...)                                                            \
    {                                                                                              \
        .meter = &meter_gpu_time, .nanos = DOLLARS_NANOS(dollars),                                 \
        .above = (above_hours)*INT64_C(1000), __VA_ARGS__                                          \
    }

static const Price graduated[] = {TIER(3, 0), TIER(2, 100), TIER(1, 200)};
static const Price raised[] = {TIER(6, 0), TIER(5, 100), TIER(4, 200)};
static const Price volume[] = {TIER(3, 0, .is_volume = true), TIER(2, 100, .is_volume = true),
                               TIER(1, 200, .is_volume = true)};
static const Price spot[] = {TIER(9, 0, .price_class = CLASS_SPOT),
                             TIER(8, 100, .price_class = CLASS_SPOT),
                             TIER(7, 200, .price_class = CLASS_SPOT)};
static const Price urgent[] = {TIER(6, 0, .labels = "qos=high"), TIER(5, 100, .labels = "qos=high"),
                               TIER(4, 200, .labels = "qos=high")};

/* GPU-hours under prices that start on a day. */
#define LOT(kind, sku, hours, prices, day)                                                         \
    {                                                                                              \
        kind, GPU, sku, {.schedule = {prices, 3}}, (day)*DAY_MS, (day)*DAY_MS,                     \
            .quantity = GPU_HOURS(hours)                                                           \
    }
#define USED(hours, prices) LOT(LINE_USAGE, "H100", hours, prices, 0)

TEST(lots_become_lines)
{
    static const struct {
        const char *name;
        Lot lots[3];
        const char *lines;
    } cases[] = {
        {"up to a threshold", {USED(100, graduated)}, "card_time H100 100 at 3"},
        {"just past it", {USED(101, graduated)}, "card_time H100 100 at 3; card_time H100 1 at 2"},
        {"through all tiers",
         {USED(250, graduated)},
         "card_time H100 100 at 3; card_time H100 100 at 2; card_time H100 50 at 1"},
        {"volume, up to a threshold", {USED(100, volume)}, "card_time H100 100 at 3"},
        {"volume, just past it", {USED(101, volume)}, "card_time H100 101 at 2"},
        {"a new price goes on counting",
         {LOT(LINE_USAGE, "H100", 50, raised, 15), USED(80, graduated)},
         "card_time H100 80 at 3; card_time H100 20 at 6; card_time H100 30 at 5"},
        {"each SKU counts alone",
         {USED(80, graduated), LOT(LINE_USAGE, "A100", 80, graduated, 0)},
         "card_time A100 80 at 3; card_time H100 80 at 3"},
        {"each class counts alone",
         {USED(80, spot), USED(80, graduated)},
         "card_time H100 80 at 3; card_time H100 80 at 9"},
        {"the prices for each set of labels count alone",
         {USED(120, urgent), USED(80, graduated)},
         "card_time H100 80 at 3; card_time H100 100 at 6; card_time H100 20 at 5"},
        {"a refund takes off the last hours",
         {LOT(LINE_REFUND, "H100", 30, graduated, 0), USED(110, graduated)},
         "card_time H100 100 at 3; card_time H100 10 at 2; card_time_refund H100 -20 at 3; "
         "card_time_refund H100 -10 at 2"},
        {"a refund does not lose a volume tier",
         {USED(110, volume), LOT(LINE_REFUND, "H100", 30, volume, 0)},
         "card_time H100 110 at 2; card_time_refund H100 -30 at 2"},
        {"rounding counts after usage and refunds",
         {LOT(LINE_ROUNDING, "H100", 15, graduated, 0), LOT(LINE_REFUND, "H100", 5, graduated, 0),
          USED(95, graduated)},
         "card_time H100 95 at 3; card_time_refund H100 -5 at 3; card_time_rounding H100 10 at 3; "
         "card_time_rounding H100 5 at 2"},
    };
    FOR_EACH(each, cases) {
        g_autoptr(GArray) lots = ARRAY_WHILE(each->lots, meter);
        g_autoptr(GArray) lines = g_array_new(false, false, sizeof(Line));
        g_autoptr(GArray) portions = g_array_new(false, false, sizeof(Portion));
        tiers_apply(lots, lines, portions);
        g_autoptr(GString) found = g_string_new(NULL);
        for (guint i = 0; i < lines->len; i++) {
            const Line *line = &g_array_index(lines, Line, i);
            assert_true(line->quantity % GPU_HOURS(1) == 0);
            list_add(found, "%s %s %d at %d", line_name(line), line->sku,
                     (int)(line->quantity / GPU_HOURS(1)),
                     (int)(line->price_nanos / DOLLARS_NANOS(1)));
        }
        assert_case(each->name, found->str, each->lines);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lots_become_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
