#include "metering/ingest/scraped_device.h"

#include "base/interval_set.h"

enum {
    SAMPLES_PER_ALLOCATION_MAX = 4096
};

/* A holder's values in one scrape. */
typedef struct {
    SeriesHolder *holder;
    DcgmValues values;
} Row;

/* One device at one instant. */
typedef struct {
    int64_t time_ms;
    const char *model;
    Row own;           /* its holder is NULL if every series names a workload */
    GArray *workloads; /* of Row, in order of session */
} Scrape;

static int compare_points(gconstpointer left_item, gconstpointer right_item)
{
    const Point *left = left_item, *right = right_item;
    int order = compare_int64(left->time_ms, right->time_ms);
    if (order || left->holder == right->holder)
        return order;
    order = strcmp(left->holder->session, right->holder->session);
    return order ? order : strcmp(left->holder->owner, right->holder->owner);
}

static Row *row_for(Scrape *scrape, SeriesHolder *holder)
{
    GArray *rows = scrape->workloads;
    if (!holder->is_workload) {
        scrape->own.holder = holder;
        return &scrape->own;
    }
    if (rows->len == 0 || g_array_index(rows, Row, rows->len - 1).holder != holder)
        g_array_append_vals(rows, &(Row){holder, dcgm_values_unknown()}, 1);
    return &g_array_index(rows, Row, rows->len - 1);
}

/* Takes sorted points, and returns the position of the next scrape's first. */
static guint read_scrape(Scrape *scrape, const GArray *points, guint position)
{
    *scrape = (Scrape){g_array_index(points, Point, position).time_ms,
                       "",
                       {NULL, dcgm_values_unknown()},
                       g_array_set_size(scrape->workloads, 0)};
    for (; position < points->len; position++) {
        const Point *point = &g_array_index(points, Point, position);
        if (point->time_ms != scrape->time_ms)
            break;
        int64_t *value = &row_for(scrape, point->holder)->values.of[point->field];
        *value = MAX(*value, point->value);
        if (point->model != scrape->model && strcmp(point->model, scrape->model) > 0)
            scrape->model = point->model;
    }
    return position;
}

/* With no row of the device's own, the workloads' rows are copies of that row. */
static DcgmValues values_of_device(const Scrape *scrape)
{
    DcgmValues values = scrape->own.values;
    for (DcgmField field = 0; field < DCGM_FIELDS; field++)
        for (guint i = 0;
             scrape->own.values.of[field] == DCGM_UNKNOWN && i < scrape->workloads->len; i++)
            values.of[field] =
                MAX(values.of[field], g_array_index(scrape->workloads, Row, i).values.of[field]);
    if (dcgm_profiler_is_dead(&values))
        values.of[DCGM_SM_ACTIVE] = DCGM_UNKNOWN;
    return values;
}

/* The work on one device. */
typedef struct {
    const ScrapedDevice *device;
    Range range;
    GPtrArray *allocations;
    GArray *scraped;
    void (*add_span)(void *allocating, const Scrape *before, const Scrape *after);
    GArray *taken; /* an interval set: the time that earlier sequences have allocated */
    GArray *added; /* the time that this one has */
} Allocating;

static bool extends(const SampledAllocation *latest, const AllocationRecord *next)
{
    return latest && latest->allocation.span.to_ms == next->span.from_ms &&
           next->span.from_ms % HOUR_MS != 0 && latest->allocation.sku == next->sku &&
           latest->allocation.milligpus == next->milligpus &&
           latest->samples->len < SAMPLES_PER_ALLOCATION_MAX;
}

static void add_sample(GArray *samples, Sample sample)
{
    Sample *last = samples->len ? &g_array_index(samples, Sample, samples->len - 1) : NULL;
    if (last && last->span.to_ms == sample.span.from_ms && last->memory_mib == sample.memory_mib &&
        last->sm_active_milligpus == sample.sm_active_milligpus &&
        last->busy_milligpus == sample.busy_milligpus)
        last->span.to_ms = sample.span.to_ms;
    else if (sample.memory_mib != UNKNOWN || sample.sm_active_milligpus != UNKNOWN ||
             sample.busy_milligpus != UNKNOWN)
        g_array_append_val(samples, sample);
}

static void add_share(Allocating *allocating, SeriesHolder *holder, const char *model,
                      int64_t milligpus, Sample sample)
{
    const ScrapedDevice *device = allocating->device;
    AllocationRecord next = {RECORD_ALLOCATION,
                             holder->owner,
                             holder->session,
                             *model ? model : UNTYPED_SKU,
                             .device = device->name,
                             .whole = device->is_whole ? "" : device->uuid,
                             .lease = "",
                             .cluster = device->cluster,
                             .job = holder->job,
                             .milligpus = milligpus,
                             .labels = ""};
    for (Range rest = range_overlap(sample.span, allocating->range);
         milligpus > 0 && !range_is_empty(rest); rest.from_ms = next.span.to_ms) {
        next.span =
            (Range){rest.from_ms, MIN(rest.to_ms, floor_to(rest.from_ms, HOUR_MS) + HOUR_MS)};
        if (interval_set_contains(allocating->taken, rest.from_ms, &next.span.to_ms))
            continue;
        if (!extends(holder->latest, &next))
            holder->latest = sampled_allocations_add(allocating->allocations, &next);
        holder->latest->allocation.span.to_ms = next.span.to_ms;
        sample.span = next.span;
        add_sample(holder->latest->samples, sample);
        interval_set_add(allocating->added, next.span);
    }
}

