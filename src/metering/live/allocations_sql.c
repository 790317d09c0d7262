#include "metering/live/allocations_sql.h"

#include "metering/live/owners_sql.h"
#include "metering/live/usage_sql.h"
#include "model/name.h"
#include "platform/db/sql.h"

static const StoredField allocation_shape[] = {
    COLUMN(Allocation, id),
    COLUMN_AS("device", Allocation, seen.device),
    COLUMN_AS("from_ms", Allocation, seen.span.from_ms),
    COLUMN_AS("to_ms", Allocation, seen.span.to_ms),
    COLUMN_AS("owner", Allocation, seen.owner),
    COLUMN_AS("session", Allocation, seen.session),
    COLUMN_AS("sku", Allocation, seen.sku),
    COLUMN_AS("millicards", Allocation, seen.milligpus),
    COLUMN_AS("cluster", Allocation, seen.cluster),
    COLUMN_AS("job", Allocation, seen.job),
    COLUMN_AS("label", Allocation, seen.lease),
    COLUMN_AS("node", Allocation, source.node),
    COLUMN_AS("key_id", Allocation, source.key_id),
    COLUMN_AS("run", Allocation, source.run),
    COLUMN_AS("first_sequence", Allocation, source.first_sequence),
    COLUMN_AS("last_sequence", Allocation, source.last_sequence),
    COLUMN_AS("tenant", Allocation, attribution.tenant),
    COLUMN_AS("lease", Allocation, attribution.lease),
    COLUMN_AS("whole", Allocation, seen.whole),
    COLUMN_AS("standing", Allocation, attribution.match_status),
    COLUMN_AS("labels", Allocation, seen.labels),
    COLUMN_AS("split", Allocation, attribution.split),
    {0},
};

/* What an allocation's samples have added to its session during the hour in which it ends. The
 * allocation's own row carries this until the hour is over, and only then is it posted to
 * `usage_sessions`. So the usual batch updates one row for each GPU, and no index. */
typedef struct {
    const char *tenant, *session, *lease, *sku;
    int64_t end_hour;
    SampleSums sums;
} Unposted;

static const StoredField unposted_shape[] = {
    COLUMN(Unposted, tenant),
    COLUMN(Unposted, session),
    COLUMN(Unposted, lease),
    COLUMN(Unposted, sku),
    COLUMN(Unposted, end_hour),
    COLUMN_AS("memory", Unposted, sums.quantities[0]),
    COLUMN_AS("sm_active", Unposted, sums.quantities[1]),
    COLUMN_AS("gpu_busy", Unposted, sums.quantities[2]),
    COLUMN_AS("memory_ms", Unposted, sums.weights_ms[0]),
    COLUMN_AS("sm_active_ms", Unposted, sums.weights_ms[1]),
    COLUMN_AS("gpu_busy_ms", Unposted, sums.weights_ms[2]),
    {0},
};

typedef struct {
    int64_t id, to_ms;
} End;

static const StoredField end_shape[] = {COLUMN(End, id), COLUMN(End, to_ms), {0}};

/* The indexes have the hour of an allocation's last millisecond, which seldom changes, and not its
 * end. */
#define HOUR_OF(end) "(CAST(" end " AS BIGINT) - 1) / 3600000"
#define ENDS_FROM(start) " end_hour >= " HOUR_OF(start) " AND to_ms"
#define STARTS_BEFORE " AND from_ms < $3 AND end_hour <= " HOUR_OF("$4")
/* A device's index has the end itself until the allocation is extended, and then the end of that
 * hour. So a search passes over no short allocations that ended before. */
#define ON_DEVICE                                                                                  \
    " FROM holds WHERE device = $1 AND ends_by_ms >= $2 AND to_ms >= $2"                           \
    " AND from_ms < $3 AND ends_by_ms <= $4"
