#include "metering/live/windows.h"

static Range step_around(int64_t instant_ms, int64_t origin_ms, int64_t step_ms)
{
    int64_t from_ms = origin_ms + floor_to(instant_ms - origin_ms, step_ms);
    return (Range){from_ms, from_ms + step_ms};
}

/* Runs of `count` months, of which one starts in January. */
static Range months_around(const Calendar *calendar, int64_t instant_ms, int count)
{
    Month month = calendar_month_at(calendar, instant_ms);
    Month first = month - (month_first_day(month).month - 1) % count;
    return (Range){calendar_month(calendar, first).from_ms,
                   calendar_month(calendar, first + count).from_ms};
}

static Range calendar_window(const Windows *windows, int64_t instant_ms)
{
    switch (windows->kind) {
    case WINDOWS_NONE:
        return ALL_TIME;
    case WINDOWS_FINE:
        return step_around(instant_ms, 0, FINE_WINDOW_MS);
    case WINDOWS_UTC_DAY:
        return step_around(instant_ms, 0, DAY_MS);
    case WINDOWS_HOUR: {
        Range day = zone_day(windows->calendar->zone, instant_ms);
        return range_overlap(day, step_around(instant_ms, day.from_ms, HOUR_MS));
    }
    case WINDOWS_DAY:
        return zone_day(windows->calendar->zone, instant_ms);
    case WINDOWS_MONTH:
    case WINDOWS_PRICED:
        return calendar_month(windows->calendar, calendar_month_at(windows->calendar, instant_ms));
    case WINDOWS_QUARTER:
        return months_around(windows->calendar, instant_ms, 3);
    case WINDOWS_YEAR:
        return months_around(windows->calendar, instant_ms, 12);
    }
    g_assert_not_reached();
}

Range window_around(const Windows *windows, const Meter *meter, const char *sku, int64_t instant_ms)
{
    Range window = calendar_window(windows, instant_ms);
    if (windows->kind == WINDOWS_PRICED)
        return range_overlap(
            window,
            price_book_span(windows->prices, meter, sku, CLASS_ON_DEMAND, instant_ms).range);
    return window;
}

int64_t windows_next_cut_ms(const Windows *windows, int64_t instant_ms)
{
    int64_t cut_ms = calendar_window(windows, instant_ms).to_ms;
    int64_t change_ms = windows->kind == WINDOWS_PRICED
                            ? price_book_next_change_ms(windows->prices, instant_ms)
                            : NEVER_MS;
    return MIN(cut_ms, change_ms);
}