/* The part of an amount that lies between two running totals of weight, so that parts add up. */
static int64_t part_of(int64_t amount, int64_t weight_before, int64_t weight, int64_t total)
{
    return amount == UNKNOWN
               ? UNKNOWN
               : amount * (weight_before + weight) / total - amount * weight_before / total;
}

static bool has_workload(const Scrape *scrape, const SeriesHolder *holder)
{
    for (guint i = 0; i < scrape->workloads->len; i++)
        if (g_array_index(scrape->workloads, Row, i).holder == holder)
            return true;
    return false;
}

/* Workloads get equal shares of the device. They also get equal parts of its readings, unless the
 * exporter has measured each one. */
static void add_workloads(void *allocating, const Scrape *before, const Scrape *after)
{
    const Row *rows = (const Row *)after->workloads->data;
    int64_t count = 0, measured_busy = 0;
    bool is_busy_measured = after->own.values.of[DCGM_BUSY] != UNKNOWN;
    for (guint i = 0; i < after->workloads->len; i++) {
        if (!has_workload(before, rows[i].holder))
            continue;
        count++;
        measured_busy += rows[i].values.of[DCGM_BUSY];
        is_busy_measured &= rows[i].values.of[DCGM_BUSY] != UNKNOWN;
    }
    is_busy_measured &= measured_busy > 0;
    DcgmValues whole = values_of_device(after);
    int64_t position = 0, weight_before = 0, total = is_busy_measured ? measured_busy : count;
    for (guint i = 0; count > 0 && i < after->workloads->len; i++) {
        if (!has_workload(before, rows[i].holder))
            continue;
        const int64_t *own = rows[i].values.of;
        int64_t weight = is_busy_measured ? own[DCGM_BUSY] : 1;
        bool is_memory_measured =
            after->own.values.of[DCGM_MEMORY] != UNKNOWN && own[DCGM_MEMORY] != UNKNOWN;
        add_share(allocating, rows[i].holder, after->model, part_of(WHOLE_GPU, position, 1, count),
                  (Sample){{before->time_ms, after->time_ms},
                           is_memory_measured ? own[DCGM_MEMORY]
                                              : part_of(whole.of[DCGM_MEMORY], position, 1, count),
                           part_of(whole.of[DCGM_SM_ACTIVE], weight_before, weight, total),
                           part_of(dcgm_busy(&whole), weight_before, weight, total)});
        position++;
        weight_before += weight;
    }
}

static void add_use_without_workload(void *allocating, const Scrape *before, const Scrape *after)
{
    if (before->workloads->len + after->workloads->len > 0)
        return;
    DcgmValues values = values_of_device(after);
    Sample sample = {{before->time_ms, after->time_ms},
                     values.of[DCGM_MEMORY],
                     values.of[DCGM_SM_ACTIVE],
                     dcgm_busy(&values)};
    if (MAX(sample.busy_milligpus, sample.sm_active_milligpus) > IDLE_ACTIVITY_MAX_MILLIGPUS ||
        sample.memory_mib > IDLE_MEMORY_MAX_MIB)
        add_share(allocating, after->own.holder, after->model, WHOLE_GPU, sample);
}

static gboolean sort_points(gpointer job G_GNUC_UNUSED, gpointer points,
                            gpointer data G_GNUC_UNUSED)
{
    g_array_sort(points, compare_points);
    return false;
}

static gboolean allocate_sequence(gpointer job G_GNUC_UNUSED, gpointer value, gpointer data)
{
    Allocating *allocating = data;
    const GArray *points = value;
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(Row)),
                      other_rows = g_array_new(false, false, sizeof(Row));
    Scrape before = {.workloads = rows}, after = {.workloads = other_rows};
    for (guint position = 0; position < points->len;) {
        position = read_scrape(&after, points, position);
        if (after.time_ms - before.time_ms <= SCRAPES_APART_MAX_MS) {
            allocating->add_span(allocating, &before, &after);
            interval_set_add(
                allocating->scraped,
                range_overlap((Range){before.time_ms, after.time_ms}, allocating->range));
        }
        Scrape spare = before;
        before = after;
        after = spare;
    }
    g_array_append_vals(allocating->taken, allocating->added->data, allocating->added->len);
    interval_set_normalize(allocating->taken);
    g_array_set_size(allocating->added, 0);
    return false;
}

void scraped_device_allocate(const ScrapedDevice *device, Range range, GArray *scraped,
                             GPtrArray *allocations)
{
    g_autoptr(GArray) taken = device->is_whole ? g_array_copy(scraped) : interval_set_new();
    g_autoptr(GArray) added = interval_set_new();
    Allocating allocating = {device, range, allocations, scraped, add_workloads, taken, added};
    g_tree_foreach(device->points, sort_points, NULL);
    g_tree_foreach(device->points, allocate_sequence, &allocating);
    allocating.add_span = add_use_without_workload;
    g_tree_foreach(device->points, allocate_sequence, &allocating);
    interval_set_normalize(scraped);
}