#define SUMS "memory, sm_active, gpu_busy, memory_ms, sm_active_ms, gpu_busy_ms"
#define NO_SUMS "(" SUMS ") = (0, 0, 0, 0, 0, 0)"
#define HAS_SUMS " memory_ms + sm_active_ms + gpu_busy_ms > 0"

QUERY(select_any, integer_shape, "SELECT id FROM holds LIMIT 1");
QUERY(select_allocation, allocation_shape, "SELECT {columns} FROM holds WHERE id = $1");
QUERY(insert_allocation, allocation_shape,
      "INSERT INTO holds ({columns}, ends_by_ms, end_hour, " SUMS
      ") VALUES ({values}, $4, " HOUR_OF("$4") ", 0, 0, 0, 0, 0, 0) ON CONFLICT (id) DO NOTHING");
// clang-format off
QUERY(extend_allocation, NULL,
          "UPDATE holds SET to_ms = $2, end_hour = " HOUR_OF("$2") ", last_sequence = $3,"
          " ends_by_ms = (" HOUR_OF("$2") " + 1) * 3600000, " NO_SUMS " WHERE id = $1");
QUERY(continue_allocation, allocation_shape,
          "UPDATE holds SET to_ms = $4, last_sequence = $16, memory = memory + $23,"
          " sm_active = sm_active + $24, gpu_busy = gpu_busy + $25, memory_ms = memory_ms + $26,"
          " sm_active_ms = sm_active_ms + $27, gpu_busy_ms = gpu_busy_ms + $28"
          " WHERE id = $1 AND device = $2 AND to_ms = $3 AND ends_by_ms >= $4"
          " AND from_ms >= $4 - $29 AND owner = $5 AND session = $6 AND sku = $7"
          " AND millicards = $8 AND cluster = $9 AND job = $10 AND label = $11 AND node = $12"
          " AND key_id = $13 AND run = $14 AND last_sequence = $15 - 1 AND tenant = $17"
          " AND lease = $18 AND whole = $19 AND standing = $20 AND labels = $21 AND split = $22");
// clang-format on
QUERY(delete_allocation, NULL, "DELETE FROM holds WHERE id = $1");
QUERY(select_unposted, unposted_shape, "SELECT {columns} FROM holds WHERE id = $1 AND" HAS_SUMS);
QUERY(select_unposted_of, unposted_shape,
      "SELECT {columns} FROM holds WHERE tenant = $1 AND end_hour >= $2 AND end_hour < $3 "
      "AND" HAS_SUMS);
QUERY(forget_unposted, NULL, "UPDATE holds SET " NO_SUMS " WHERE end_hour < $1");
QUERY(select_ends, end_shape, "SELECT {columns}" ON_DEVICE);
QUERY(select_on_device, allocation_shape, "SELECT {columns}" ON_DEVICE);
QUERY(select_on_slices, allocation_shape,
      "SELECT {columns} FROM holds WHERE whole = $1 AND whole <> '' AND" ENDS_FROM(
          "$2") " > $2" STARTS_BEFORE);
QUERY(select_device, integer_shape,
      "SELECT id FROM holds WHERE device = $1 OR (whole = $1 AND whole <> '') LIMIT 1");
QUERY(select_node, text_shape,
      "SELECT node FROM holds WHERE (device = $1 OR (whole = $1 AND whole <> ''))"
      " AND node <> $2 ORDER BY to_ms DESC LIMIT 1");
QUERY(select_of_tenant, allocation_shape,
      "SELECT {columns} FROM holds WHERE tenant = $1 AND" ENDS_FROM(
          "$2") " > $2" STARTS_BEFORE " ORDER BY to_ms, from_ms");
QUERY(select_by_session, allocation_shape, "SELECT {columns} FROM holds WHERE session = $1");
QUERY(select_any_labelled, integer_shape, "SELECT 1 FROM holds WHERE labels <> '' LIMIT 1");
QUERY(select_labels, text_shape,
      "SELECT labels FROM holds WHERE labels <> '' AND standing <> 3"
      " AND (session = $1 AND lease = '' OR lease = $1 AND lease <> '')"
      " ORDER BY from_ms DESC, labels LIMIT 1");
