#include "metering/live/usage_flow.h"

#include "metering/live/allocations_sql.h"
#include "metering/live/event_reading_flow.h"
#include "metering/live/label_finder_flow.h"
#include "metering/live/leases_sql.h"
#include "metering/live/meter.h"
#include "metering/live/samples_flow.h"
#include "metering/live/usage_sql.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/kernel/expired_time_sql.h"

typedef struct {
    Store *store;
    const char *tenant;
    Tally *tally;
    Metering metering;
    GHashTable *extents; /* of Range: from each session's first allocation to its last */
    LabelFinder *finder; /* NULL if labels do not matter */
    LabelChoice choice;
    const PricedLabels *priced; /* while events are moved to the rows of their labels */
} Reader;

typedef void (*ReadPart)(Reader *reader, Range range);

/* Those of the labels by which usage is kept apart, which the caller frees. NULL if the usage is
 * not wanted. */
static char *choose(const Reader *reader, const char *labels)
{
    return labels_match(labels, reader->choice.filter) ? labels_select(labels, reader->choice.names)
                                                       : NULL;
}

static const char *labels_of(const Reader *reader, const Record *record)
{
    return record_is_event(record)
               ? label_finder_of_event(reader->finder, record)
               : label_finder_of_session(reader->finder, record->session,
                                         record->type == RECORD_LEASE ? record->lease.labels
                                                                      : NULL);
}

static void add_record(const Reader *reader, AttributedRecord attributed)
{
    g_autofree char *labels =
        reader->finder ? choose(reader, labels_of(reader, &attributed.record)) : NULL;
    attributed.labels = labels;
    if (labels || !reader->finder)
        meter_record(reader->tally, &attributed, reader->metering);
}

static void add_lease_segment(const LeaseSegment *segment, void *reader)
{
    add_record(reader, meter_attributed_segment(segment));
}

static void add_event(const Record *event, void *reader)
{
    add_record(reader, (AttributedRecord){((Reader *)reader)->tenant, *event});
}

static void add_sample(const SampleRecord *sample, const Allocation *allocation,
                       const Batch *batch G_GNUC_UNUSED, void *reader)
{
    add_record(reader, meter_attributed_sample(sample, allocation));
}

static void add_sum(const Usage *sum, void *data)
{
    const Reader *reader = data;
    const Range *extent =
        reader->extents ? g_hash_table_lookup(reader->extents, sum->session) : NULL;
    Usage usage = *sum;
    if (extent)
        usage.used = range_overlap(usage.used, *extent);
    g_autofree char *labels =
        !reader->finder ? NULL
        : *usage.session
            ? choose(reader, label_finder_of_session(reader->finder, usage.session, NULL))
            : choose(reader, label_finder_of_tenant(reader->finder));
    usage.labels = labels;
    if (labels || !reader->finder)
        tally_add(reader->tally, &usage);
}

static void read_lease_segments(Reader *reader, LeaseSegmentFilter filter, Range range)
{
    reader->metering = (Metering){.within = range};
    store_visit_lease_segments(reader->store, reader->tenant, filter, range, add_lease_segment,
                               reader);
}

static void read_allocations(Reader *reader, Range range)
{
    if (range_is_empty(range))
        return;
    g_autoptr(GArray) allocations = store_list_allocations_of(reader->store, reader->tenant, range);
    reader->metering = (Metering){.within = range};
    for (guint i = 0; i < allocations->len; i++) {
        const Allocation *allocation = &g_array_index(allocations, Allocation, i);
        add_record(reader, meter_attributed_allocation(allocation));
        if (!reader->extents || allocation->attribution.match_status == MATCH_DUPLICATE)
            continue;
        const Range *known = g_hash_table_lookup(reader->extents, allocation_session(allocation));
        Range extent = range_hull(known ? *known : NO_TIME, allocation->seen.span);
        g_hash_table_insert(reader->extents, (char *)allocation_session(allocation),
                            g_memdup2(&extent, sizeof extent));
    }
}

static void read_samples(Reader *reader, Range range)
{
    if (range_is_empty(range))
        return;
    g_autoptr(GArray) allocations = store_list_allocations_of(reader->store, reader->tenant, range);
    reader->metering = (Metering){.within = range};
    samples_visit(reader->store, allocations, range, add_sample, reader);
}

static void read_events(Reader *reader, Range range)
{
    reader->metering = (Metering){.within = range};
    events_visit(reader->store, reader->tenant, range, add_event, reader);
}

static void read_evidence(Reader *reader, Range range)
{
    read_samples(reader, range);
    read_events(reader, range);
}

