#include "model/billing_start.h"

bool billing_start_parse(const char *text, DateOrder order, const Zone *zone, ShortText *start,
                         GError **error)
{
    g_autofree char *narrow = g_strstrip(text_narrow(text));
    if (g_ascii_strcasecmp(narrow, BILLING_START_NONE) == 0) {
        *start = text_excerpt(BILLING_START_NONE);
        return true;
    }
    Month month = month_of_period(narrow);
    WrittenTime time = {month ? date_to_wall_ms(month_first_day(month)) : 0};
    if (!month && !written_time_parse(narrow, order, &time, error))
        return false;
    bool is_date = !time.has_offset && time.wall_ms % DAY_MS == 0;
    int64_t instant_ms = time.wall_ms;
    if (!is_date && !written_time_resolve(time, zone, &instant_ms, error))
        return false;
    if (!range_contains((Range){INSTANT_MIN_MS, INSTANT_MAX_MS}, instant_ms))
        return fail(error, ERROR_INPUT, "is outside the years 2000 to 2199");
    *start = instant_format(instant_ms, zone_utc());
    if (is_date)
        start->text[strlen("2026-03-01")] = '\0';
    return true;
}

static const Zone *zone_of_month(const Calendar *calendar, Month month)
{
    const Zone *zone = NULL;
    for (guint i = 0; calendar->invoiced && i < calendar->invoiced->len; i++)
        if (g_array_index(calendar->invoiced, InvoicedMonth, i).month == month)
            zone = zone_find(g_array_index(calendar->invoiced, InvoicedMonth, i).timezone, NULL);
    return zone ? zone : calendar->zone;
}

int64_t billing_start_ms(const char *start, const Calendar *calendar)
{
    WrittenTime time;
    if (!g_ascii_isdigit(*start) || !written_time_parse(start, DATE_ORDER_UNSTATED, &time, NULL))
        return 0;
    if (time.has_clock)
        return time.wall_ms - time.offset_ms;
    Date date = date_from_wall_ms(time.wall_ms);
    Month month = month_of_date(date);
    return date.day == 1 ? calendar_month(calendar, month).from_ms
                         : zone_midnight_ms(zone_of_month(calendar, month), date);
}