QUERY(select_by_job, allocation_shape, "SELECT {columns} FROM holds WHERE job = $1 AND job <> ''");
QUERY(select_by_label, allocation_shape,
      "SELECT {columns} FROM holds WHERE label = $1 AND label <> ''");
QUERY(select_by_lease, allocation_shape,
      "SELECT {columns} FROM holds WHERE lease = $1 AND lease <> ''");
QUERY(select_recent, allocation_shape,
      "SELECT {columns} FROM holds WHERE tenant IN (SELECT id FROM tenants) AND" ENDS_FROM(
          "$1") " > $1 ORDER BY node");
QUERY(select_of_run, allocation_shape,
      "SELECT {columns} FROM holds WHERE tenant IN (SELECT id FROM tenants UNION SELECT $6) "
      "AND" ENDS_FROM("$2") " > $2" STARTS_BEFORE " AND node = $1 AND run = $5");
QUERY(select_all, allocation_shape, "SELECT {columns} FROM holds");
G_STATIC_ASSERT(MATCH_LEASED == 1 && MATCH_UNMATCHED == 2 && MATCH_DUPLICATE == 3);
QUERY(select_unbilled, allocation_shape,
      "SELECT {columns} FROM holds WHERE standing >= 2 AND" ENDS_FROM(
          "$1") " > $1 AND from_ms < $2"
                " ORDER BY standing, tenant, session, node, from_ms");
QUERY(select_model, text_shape,
      "SELECT sku FROM holds WHERE lease = $1 AND lease <> '' AND to_ms > $2"
      " AND from_ms < $3 ORDER BY sku LIMIT 1");
QUERY(
    select_leased, allocation_shape,
    "SELECT {columns} FROM holds WHERE lease <> '' AND standing = 1 AND to_ms > $1 AND from_ms < $2"
    " ORDER BY lease, sku");

static GArray *list_allocations(Store *store, const Query *query, Parameters parameters)
{
    GArray *allocations = sql_list(store, query, parameters, sizeof(Allocation));
    for (guint i = 0; i < allocations->len; i++)
        g_array_index(allocations, Allocation, i).seen.type = RECORD_ALLOCATION;
    return allocations;
}

bool store_has_allocations(Store *store)
{
    int64_t id;
    return sql_get(store, &select_any, WITH_NOTHING, &id);
}

bool store_get_allocation(Store *store, int64_t id, Allocation *allocation)
{
    *allocation = (Allocation){.seen.type = RECORD_ALLOCATION};
    return sql_get(store, &select_allocation, WITH(INTEGER(id)), allocation);
}

/* Ids start with the hour, so that the allocations which are being extended share few pages. */
void store_add_allocation(Store *store, Allocation *allocation)
{
    Allocation other;
    do
        allocation->id = (allocation->seen.span.from_ms / HOUR_MS << 42) |
                         (int64_t)((uint64_t)random_id() >> 22);
    while (!sql_put(store, &insert_allocation, allocation) &&
           store_get_allocation(store, allocation->id, &other));
}

static void visit_unposted(const Unposted *unposted, UsageVisitor visit, void *context)
{
    int64_t day_ms = floor_to(unposted->end_hour * HOUR_MS, DAY_MS);
    Range day = {day_ms, day_ms + DAY_MS};
    for (int i = 0; i < SAMPLE_METERS; i++)
        if (unposted->sums.weights_ms[i] > 0)
            visit(&(Usage){unposted->tenant, sample_meters[i], unposted->sku,
                           *unposted->lease ? unposted->lease : unposted->session, day, day,
                           unposted->sums.quantities[i], unposted->sums.weights_ms[i]},
                  context);
}

