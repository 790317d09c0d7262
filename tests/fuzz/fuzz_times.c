/* A time that is read can be written and read again, and means what it does to GLib. */
#include "base/written_time.h"
#include "target.h"

static bool read_instant(const char *text, DateOrder order, const Zone *zone, int64_t *instant_ms)
{
    g_autoptr(GError) error = NULL;
    WrittenTime time;
    bool is_read = written_time_parse(text, order, &time, &error) &&
                   written_time_resolve(time, zone, instant_ms, &error);
    g_assert(is_read == !error);
    return is_read;
}

static void check_instant(const char *text, const Zone *zone, int64_t instant_ms)
{
    int64_t again_ms = 0;
    g_assert(read_instant(instant_format(instant_ms, zone).text, 0, zone_utc(), &again_ms));
    g_assert_cmpint(again_ms, ==, instant_ms);

    /* GLib reads a fraction as a double, and so may be a millisecond off. */
    g_autoptr(GDateTime) glibs = g_date_time_new_from_iso8601(text, NULL);
    if (glibs)
        g_assert_cmpint(ABS(g_date_time_to_unix(glibs) * SECOND_MS +
                            g_date_time_get_microsecond(glibs) / 1000 - instant_ms),
                        <=, 1);
}

static bool take_time(Blob input)
{
    static const char *const zones[] = {"UTC", "America/New_York", "Australia/Lord_Howe"};
    g_autofree char *text = text_of(input);
    Month month, again;
    bool accepted = month_parse(text, &month, NULL);
    if (accepted)
        g_assert(month_parse(month_format(month).text, &again, NULL) && again == month);
    for (DateOrder order = DATE_ORDER_UNSTATED; order <= DATE_ORDER_MONTH_FIRST; order++) {
        const Zone *zone = zone_find(zones[order], NULL);
        int64_t instant_ms;
        if (read_instant(text, order, zone, &instant_ms) &&
            range_contains((Range){INSTANT_MIN_MS, INSTANT_MAX_MS}, instant_ms)) {
            check_instant(text, zone, instant_ms);
            accepted = true;
        }
    }
    return accepted;
}

static void add_times(GPtrArray *seeds)
{
    add_texts(seeds, "2026-03", "2026-03-04T07:30:00.123Z", "20260304T073000+0545", "03/04/2026",
              "2026-03-04 24:00", "2026-11-01 01:30", "2026-03-08 02:30", "04.03.2026 15:30 GMT+8",
              "4th March 2026 at 3:30 p.m.", "Wed Mar 4 07:30:00 UTC 2026", "20260304153000",
              "2026-03-04 15:30:00 +0800 CST", "2026年3月4日 15时30分00秒", "2026/3/4 下午3:30",
              "2199-12-31T18:59:59-05:00", "1772609400.5", "1772609400000");
}

const Target times_target = {"times", take_time, add_times};
