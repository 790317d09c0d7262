#include "store/leases.h"

#include "store/sql.h"

static const StoredField lease_shape[] = {
    COLUMN_AS("id", Record, session),
    COLUMN_AS("tenant", Record, owner),
    COLUMN(Record, sku),
    COLUMN(Record, millicards),
    COLUMN_AS("from_ms", Record, span.from_ms),
    COLUMN_AS("to_ms", Record, span.to_ms),
    COLUMN(Record, revision),
    {0},
};

STATEMENT(select_lease, lease_shape, "SELECT {columns} FROM leases WHERE id = $1");
STATEMENT(upsert_lease, lease_shape,
          "INSERT INTO leases ({columns}) VALUES ({values})"
          " ON CONFLICT (id) DO UPDATE SET ({columns}) = ({values})");
STATEMENT(select_leases, lease_shape,
          "SELECT {columns} FROM leases"
          " WHERE tenant = $1 AND to_ms > $2 AND to_ms <= $3 AND from_ms < $4");

static Record blank_lease(void)
{
    Record lease = record_origin("", 0);
    lease.type = RECORD_LEASE;
    return lease;
}

bool store_get_lease(Store *store, const char *id, Record *lease)
{
    *lease = blank_lease();
    return sql_get(store, &select_lease, WITH(TEXT(id)), lease);
}

void store_put_lease(Store *store, const Record *lease)
{
    sql_put(store, &upsert_lease, lease);
}

void store_visit_leases(Store *store, const char *tenant, LeaseFilter filter, Range range,
                        RecordVisitor visit, void *context)
{
    if (range_is_empty(range))
        return;
    int64_t ends_after_ms = filter & LEASES_CLOSED ? range.from_ms : NEVER_MS - 1;
    int64_t ends_by_ms = filter & LEASES_OPEN ? NEVER_MS : NEVER_MS - 1;
    g_auto(Query) query = query_start(
        store, &select_leases,
        WITH(TEXT(tenant), INTEGER(ends_after_ms), INTEGER(ends_by_ms), INTEGER(range.to_ms)));
    for (Record lease = blank_lease(); query_next(&query, &lease);)
        visit(&lease, context);
}