static void post(const Usage *usage, void *store)
{
    store_add_session_usage(store, usage);
}

static void post_sums(Store *store, int64_t id)
{
    Unposted unposted;
    if (sql_get(store, &select_unposted, WITH(INTEGER(id)), &unposted))
        visit_unposted(&unposted, post, store);
}

void store_visit_session_usage(Store *store, const char *tenant, Range days, UsageVisitor visit,
                               void *context)
{
    store_visit_posted_usage(store, tenant, days, visit, context);
    g_auto(ResultSet) results = result_set_open(
        store, &select_unposted_of,
        WITH(TEXT(tenant), INTEGER(days.from_ms / HOUR_MS), INTEGER(days.to_ms / HOUR_MS)));
    for (Unposted unposted; result_set_next(&results, &unposted);)
        visit_unposted(&unposted, visit, context);
}

void store_forget_unposted_usage(Store *store, int64_t until_ms)
{
    sql_run(store, &forget_unposted, WITH(INTEGER(until_ms / HOUR_MS)));
}

void store_extend_allocation(Store *store, int64_t id, int64_t to_ms, int64_t last_sequence)
{
    post_sums(store, id);
    sql_run(store, &extend_allocation, WITH(INTEGER(id), INTEGER(to_ms), INTEGER(last_sequence)));
}

bool store_continue_allocation(Store *store, const Allocation *allocation, const SampleSums *sums)
{
    const int64_t *quantities = sums->quantities, *weights_ms = sums->weights_ms;
    return sql_put_with(store, &continue_allocation, allocation,
                        WITH(INTEGER(quantities[0]), INTEGER(quantities[1]), INTEGER(quantities[2]),
                             INTEGER(weights_ms[0]), INTEGER(weights_ms[1]), INTEGER(weights_ms[2]),
                             INTEGER(ALLOCATION_LENGTH_MAX_MS)));
}

void store_drop_allocation(Store *store, int64_t id)
{
    post_sums(store, id);
    sql_run(store, &delete_allocation, WITH(INTEGER(id)));
}

#define IN_RANGE(name, range)                                                                      \
    WITH(                                                                                          \
        TEXT(name), INTEGER((range).from_ms), INTEGER((range).to_ms),                              \
        INTEGER(MIN((range).to_ms, INSTANT_MAX_MS + DAY_MS) + ALLOCATION_LENGTH_MAX_MS + HOUR_MS))

int64_t store_find_lone_predecessor(Store *store, const char *device, Range range)
{
    g_auto(ResultSet) results = result_set_open(store, &select_ends, IN_RANGE(device, range));
    End first, second;
    return result_set_next(&results, &first) && first.to_ms == range.from_ms &&
                   !result_set_next(&results, &second)
               ? first.id
               : 0;
}

GArray *store_list_allocations_on(Store *store, const char *device, Range range)
{
    return list_allocations(store, &select_on_device, IN_RANGE(device, range));
}

GArray *store_list_allocations_on_slices(Store *store, const char *gpu, Range range)
{
    return list_allocations(store, &select_on_slices, IN_RANGE(gpu, range));
}

GArray *store_list_allocations_on_gpu(Store *store, const char *gpu, Range range)
{
    GArray *all = store_list_allocations_on(store, gpu, range);
    g_autoptr(GArray) on_slices = store_list_allocations_on_slices(store, gpu, range);
    return g_array_append_vals(all, on_slices->data, on_slices->len);
}

static int compare_ends(gconstpointer left, gconstpointer right)
{
    return compare_int64(((const Allocation *)left)->seen.span.to_ms,
                         ((const Allocation *)right)->seen.span.to_ms);
}

