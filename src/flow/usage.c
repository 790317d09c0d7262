#include "flow/usage.h"

#include "flow/counting.h"
#include "meter/meter.h"
#include "store/leases.h"
#include "store/usage.h"

typedef struct {
    Store *store;
    const char *tenant;
    Tally *tally;
    Metering metering;
} Reader;

typedef void (*ReadPart)(Reader *reader, Range range);

static void add_record(const Record *record, void *data)
{
    const Reader *reader = data;
    meter_record(reader->tally, record, reader->metering);
}

static void add_sum(const Usage *usage, void *reader)
{
    tally_add(((Reader *)reader)->tally, usage);
}

static void read_leases(Reader *reader, LeaseFilter filter, Range range)
{
    reader->metering = (Metering){.within = range};
    store_visit_leases(reader->store, reader->tenant, filter, range, add_record, reader);
}

static void read_requests(Reader *reader, Range range)
{
    reader->metering = (Metering){.within = range};
    store_visit_evidence(reader->store, reader->tenant, BATCH_REQUESTS, range, add_record, reader);
}

static void read_readings(Reader *reader, Range range)
{
    if (range_is_empty(range) || !store_has_evidence(reader->store, reader->tenant, BATCH_READINGS))
        return;
    g_autoptr(GArray) leased = leased_time(reader->store, reader->tenant, range);
    reader->metering = (Metering){.within = range, .leased = leased};
    store_visit_evidence(reader->store, reader->tenant, BATCH_READINGS, range, add_record, reader);
}

static void read_evidence(Reader *reader, Range range)
{
    read_readings(reader, range);
    read_requests(reader, range);
}

/* Fine windows hold what agents and requests reported. No calendar cuts through one. */
static void read_part_of_days(Reader *reader, Range range)
{
    read_leases(reader, LEASES_CLOSED, range);
    Range kept = {store_fine_windows_from_ms(reader->store), NEVER_MS};
    Range whole = range_whole_steps(range_overlap(range, kept), FINE_WINDOW_MS);
    if (range_is_empty(whole)) {
        read_evidence(reader, range);
        return;
    }
    read_evidence(reader, (Range){range.from_ms, whole.from_ms});
    store_visit_window_usage(reader->store, reader->tenant, FINE_WINDOW_MS, whole, add_sum, reader);
    read_evidence(reader, (Range){whole.to_ms, range.to_ms});
}

static void read_days(Reader *reader, Range range)
{
    store_visit_window_usage(reader->store, reader->tenant, DAY_MS, range, add_sum, reader);
}

static void read_session_days(Reader *reader, Range range)
{
    store_visit_session_usage(reader->store, reader->tenant, range, add_sum, reader);
}

/* Parts the range into the UTC days that no window's end cuts through, and the rest. */
static void read_by_days(Reader *reader, Range range, ReadPart read_whole, ReadPart read_rest)
{
    range = range_overlap(range, store_usage_extent(reader->store, reader->tenant));
    if (range_is_empty(range))
        return;
    int64_t read_until_ms = range.from_ms;
    for (Range days = range_whole_steps(range, DAY_MS); !range_is_empty(days);) {
        int64_t cut_ms = windows_next_cut_ms(tally_windows(reader->tally), days.from_ms);
        Range whole = {days.from_ms, floor_to(MIN(cut_ms, days.to_ms), DAY_MS)};
        if (!range_is_empty(whole)) {
            read_rest(reader, (Range){read_until_ms, whole.from_ms});
            read_whole(reader, whole);
            read_until_ms = whole.to_ms;
        }
        days.from_ms = MAX(whole.to_ms, days.from_ms + DAY_MS);
    }
    read_rest(reader, (Range){read_until_ms, range.to_ms});
}

static Range until_now(const Context *context, Range range)
{
    return range_overlap(range, (Range){0, context->now_ms});
}

void usage_read_tumbling(Context *context, const char *tenant, Range range, Tally *tally)
{
    g_assert(tally_windows(tally)->kind != WINDOWS_PRICED);
    Reader reader = {context->store, tenant, tally, {ALL_TIME, NULL, false}};
    read_by_days(&reader, range, read_days, read_part_of_days);
    read_leases(&reader, LEASES_OPEN, until_now(context, range));
}

void usage_read_sessions(Context *context, const char *tenant, Range range, Tally *tally)
{
    Reader reader = {context->store, tenant, tally, {ALL_TIME, NULL, false}};
    read_by_days(&reader, range, read_session_days, read_readings);
    read_requests(&reader, range);
    read_leases(&reader, LEASES_CLOSED, range);
    read_leases(&reader, LEASES_OPEN, until_now(context, range));
}
