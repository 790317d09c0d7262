#include "model/price_dates.h"

#include "model/sku.h"

const char *const price_status_names[] = {"in_force", "upcoming", "replaced", "corrected",
                                          "ended",    "waiting",  NULL};

static int compare_schedules(gconstpointer left_item, gconstpointer right_item)
{
    const Price *left = ((const Schedule *)left_item)->tiers;
    const Price *right = ((const Schedule *)right_item)->tiers;
    int order = strcmp(meter_hourly(left->meter)->key, meter_hourly(right->meter)->key);
    order = order ? order : sku_compare(left->sku, right->sku);
    order = order ? order : g_strcmp0(left->tenant, right->tenant);
    order = order ? order : g_strcmp0(left->plan, right->plan);
    order = order ? order : strcmp(price_labels(left), price_labels(right));
    order = order ? order : compare_int64(left->price_class, right->price_class);
    return order ? order : compare_int64(left->from_ms, right->from_ms);
}

GArray *prices_sort_schedules(const GArray *prices)
{
    GArray *schedules = g_array_new(false, false, sizeof(Schedule));
    Schedule schedule = {0};
    for (guint i = 0; i < prices->len; i += (guint)schedule.count) {
        schedule = schedule_at(prices, i);
        g_array_append_val(schedules, schedule);
    }
    g_array_sort(schedules, compare_schedules); /* which is stable */
    return schedules;
}

static size_t index_of(const GArray *prices, Schedule schedule)
{
    return (size_t)(schedule.tiers - (const Price *)prices->data);
}

typedef struct {
    int64_t instant_ms, month;
} Bound;

#define NO_END ((Bound){NEVER_MS})

static Bound bound_in(const Calendar *calendar, int64_t instant_ms, int64_t month)
{
    return (Bound){month ? calendar_month(calendar, (Month)month).from_ms : instant_ms, month};
}

static Bound earlier_of(Bound left, Bound right)
{
    return right.instant_ms < left.instant_ms ? right : left;
}

static void set_bounds(Price *price, Bound from, Bound until)
{
    price->from_ms = from.instant_ms;
    price->from_month = from.month;
    price->until_ms = until.instant_ms == NEVER_MS ? 0 : until.instant_ms;
    price->until_month = until.month;
}

/* Walks each scope from its last row to its first, since a row shortens only those before it. */
static void resolve_bounds(GArray *resolved, const GArray *stored, const Calendar *calendar)
{
    g_autoptr(GArray) schedules = prices_sort_schedules(stored);
    const Price *later = NULL;
    Bound from = {0}, until = NO_END, scope_end = NO_END;
    for (guint i = schedules->len; i-- > 0;) {
        Schedule schedule = g_array_index(schedules, Schedule, i);
        const Price *price = schedule.tiers;
        bool has_later = later && price_has_same_scope(later, price);
        if (!has_later)
            scope_end = NO_END;
        if (!has_later || later->from_ms != price->from_ms) {
            from = bound_in(calendar, price->from_ms, price->from_month);
            until = bound_in(calendar, price_end_ms(price), price->until_month);
        }
        if (price->nanos == PRICE_END_ROW)
            scope_end = earlier_of(scope_end, from);
        for (size_t tier = 0; tier < schedule.count; tier++)
            set_bounds(&g_array_index(resolved, Price, index_of(stored, schedule) + tier), from,
                       earlier_of(until, scope_end));
        later = price;
    }
}

static bool needs_resolving(const GArray *stored)
{
    for (guint i = 0; i < stored->len; i++) {
        const Price *price = &g_array_index(stored, Price, i);
        if (price->from_month || price->until_ms || price->until_month ||
            price->nanos == PRICE_END_ROW)
            return true;
    }
    return false;
}

GArray *prices_resolve(const GArray *stored, const Calendar *calendar)
{
    GArray *resolved = g_array_copy((GArray *)stored);
    if (!needs_resolving(stored))
        return resolved;
    resolve_bounds(resolved, stored, calendar);
    Price *rows = (Price *)resolved->data;
    guint kept = 0;
    for (guint i = 0; i < resolved->len; i++)
        if (rows[i].nanos != PRICE_END_ROW)
            rows[kept++] = rows[i];
    return g_array_set_size(resolved, kept);
}

/* A price that is over is judged at its last moment, and an upcoming one at its first. */
static PriceStatus status_of(const Schedule *schedule, const Schedule *end, int64_t now_ms)
{
    const Price *price = schedule->tiers;
    if (price_end_ms(price) <= price->from_ms)
        return PRICE_ENDED;
    int64_t judged_ms = CLAMP(now_ms, price->from_ms, price_end_ms(price) - 1);
    for (const Schedule *later = schedule + 1;
         later < end && price_has_same_scope(price, later->tiers) &&
         later->tiers->from_ms <= judged_ms;
         later++)
        if (judged_ms < price_end_ms(later->tiers))
            return later->tiers->from_ms == price->from_ms &&
                           price_end_ms(later->tiers) >= price_end_ms(price)
                       ? PRICE_CORRECTED
                       : PRICE_REPLACED;
    return now_ms < judged_ms ? PRICE_UPCOMING : now_ms > judged_ms ? PRICE_ENDED : PRICE_IN_FORCE;
}

PriceStatus *prices_statuses(const GArray *resolved, int64_t now_ms)
{
    PriceStatus *statuses = g_new0(PriceStatus, resolved->len + 1);
    g_autoptr(GArray) schedules = prices_sort_schedules(resolved);
    const Schedule *sorted = (const Schedule *)schedules->data;
    for (guint i = 0; i < schedules->len; i++) {
        PriceStatus status = status_of(&sorted[i], sorted + schedules->len, now_ms);
        for (size_t tier = 0; tier < sorted[i].count; tier++)
            statuses[index_of(resolved, sorted[i]) + tier] = status;
    }
    return statuses;
}

ShortText price_date_format(int64_t instant_ms, int64_t month, const Zone *zone)
{
    return month        ? month_format((Month)month)
           : instant_ms ? instant_format(instant_ms, zone)
                        : text_excerpt("always");
}

int64_t price_first_effect_ms(const Price *price)
{
    return price->from_month ? month_middle((Month)price->from_month).from_ms : price->from_ms;
}