/* An allocation that is split is stored once, under the split's first tenant. */
GArray *store_list_allocations_of(Store *store, const char *tenant, Range range)
{
    GArray *own = list_allocations(store, &select_of_tenant, IN_RANGE(tenant, range));
    g_autoptr(GArray) firsts = store_list_first_tenants(store, tenant);
    for (guint i = 0; i < firsts->len; i++) {
        const char *first = g_array_index(firsts, const char *, i);
        g_autoptr(GArray) others =
            text_equal(first, tenant)
                ? NULL
                : list_allocations(store, &select_of_tenant, IN_RANGE(first, range));
        for (guint j = 0; others && j < others->len; j++) {
            Allocation *other = &g_array_index(others, Allocation, j);
            const SplitPart *part = split_part_of(other->attribution.split, tenant);
            if (part) {
                other->attribution.tenant = part->tenant;
                g_array_append_vals(own, other, 1);
            }
        }
    }
    if (firsts->len > 0)
        g_array_sort(own, compare_ends);
    return own;
}

GArray *store_list_allocations_of_run(Store *store, int64_t run, Range range)
{
    return list_allocations(store, &select_of_run,
                            WITH(TEXT(SERVER_NODE), INTEGER(range.from_ms), INTEGER(range.to_ms),
                                 INTEGER(range.to_ms + ALLOCATION_LENGTH_MAX_MS + HOUR_MS),
                                 INTEGER(run), TEXT(UNATTRIBUTED)));
}

bool store_has_seen_device(Store *store, const char *device)
{
    int64_t id;
    return sql_get(store, &select_device, WITH(TEXT(device)), &id);
}

const char *store_node_of_device(Store *store, const char *device)
{
    const char *node = NULL;
    sql_get(store, &select_node, WITH(TEXT(device), TEXT(SERVER_NODE)), &node);
    return node;
}

GArray *store_list_allocations_by(Store *store, AllocationField key, const char *value)
{
    static const Query *const queries[] = {[ALLOCATIONS_BY_SESSION] = &select_by_session,
                                           [ALLOCATIONS_BY_JOB] = &select_by_job,
                                           [ALLOCATIONS_BY_LABEL] = &select_by_label,
                                           [ALLOCATIONS_BY_LEASE] = &select_by_lease};
    return list_allocations(store, queries[key], WITH(TEXT(value)));
}

static void visit_allocations(Store *store, const Query *query, Parameters parameters,
                              AllocationVisitor visit, void *context)
{
    g_auto(ResultSet) results = result_set_open(store, query, parameters);
    for (Allocation allocation = {.seen.type = RECORD_ALLOCATION};
         result_set_next(&results, &allocation);)
        visit(&allocation, context);
}

void store_visit_allocations(Store *store, AllocationVisitor visit, void *context)
{
    visit_allocations(store, &select_all, WITH_NOTHING, visit, context);
}

void store_visit_recent_allocations(Store *store, int64_t ends_after_ms, AllocationVisitor visit,
                                    void *context)
{
    visit_allocations(store, &select_recent, WITH(INTEGER(ends_after_ms)), visit, context);
}

GArray *store_list_unbilled_allocations(Store *store, Range range)
{
    return list_allocations(store, &select_unbilled,
                            WITH(INTEGER(range.from_ms), INTEGER(range.to_ms)));
}

GArray *store_list_leased_allocations(Store *store, Range range)
{
    return list_allocations(store, &select_leased,
                            WITH(INTEGER(range.from_ms), INTEGER(range.to_ms)));
}

const char *store_model_seen(Store *store, const LeaseRecord *lease)
{
    const char *model = NULL;
    sql_get(store, &select_model,
            WITH(TEXT(lease->session), INTEGER(lease->span.from_ms), INTEGER(lease->span.to_ms)),
            &model);
    return model;
}

bool store_has_container_labels(Store *store)
{
    return sql_has_any(store, &select_any_labelled);
}

const char *store_get_container_labels(Store *store, const char *session)
{
    const char *labels = "";
    if (store_has_container_labels(store))
        sql_get(store, &select_labels, WITH(TEXT(session)), &labels);
    return labels;
}
