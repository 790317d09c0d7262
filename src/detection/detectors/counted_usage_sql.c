#include "detection/detectors/counted_usage_sql.h"

#include "platform/db/sql.h"

static const StoredField sum_shape[] = {
    COLUMN_AS("start_ms", CallerSum, at_ms),
    COLUMN(CallerSum, api_key),
    COLUMN(CallerSum, network),
    COLUMN(CallerSum, sku),
    COLUMN(CallerSum, meter),
    COLUMN(CallerSum, is_backfill),
    COLUMN(CallerSum, quantity),
    {0},
};

QUERY(insert_sum, sum_shape,
      "INSERT INTO counted_usage ({columns}, finding, position) VALUES ({values}, $8, $9)");
QUERY(select_sums, sum_shape, "SELECT {columns} FROM counted_usage WHERE finding = $1");
QUERY(delete_sums, NULL, "DELETE FROM counted_usage WHERE finding = $1");
QUERY(delete_old, NULL, "DELETE FROM counted_usage WHERE start_ms < $1");

void store_put_counted_usage(Store *store, int64_t finding, const GArray *sums)
{
    sql_run(store, &delete_sums, WITH(INTEGER(finding)));
    for (guint i = 0; i < sums->len; i++)
        sql_put_with(store, &insert_sum, &g_array_index(sums, CallerSum, i),
                     WITH(INTEGER(finding), INTEGER(i)));
}

GArray *store_list_counted_usage(Store *store, int64_t finding)
{
    return sql_list(store, &select_sums, WITH(INTEGER(finding)), sizeof(CallerSum));
}

void store_expire_counted_usage(Store *store, int64_t before_ms)
{
    sql_run(store, &delete_old, WITH(INTEGER(before_ms)));
}