static Range whole_fine_windows(const Reader *reader, Range range)
{
    Range kept = {store_fine_windows_from_ms(reader->store), NEVER_MS};
    return range_whole_steps(range_overlap(range, kept), FINE_WINDOW_MS);
}

/* The 5-minute windows hold samples and events. No time zone's day or hour cuts through one. */
static void read_part_of_days(Reader *reader, Range range)
{
    read_lease_segments(reader, LEASE_SEGMENTS_CLOSED, range);
    read_allocations(reader, range);
    Range whole = whole_fine_windows(reader, range);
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

/* Splits the range into the UTC days that no window's end cuts through, and the rest. */
static void read_by_days(Reader *reader, Range range, ReadPart read_whole, ReadPart read_rest)
{
    range = range_overlap(range, store_usage_extent(reader->store, reader->tenant));
    if (range_is_empty(range))
        return;
    int64_t read_until_ms = range.from_ms;
    for (Range days = range_whole_steps(range, DAY_MS); !range_is_empty(days);) {
        const Windows *windows = tally_windows(reader->tally);
        int64_t cut_ms = windows->kind == WINDOWS_UTC_DAY
                             ? days.to_ms
                             : windows_next_cut_ms(windows, days.from_ms);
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

static Range with_evidence(const Context *context, Range range)
{
    return range_overlap(range, (Range){store_totals_until_ms(context->store), NEVER_MS});
}

/* Expired time has only a total for each UTC day. It goes whole to the window in which it starts,
 * and is left out if windows are shorter than a day. */
static void read_totals(Reader *reader, Range range)
{
    WindowKind kind = tally_windows(reader->tally)->kind;
    range.to_ms = MIN(range.to_ms, store_totals_until_ms(reader->store));
    if (!range_is_empty(range) && kind != WINDOWS_FINE && kind != WINDOWS_HOUR)
        read_days(reader, range);
}

void usage_read_allocated(Context *context, const char *tenant, Range range, Tally *tally)
{
    Reader reader = {context->store, tenant, tally};
    read_allocations(&reader, range);
    read_lease_segments(&reader, LEASE_SEGMENTS_CLOSED, range);
    read_lease_segments(&reader, LEASE_SEGMENTS_OPEN, until_now(context, range));
}

void usage_read_tumbling(Context *context, const char *tenant, Range range, Tally *tally)
{
    g_assert(tally_windows(tally)->kind != WINDOWS_PRICED);
    Reader reader = {context->store, tenant, tally};
    read_totals(&reader, range);
    range = with_evidence(context, range);
    read_by_days(&reader, range, read_days, read_part_of_days);
    read_lease_segments(&reader, LEASE_SEGMENTS_OPEN, until_now(context, range));
}

static void read_sessions(Context *context, Reader reader, Range range)
{
    g_autoptr(GHashTable) extents = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    reader.extents = extents;
    range = with_evidence(context, range);
    read_allocations(&reader, range);
    read_by_days(&reader, range, read_session_days, read_samples);
    read_events(&reader, range);
    read_lease_segments(&reader, LEASE_SEGMENTS_CLOSED, range);
    read_lease_segments(&reader, LEASE_SEGMENTS_OPEN, until_now(context, range));
}

void usage_read_sessions(Context *context, const char *tenant, Range range, Tally *tally)
{
    read_sessions(context, (Reader){context->store, tenant, tally}, range);
}

void usage_read_by_labels(Context *context, const char *tenant, Range range, LabelChoice choice,
                          Tally *tally)
{
    g_autoptr(LabelFinder) finder = label_finder_new(context->store, tenant, EPOCH_LATEST);
    Reader reader = {context->store, tenant, tally, .finder = finder, .choice = choice};
    if (tally_windows(tally)->kind != WINDOWS_PRICED)
        read_totals(&reader, range);
    read_sessions(context, reader, range);
}

static void move_event(const Record *event, void *data)
{
    const Reader *reader = data;
    g_autofree char *labels = priced_labels_reduce(reader->priced, record_labels(event),
                                                   event_api_key(event), event->span.from_ms);
    if (!*labels)
        return;
    AttributedRecord attributed = {reader->tenant, *event};
    meter_record(reader->tally, &attributed, (Metering){ALL_TIME, .subtracts = true});
    attributed.labels = labels;
    meter_record(reader->tally, &attributed, (Metering){ALL_TIME});
}

static void move_sum(const Usage *sum, void *data)
{
    const Reader *reader = data;
    tally_add(reader->tally, sum);
    Usage taken = *sum;
    taken.labels = NULL;
    taken.quantity = -sum->quantity;
    taken.weight = -sum->weight;
    tally_add(reader->tally, &taken);
}

static void move_events(Reader *reader, Range range)
{
    events_visit(reader->store, reader->tenant, range, move_event, reader);
}

static void move_days(Reader *reader, Range range)
{
    store_visit_labelled_usage(reader->store, reader->tenant, DAY_MS, range, move_sum, reader);
}

static void move_part_of_days(Reader *reader, Range range)
{
    Range whole = whole_fine_windows(reader, range);
    if (range_is_empty(whole)) {
        move_events(reader, range);
        return;
    }
    move_events(reader, (Range){range.from_ms, whole.from_ms});
    store_visit_labelled_usage(reader->store, reader->tenant, FINE_WINDOW_MS, whole, move_sum,
                               reader);
    move_events(reader, (Range){whole.to_ms, range.to_ms});
}

void usage_read_priced(Context *context, const char *tenant, Range range,
                       const PricedLabels *priced, Tally *tally)
{
    usage_read_tumbling(context, tenant, range, tally);
    if (!priced)
        return;
    range = with_evidence(context, range);
    g_autoptr(PricedLabels) stored = store_load_priced_labels(context->store);
    Reader reader = {context->store, tenant, tally, .priced = priced};
    if (stored && priced_labels_cover(stored, priced, range))
        read_by_days(&reader, range, move_days, move_part_of_days);
    else
        move_events(&reader, range);
}

void usage_read_sampled(Context *context, const char *tenant, Range range, Tally *tally)
{
    read_by_days(&(Reader){context->store, tenant, tally}, with_evidence(context, range),
                 read_session_days, read_samples);
}

typedef struct {
    Range range;
    int64_t now_ms;
    UseVisitor visit;
    void *data;
    bool with_resources;
} Visiting;

static void visit_use(const Visiting *visiting, Use use)
{
    use.span = range_overlap(use.span, visiting->range);
    if (!range_is_empty(use.span))
        visiting->visit(&use, visiting->data);
}

static void visit_lease_segment(const LeaseSegment *segment, void *data)
{
    const Visiting *visiting = data;
    Range span = segment->span;
    span.to_ms = MIN(span.to_ms, segment->is_open ? visiting->now_ms : NEVER_MS);
    Use use = {segment->tenant,
               segment->session,
               segment->sku,
               &meter_gpu_time,
               span,
               segment->milligpus,
               .leased_from_ms = span.from_ms,
               .part = lease_segment_part(segment),
               .labels = segment->labels};
    if (use.amount > 0)
        visit_use(visiting, use);
    for (int kind = 0; visiting->with_resources && kind < RESOURCE_KINDS; kind++) {
        use.meter = &resource_meters[kind];
        use.model = use.meter->sku;
        use.amount = segment->resources[kind];
        if (use.amount > 0)
            visit_use(visiting, use);
    }
}

static void visit_held(Context *context, const char *tenant, Visiting visiting)
{
    Range range = visiting.range;
    store_visit_lease_segments(context->store, tenant, LEASE_SEGMENTS_ALL, range,
                               visit_lease_segment, &visiting);
    g_autoptr(GArray) allocations = store_list_allocations_of(context->store, tenant, range);
    for (guint i = 0; i < allocations->len; i++) {
        const Allocation *allocation = &g_array_index(allocations, Allocation, i);
        if (allocation->attribution.match_status == MATCH_BILLED)
            visit_use(&visiting,
                      (Use){allocation->attribution.tenant, allocation_session(allocation),
                            allocation->seen.sku, &meter_gpu_time, allocation->seen.span,
                            allocation->seen.milligpus,
                            .part = attribution_part(allocation->attribution)});
    }
}

void usage_visit_allocated(Context *context, const char *tenant, Range range, UseVisitor visit,
                           void *data)
{
    visit_held(context, tenant, (Visiting){range, context->now_ms, visit, data, false});
}

void usage_visit_reserved(Context *context, const char *tenant, Range range, UseVisitor visit,
                          void *data)
{
    visit_held(context, tenant, (Visiting){range, context->now_ms, visit, data, true});
}

static void add_open_lease(const LeaseSegment *segment, void *extent)
{
    *(Range *)extent = range_hull(*(Range *)extent, (Range){segment->span.from_ms, NEVER_MS});
}

Range usage_extent(Context *context, const char *tenant)
{
    Range extent = store_usage_extent(context->store, tenant);
    store_visit_lease_segments(context->store, tenant, LEASE_SEGMENTS_OPEN, ALL_TIME,
                               add_open_lease, &extent);
    return until_now(context, extent);
}
