#include "metering/ingest/sender_clocks_sql.h"

#include "platform/db/sql.h"

static const StoredField clock_shape[] = {
    COLUMN(SenderClock, source),
    COLUMN(SenderClock, skew_ms),
    COLUMN(SenderClock, skewed_from_ms),
    COLUMN(SenderClock, skewed_until_ms),
    COLUMN(SenderClock, right_ms),
    COLUMN(SenderClock, steady_requests),
    COLUMN(SenderClock, steady_from_ms),
    COLUMN(SenderClock, steady_offset_ms),
    {0},
};

QUERY(select_any, integer_shape, "SELECT 1 FROM sender_clocks LIMIT 1");
QUERY(select_clock, clock_shape, "SELECT {columns} FROM sender_clocks WHERE source = $1");
QUERY(upsert_clock, clock_shape,
      "INSERT INTO sender_clocks ({columns}) VALUES ({values}) ON CONFLICT (source) DO UPDATE"
      " SET (skew_ms, skewed_from_ms, skewed_until_ms, right_ms, steady_requests, steady_from_ms,"
      " steady_offset_ms) = ($2, $3, $4, $5, $6, $7, $8)");
QUERY(select_skewed, clock_shape,
      "SELECT {columns} FROM sender_clocks WHERE skew_ms <> 0"
      " ORDER BY skewed_until_ms DESC, source LIMIT 100");
QUERY(delete_old, NULL,
      "DELETE FROM sender_clocks WHERE skewed_until_ms < $1 AND steady_from_ms < $1");

SenderClock store_get_sender_clock(Store *store, const char *source)
{
    SenderClock clock = {source};
    if (sql_has_any(store, &select_any))
        sql_get(store, &select_clock, WITH(TEXT(source)), &clock);
    return clock;
}

void store_put_sender_clock(Store *store, const SenderClock *clock)
{
    sql_put(store, &upsert_clock, clock);
    sql_mark_present(store, &select_any);
}

GArray *store_list_skewed_clocks(Store *store)
{
    return sql_list(store, &select_skewed, WITH_NOTHING, sizeof(SenderClock));
}

void store_expire_sender_clocks(Store *store, int64_t now_ms)
{
    sql_run(store, &delete_old, WITH(INTEGER(now_ms - SENDER_CLOCK_KEPT_MS)));
}
