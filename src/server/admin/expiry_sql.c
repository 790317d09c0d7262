#include "server/admin/expiry_sql.h"

#include "metering/evidence/segment_index_sql.h"
#include "metering/live/allocations_sql.h"
#include "metering/live/usage_sql.h"
#include "platform/db/sql.h"
#include "platform/db/state.h"
#include "platform/kernel/expired_time_sql.h"

G_STATIC_ASSERT(BATCH_READINGS == 1 && BATCH_REQUESTS == 3);

QUERY(delete_keys, NULL, "DELETE FROM event_keys WHERE time_ms >= $1 AND time_ms < $2");
QUERY(delete_days, NULL,
      "DELETE FROM usage_windows WHERE width_ms = $1 AND start_ms >= $2 AND start_ms < $3");
QUERY(delete_sessions, NULL, "DELETE FROM usage_sessions WHERE day_ms < $1");
QUERY(delete_allocations, NULL, "DELETE FROM holds WHERE to_ms <= $1");
#define EXPIRED " FROM evidence WHERE kind IN (1, 3) AND to_ms <= $1 AND round <= $2"
QUERY(delete_entries, NULL,
      "DELETE FROM evidence_index WHERE to_ms <= $1"
      " AND (key_id, run, sequence) IN (SELECT key_id, run, sequence" EXPIRED ")");
QUERY(delete_rows, NULL, "DELETE" EXPIRED);

void store_expire_duplicate_keys(Store *store, int64_t until_ms)
{
    if (until_ms <= store_duplicate_keys_from_ms(store))
        return;
    sql_run(store, &delete_keys,
            WITH(INTEGER(store_duplicate_keys_from_ms(store)), INTEGER(until_ms)));
    store_put_counter(store, DUPLICATE_KEYS_COUNTER, until_ms);
}

void store_make_final(Store *store, Month month, int64_t totals_until_ms)
{
    sql_run(store, &delete_days,
            WITH(INTEGER(DAY_MS), INTEGER(store_totals_until_ms(store)), INTEGER(totals_until_ms)));
    sql_run(store, &delete_sessions, WITH(INTEGER(totals_until_ms)));
    store_drop_labelled_usage(store, (Range){0, totals_until_ms});
    store_forget_unposted_usage(store, totals_until_ms);
    store_expire_fine_windows(store, totals_until_ms);
    store_expire_duplicate_keys(store, totals_until_ms);
    store_put_counter(store, FINAL_MONTH_COUNTER, month);
    store_put_counter(store, TOTALS_COUNTER, totals_until_ms);
}

int64_t store_expire_evidence(Store *store, int64_t until_ms, int64_t last_epoch)
{
    Parameters expired = WITH(INTEGER(until_ms), INTEGER(last_epoch));
    sql_run(store, &delete_allocations, WITH(INTEGER(until_ms)));
    sql_run(store, &delete_entries, expired);
    return sql_run(store, &delete_rows, expired) + store_expire_segments(store, until_ms);
}
