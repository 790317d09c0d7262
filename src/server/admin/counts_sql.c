#include "server/admin/counts_sql.h"

#include "model/name.h"
#include "platform/db/sql.h"
#include "platform/kernel/epochs_sql.h"

G_STATIC_ASSERT(EPOCH_WAITING == 9223372036854775807);

QUERY(count_tenants, integer_shape, "SELECT count(*) FROM tenants WHERE id <> '" UNATTRIBUTED "'");
QUERY(count_suspended, integer_shape,
      "SELECT count(DISTINCT tenant) FROM conditions"
      " WHERE kind IN ('frozen', 'leaked_key', 'no_funds', 'over_budget')");
QUERY(count_on_hold, integer_shape, "SELECT count(*) FROM documents WHERE number = ''");
QUERY(count_first_invoice, integer_shape, "SELECT 1 FROM documents WHERE number <> '' LIMIT 1");
QUERY(count_late, integer_shape, "SELECT count(*) FROM evidence WHERE round = 9223372036854775807");
QUERY(count_messages, integer_shape, "SELECT count(*) FROM outbox WHERE delivered_ms = 0");
QUERY(count_findings, integer_shape,
      "SELECT count(*) FROM findings WHERE state = 0 AND severity = $1");

int64_t store_count(Store *store, Counted counted)
{
    static const Query *const queries[] = {
        [COUNT_TENANTS] = &count_tenants,           [COUNT_SUSPENDED_TENANTS] = &count_suspended,
        [COUNT_DOCUMENTS_ON_HOLD] = &count_on_hold, [COUNT_FIRST_INVOICE] = &count_first_invoice,
        [COUNT_LATE_BATCHES] = &count_late,         [COUNT_WAITING_MESSAGES] = &count_messages};
    int64_t count = 0;
    sql_get(store, queries[counted], WITH_NOTHING, &count);
    return count;
}

int64_t store_count_open_findings(Store *store, Severity severity)
{
    int64_t count = 0;
    sql_get(store, &count_findings, WITH(INTEGER(severity)), &count);
    return count;
}
