#include "metering/live/leases_sql.h"

#include "platform/db/sql.h"

static const StoredField lease_shape[] = {
    COLUMN_AS("id", LeaseRecord, session),
    COLUMN(LeaseRecord, owner),
    COLUMN(LeaseRecord, sku),
    COLUMN_AS("millicards", LeaseRecord, milligpus),
    COLUMN_AS("from_ms", LeaseRecord, span.from_ms),
    COLUMN_AS("to_ms", LeaseRecord, span.to_ms),
    COLUMN(LeaseRecord, revision),
    COLUMN(LeaseRecord, cluster),
    COLUMN(LeaseRecord, node),
    COLUMN_AS("cards", LeaseRecord, gpus),
    COLUMN(LeaseRecord, job),
    COLUMN(LeaseRecord, job_state),
    COLUMN(LeaseRecord, suspended_ms),
    COLUMN(LeaseRecord, labels),
    COLUMN_AS("cpu_steps", LeaseRecord, resources[RESOURCE_CPU]),
    COLUMN_AS("ram_steps", LeaseRecord, resources[RESOURCE_RAM]),
    COLUMN_AS("storage_steps", LeaseRecord, resources[RESOURCE_STORAGE]),
    {0},
};

static const StoredField lease_segment_shape[] = {
    COLUMN_AS("lease", LeaseSegment, session),
    COLUMN(LeaseSegment, tenant),
    COLUMN(LeaseSegment, sku),
    COLUMN_AS("millicards", LeaseSegment, milligpus),
    COLUMN_AS("from_ms", LeaseSegment, span.from_ms),
    COLUMN_AS("to_ms", LeaseSegment, span.to_ms),
    COLUMN_AS("cards", LeaseSegment, gpus),
    COLUMN(LeaseSegment, cluster),
    COLUMN(LeaseSegment, job),
    COLUMN(LeaseSegment, is_open),
    COLUMN(LeaseSegment, labels),
    COLUMN_AS("cpu_steps", LeaseSegment, resources[RESOURCE_CPU]),
    COLUMN_AS("ram_steps", LeaseSegment, resources[RESOURCE_RAM]),
    COLUMN_AS("storage_steps", LeaseSegment, resources[RESOURCE_STORAGE]),
    COLUMN(LeaseSegment, split),
    {0},
};

QUERY(select_any, integer_shape, "SELECT 1 FROM leases LIMIT 1");
QUERY(select_lease, lease_shape, "SELECT {columns} FROM leases WHERE id = $1");
QUERY(select_labels, text_shape, "SELECT labels FROM leases WHERE id = $1");
QUERY(upsert_lease, lease_shape,
      "INSERT INTO leases ({columns}) VALUES ({values})"
      " ON CONFLICT (id) DO UPDATE SET ({columns}) = ({values})");
QUERY(delete_lease, NULL, "DELETE FROM leases WHERE id = $1");
QUERY(select_of_job, lease_shape, "SELECT {columns} FROM leases WHERE job = $1 AND job <> ''");
QUERY(select_on_device, lease_shape,
      "SELECT {columns} FROM leases WHERE id IN (SELECT lease FROM leased_cards AS card"
      " WHERE device = $1 AND card.to_ms > $2 AND card.from_ms < $3)");
QUERY(select_leases, lease_shape, "SELECT {columns} FROM leases WHERE id >= $1 ORDER BY id");
QUERY(insert_gpu, NULL,
      "INSERT INTO leased_cards (device, to_ms, lease, from_ms) VALUES ($1, $2, $3, $4)");
QUERY(delete_gpu, NULL,
      "DELETE FROM leased_cards WHERE device = $1 AND to_ms = $2 AND lease = $3 AND from_ms = $4");
QUERY(insert_lease_segment, lease_segment_shape,
      "INSERT INTO charges ({columns}) VALUES ({values})");
QUERY(select_of_lease, lease_segment_shape, "SELECT {columns} FROM charges WHERE lease = $1");
QUERY(delete_lease_segments, NULL, "DELETE FROM charges WHERE lease = $1");
QUERY(select_lease_segments, lease_segment_shape,
      "SELECT {columns} FROM charges"
      " WHERE tenant = $1 AND is_open IN ($2, $3) AND to_ms > $4 AND from_ms < $5");
