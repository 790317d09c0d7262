#include "platform/kernel/billing_starts_sql.h"

#include "platform/db/sql.h"
#include "platform/db/state.h"
#include "platform/kernel/epochs_sql.h"

static const StoredField start_shape[] = {COLUMN(BillingStart, tenant),
                                          COLUMN(BillingStart, start),
                                          COLUMN(BillingStart, change_id),
                                          {0}};

QUERY(select_any, integer_shape, "SELECT position FROM billing_starts LIMIT 1");
QUERY(select_last, text_shape,
      "SELECT start FROM billing_starts WHERE tenant = $1 AND round <= $2 AND undone_round > $2"
      " ORDER BY position DESC LIMIT 1");
QUERY(select_all, start_shape, "SELECT {columns} FROM billing_starts ORDER BY position");
QUERY(insert_start, start_shape,
      "INSERT INTO billing_starts ({columns}, position, round, undone_round)"
      " VALUES ({values}, $4, $5, $6)");

const char *store_get_own_billing_start(Store *store, const char *tenant, int64_t last_epoch)
{
    const char *start = *tenant ? "" : BILLING_START_NONE;
    if (sql_has_any(store, &select_any))
        sql_get(store, &select_last, WITH(TEXT(tenant), INTEGER(last_epoch)), &start);
    return start;
}

const char *store_get_billing_start(Store *store, const char *tenant, int64_t last_epoch)
{
    const char *own = store_get_own_billing_start(store, tenant, last_epoch);
    return *own ? own : store_get_own_billing_start(store, "", last_epoch);
}

void store_add_billing_start(Store *store, const BillingStart *start)
{
    sql_put_with(store, &insert_start, start,
                 WITH(INTEGER(store_next_number(store, "billing_starts")),
                      INTEGER(store_open_epoch(store)), INTEGER(INT64_MAX)));
    sql_mark_present(store, &select_any);
}

GArray *store_list_all_billing_starts(Store *store)
{
    return sql_list(store, &select_all, WITH_NOTHING, sizeof(BillingStart));
}
