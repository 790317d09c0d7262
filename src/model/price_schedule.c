#include "model/price.h"

#include <inttypes.h>

#include "model/sku.h"

const char *const class_names[] = {"on_demand", "spot", "reserved", NULL};

Schedule schedule_at(const GArray *prices, guint index)
{
    Schedule schedule = {&g_array_index(prices, Price, index), 1};
    while (index + schedule.count < prices->len && schedule.tiers[schedule.count].above > 0)
        schedule.count++;
    return schedule;
}

static bool is_monthly(const Price *price)
{
    return price->meter && price->meter->hourly;
}

bool schedule_equal(Schedule left, Schedule right)
{
    for (size_t i = 0; i < MIN(left.count, right.count); i++) {
        const Price *one = &left.tiers[i], *other = &right.tiers[i];
        if (one->nanos != other->nanos || is_monthly(one) != is_monthly(other) ||
            !text_equal(price_labels(one), price_labels(other)) || one->above != other->above ||
            one->price_class != other->price_class || one->is_volume != other->is_volume ||
            one->minimum_seconds != other->minimum_seconds ||
            one->increment_seconds != other->increment_seconds)
            return false;
    }
    return left.count == right.count;
}

bool price_has_same_dates(const Price *left, const Price *right)
{
    return left->from_ms == right->from_ms && left->from_month == right->from_month &&
           left->until_ms == right->until_ms && left->until_month == right->until_month;
}

int64_t schedule_nanos_above(Schedule schedule, int64_t above)
{
    while (schedule.tiers[schedule.count - 1].above > above)
        schedule.count--;
    return schedule.tiers[schedule.count - 1].nanos;
}

char *schedule_describe(Schedule schedule)
{
    if (schedule.count == 1 && schedule.tiers->nanos == PRICE_END_ROW)
        return g_strdup("end");
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < schedule.count; i++) {
        const Price *tier = &schedule.tiers[i];
        if (tier->above > 0)
            g_string_append_printf(text, ", above %s: ",
                                   decimal_format(tier->above, power_of_ten(TIER_PLACES), 0).text);
        g_string_append(text, decimal_format(tier->nanos, power_of_ten(PRICE_PLACES), 0).text);
    }
    Price first = schedule.count > 0 ? *schedule.tiers : (Price){0};
    if (is_monthly(&first))
        g_string_append(text, " (per month)");
    if (first.is_volume)
        g_string_append(text, " (volume)");
    if (first.minimum_seconds > 0)
        g_string_append_printf(text, " (at least %" PRId64 " s)", first.minimum_seconds);
    if (first.increment_seconds > 0)
        g_string_append_printf(text, " (in steps of %" PRId64 " s)", first.increment_seconds);
    return g_string_free(text, false);
}

char *price_describe_sku(const Price *price)
{
    return *price_labels(price) ? g_strdup_printf("%s [%s]", price->sku, price->labels)
                                : g_strdup(price->sku);
}

bool price_has_same_scope(const Price *left, const Price *right)
{
    return meter_hourly(left->meter) == meter_hourly(right->meter) &&
           sku_compare(left->sku, right->sku) == 0 && left->price_class == right->price_class &&
           text_equal(left->tenant, right->tenant) && text_equal(left->plan, right->plan) &&
           text_equal(price_labels(left), price_labels(right));
}
