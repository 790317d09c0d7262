#include "metering/ingest/sacct_sql.h"

#include "platform/db/sql.h"
#include "platform/db/state.h"

static const StoredField zone_shape[] = {
    COLUMN(ImportedZone, cluster),
    COLUMN_AS("timezone", ImportedZone, zone),
    COLUMN_AS("from_ms", ImportedZone, starts.from_ms),
    COLUMN_AS("to_ms", ImportedZone, starts.to_ms),
    {0},
};

QUERY(upsert_zone, zone_shape,
      "INSERT INTO sacct_zones AS old ({columns}) VALUES ({values}) ON CONFLICT (cluster, timezone)"
      " DO UPDATE SET to_ms = " GREATER(
          "old.to_ms",
          "excluded.to_ms") ","
                            " from_ms = CASE WHEN old.from_ms < excluded.from_ms THEN old.from_ms "
                            "ELSE excluded.from_ms END"
                            " WHERE excluded.from_ms < old.from_ms OR excluded.to_ms > old.to_ms");
QUERY(select_zones, zone_shape, "SELECT {columns} FROM sacct_zones");
QUERY(select_month_end, integer_shape,
      "SELECT to_ms FROM documents WHERE tenant = $1 AND to_ms > $2 AND to_ms < $3 LIMIT 1");

void store_add_imported_zone(Store *store, const ImportedZone *zone)
{
    sql_put(store, &upsert_zone, zone);
}

GArray *store_list_imported_zones(Store *store)
{
    return sql_list(store, &select_zones, WITH_NOTHING, sizeof(ImportedZone));
}

int64_t store_first_release_until_ms(Store *store)
{
    return store_get_steady_counter(store, "first_release_until_ms");
}

int64_t store_tenants_month_end_ms(Store *store, const char *tenant, int64_t anyones_end_ms)
{
    int64_t end_ms = anyones_end_ms;
    sql_get(store, &select_month_end,
            WITH(TEXT(tenant), INTEGER(end_ms - 2 * DAY_MS), INTEGER(end_ms + 2 * DAY_MS)),
            &end_ms);
    return end_ms;
}

int64_t store_first_release_imported_ms(Store *store)
{
    return store_get_steady_counter(store, "first_release_imported_ms");
}