QUERY(select_current, lease_segment_shape,
      "SELECT {columns} FROM charges"
      " WHERE tenant IN (SELECT id FROM tenants) AND is_open IN (0, 1)"
      " AND to_ms > $1 AND from_ms <= $1");

static GArray *list(Store *store, const Query *query, Parameters parameters)
{
    LeaseRecord blank = record_blank(RECORD_LEASE).lease;
    return sql_list_like(store, query, parameters, &blank, sizeof blank);
}

bool store_has_leases(Store *store)
{
    return sql_has_any(store, &select_any);
}

bool store_get_lease(Store *store, const char *id, LeaseRecord *lease)
{
    *lease = record_blank(RECORD_LEASE).lease;
    return sql_get(store, &select_lease, WITH(TEXT(id)), lease);
}

const char *store_get_lease_labels(Store *store, const char *id)
{
    const char *labels = "";
    if (store_has_leases(store))
        sql_get(store, &select_labels, WITH(TEXT(id)), &labels);
    return labels;
}

static void for_each_gpu(Store *store, const Query *query, const LeaseRecord *lease)
{
    g_auto(GStrv) devices = g_strsplit(lease->gpus, ",", -1);
    for (char **device = devices; *device; device++)
        sql_run(store, query,
                WITH(TEXT(*device), INTEGER(lease->span.to_ms), TEXT(lease->session),
                     INTEGER(lease->span.from_ms)));
}

void store_put_lease(Store *store, const LeaseRecord *previous, const LeaseRecord *lease)
{
    if (previous)
        for_each_gpu(store, &delete_gpu, previous);
    sql_put(store, &upsert_lease, lease);
    sql_mark_present(store, &select_any);
    for_each_gpu(store, &insert_gpu, lease);
}

void store_drop_lease(Store *store, const LeaseRecord *lease)
{
    for_each_gpu(store, &delete_gpu, lease);
    sql_run(store, &delete_lease, WITH(TEXT(lease->session)));
}

GArray *store_list_leases_of_job(Store *store, const char *job)
{
    return list(store, &select_of_job, WITH(TEXT(job)));
}

GArray *store_list_leases_on(Store *store, const char *device, Range range)
{
    return list(store, &select_on_device,
                WITH(TEXT(device), INTEGER(range.from_ms), INTEGER(range.to_ms)));
}

void store_visit_leases(Store *store, const char *first_id,
                        bool (*visit)(const LeaseRecord *lease, void *context), void *context)
{
    g_auto(ResultSet) results = result_set_open(store, &select_leases, WITH(TEXT(first_id)));
    LeaseRecord lease = record_blank(RECORD_LEASE).lease;
    while (result_set_next(&results, &lease) && visit(&lease, context))
        continue;
}

void store_add_lease_segment(Store *store, const LeaseSegment *lease_segment)
{
    sql_put(store, &insert_lease_segment, lease_segment);
}

GArray *store_list_lease_segments(Store *store, const char *lease)
{
    return sql_list(store, &select_of_lease, WITH(TEXT(lease)), sizeof(LeaseSegment));
}

GArray *store_list_lease_segments_at(Store *store, int64_t instant_ms)
{
    return sql_list(store, &select_current, WITH(INTEGER(instant_ms)), sizeof(LeaseSegment));
}

void store_drop_lease_segments(Store *store, const char *lease)
{
    sql_run(store, &delete_lease_segments, WITH(TEXT(lease)));
}

void store_visit_lease_segments(Store *store, const char *tenant, LeaseSegmentFilter filter,
                                Range range,
                                void (*visit)(const LeaseSegment *segment, void *context),
                                void *context)
{
    if (range_is_empty(range))
        return;
    g_auto(ResultSet) results =
        result_set_open(store, &select_lease_segments,
                        WITH(TEXT(tenant), INTEGER(filter == LEASE_SEGMENTS_OPEN),
                             INTEGER(filter != LEASE_SEGMENTS_CLOSED), INTEGER(range.from_ms),
                             INTEGER(range.to_ms)));
    for (LeaseSegment lease_segment; result_set_next(&results, &lease_segment);)
        visit(&lease_segment, context);
}
