#include "metering/evidence/retractions_sql.h"

#include "platform/db/sql.h"

QUERY(select_any, integer_shape, "SELECT 1 FROM retractions LIMIT 1");
QUERY(insert_retraction, NULL,
      "INSERT INTO retractions (run, source, id, by_run) VALUES ($1, $2, $3, $4)"
      " ON CONFLICT (run, source, id) DO UPDATE SET by_run = excluded.by_run");
QUERY(delete_of_run, NULL, "DELETE FROM retractions WHERE by_run = $1");
QUERY(select_retraction, integer_shape,
      "SELECT by_run FROM retractions WHERE run = $1 AND source = $2 AND id = $3");
QUERY(select_of_run, integer_shape, "SELECT by_run FROM retractions WHERE run = $1 LIMIT 1");
QUERY(select_by_run, integer_shape, "SELECT run FROM retractions WHERE by_run = $1 LIMIT 1");

void store_add_retraction(Store *store, const RetractionRecord *retraction, int64_t by_run)
{
    sql_run(store, &insert_retraction,
            WITH(INTEGER(retraction->run), TEXT(retraction->source), TEXT(retraction->session),
                 INTEGER(by_run)));
    if (!*retraction->session)
        sql_run(store, &delete_of_run, WITH(INTEGER(retraction->run)));
    sql_mark_present(store, &select_any);
}

/* An agent chooses its own runs, so only the server's are looked up. */
static bool has_retractions(Store *store, const BatchHeader *header)
{
    return text_equal(header->node, SERVER_NODE) && sql_has_any(store, &select_any) &&
           store_find_any_retraction(store, header->run, &(int64_t){0});
}

bool store_is_run_retracted(Store *store, const BatchHeader *header)
{
    return has_retractions(store, header) &&
           sql_get(store, &select_retraction, WITH(INTEGER(header->run), TEXT(""), TEXT("")),
                   &(int64_t){0});
}

bool store_find_retraction(Store *store, int64_t run, const Record *event, int64_t *by_run)
{
    return sql_get(store, &select_retraction,
                   WITH(INTEGER(run), TEXT(event_source(event)), TEXT(event->session)), by_run);
}

bool store_find_any_retraction(Store *store, int64_t run, int64_t *by_run)
{
    return sql_get(store, &select_of_run, WITH(INTEGER(run)), by_run);
}

bool store_has_retractions_by(Store *store, int64_t by_run)
{
    return sql_get(store, &select_by_run, WITH(INTEGER(by_run)), &(int64_t){0});
}

void store_leave_out_retracted(Store *store, Batch *batch)
{
    if (!has_retractions(store, &batch->header))
        return;
    Record *records = (Record *)batch->records->data;
    guint count = store_is_run_retracted(store, &batch->header) ? 0 : batch->records->len, kept = 0;
    for (guint i = 0; i < count; i++)
        if (!store_find_retraction(store, batch->header.run, &records[i], &(int64_t){0}))
            records[kept++] = records[i];
    g_array_set_size(batch->records, kept);
}
