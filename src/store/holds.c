#include "store/holds.h"

#include "store/sql.h"

static const StoredField hold_shape[] = {
    COLUMN(Hold, id),
    COLUMN_AS("device", Hold, seen.device),
    COLUMN_AS("from_ms", Hold, seen.span.from_ms),
    COLUMN_AS("to_ms", Hold, seen.span.to_ms),
    COLUMN_AS("owner", Hold, seen.owner),
    COLUMN_AS("session", Hold, seen.session),
    COLUMN_AS("sku", Hold, seen.sku),
    COLUMN_AS("millicards", Hold, seen.millicards),
    COLUMN_AS("cluster", Hold, seen.cluster),
    COLUMN_AS("job", Hold, seen.job),
    COLUMN_AS("label", Hold, seen.lease),
    COLUMN_AS("node", Hold, witness.node),
    COLUMN_AS("key_id", Hold, witness.key_id),
    COLUMN_AS("run", Hold, witness.run),
    COLUMN_AS("first_sequence", Hold, witness.first_sequence),
    COLUMN_AS("last_sequence", Hold, witness.last_sequence),
    COLUMN_AS("tenant", Hold, verdict.tenant),
    COLUMN_AS("lease", Hold, verdict.lease),
    COLUMN_AS("whole", Hold, seen.whole),
    COLUMN_AS("standing", Hold, verdict.standing),
    {0},
};

static const StoredField fault_shape[] = {
    COLUMN(DeviceFault, node),
    COLUMN_AS("device", DeviceFault, record.device),
    COLUMN_AS("kind", DeviceFault, record.fault),
    COLUMN_AS("xid", DeviceFault, record.xid),
    COLUMN_AS("from_ms", DeviceFault, record.span.from_ms),
    COLUMN_AS("to_ms", DeviceFault, record.span.to_ms),
    {0},
};

#define STARTS_BEFORE " AND from_ms < $3 AND to_ms <= $4"

STATEMENT(select_any, integer_shape, "SELECT id FROM holds LIMIT 1");
STATEMENT(select_hold, hold_shape, "SELECT {columns} FROM holds WHERE id = $1");
STATEMENT(insert_hold, hold_shape, "INSERT INTO holds ({columns}) VALUES ({values})");
STATEMENT(extend_hold, NULL, "UPDATE holds SET to_ms = $2, last_sequence = $3 WHERE id = $1");
STATEMENT(delete_hold, NULL, "DELETE FROM holds WHERE id = $1");
STATEMENT(select_on_device, hold_shape,
          "SELECT {columns} FROM holds WHERE device = $1 AND to_ms >= $2" STARTS_BEFORE);
STATEMENT(
    select_on_slices, hold_shape,
    "SELECT {columns} FROM holds WHERE whole = $1 AND whole <> '' AND to_ms > $2" STARTS_BEFORE);
STATEMENT(select_device, integer_shape,
          "SELECT id FROM holds WHERE device = $1 OR (whole = $1 AND whole <> '') LIMIT 1");
STATEMENT(select_node, text_shape,
          "SELECT node FROM holds WHERE (device = $1 OR (whole = $1 AND whole <> ''))"
          " AND node <> $2 ORDER BY to_ms DESC LIMIT 1");
STATEMENT(select_of_tenant, hold_shape,
          "SELECT {columns} FROM holds WHERE tenant = $1 AND to_ms > $2" STARTS_BEFORE);
STATEMENT(select_by_session, hold_shape, "SELECT {columns} FROM holds WHERE session = $1");
STATEMENT(select_by_job, hold_shape, "SELECT {columns} FROM holds WHERE job = $1 AND job <> ''");
STATEMENT(select_by_label, hold_shape,
          "SELECT {columns} FROM holds WHERE label = $1 AND label <> ''");
STATEMENT(select_by_lease, hold_shape,
          "SELECT {columns} FROM holds WHERE lease = $1 AND lease <> ''");
STATEMENT(select_recent, hold_shape,
          "SELECT {columns} FROM holds WHERE tenant IN (SELECT id FROM tenants) AND to_ms > $1");
STATEMENT(select_all, hold_shape, "SELECT {columns} FROM holds");
G_STATIC_ASSERT(STANDING_LEASED == 1 && STANDING_UNMATCHED == 2 && STANDING_DUPLICATE == 3);
STATEMENT(select_doubtful, hold_shape,
          "SELECT {columns} FROM holds WHERE standing >= 2 AND to_ms > $1 AND from_ms < $2"
          " ORDER BY standing, tenant, session, node, from_ms");
STATEMENT(select_model, text_shape,
          "SELECT sku FROM holds WHERE lease = $1 AND lease <> '' AND to_ms > $2"
          " AND from_ms < $3 ORDER BY sku LIMIT 1");
STATEMENT(
    select_leased, hold_shape,
    "SELECT {columns} FROM holds WHERE lease <> '' AND standing = 1 AND to_ms > $1 AND from_ms < $2"
    " ORDER BY lease, sku");
STATEMENT(extend_fault, fault_shape,
          "UPDATE faults SET to_ms = $6"
          " WHERE node = $1 AND device = $2 AND kind = $3 AND xid = $4 AND to_ms = $5");
STATEMENT(insert_fault, fault_shape, "INSERT INTO faults ({columns}) VALUES ({values})");
STATEMENT(select_faults, fault_shape,
          "SELECT {columns} FROM faults WHERE to_ms > $1 AND from_ms < $2");

static GArray *list_holds(Store *store, const Statement *statement, Parameters parameters)
{
    GArray *holds = sql_list(store, statement, parameters, sizeof(Hold));
    for (guint i = 0; i < holds->len; i++)
        g_array_index(holds, Hold, i).seen.type = RECORD_HOLD;
    return holds;
}

bool store_has_holds(Store *store)
{
    int64_t id;
    return sql_get(store, &select_any, WITH_NOTHING, &id);
}

bool store_get_hold(Store *store, int64_t id, Hold *hold)
{
    *hold = (Hold){.seen.type = RECORD_HOLD};
    return sql_get(store, &select_hold, WITH(INTEGER(id)), hold);
}

void store_add_hold(Store *store, Hold *hold)
{
    hold->id = random_id();
    sql_put(store, &insert_hold, hold);
}

void store_extend_hold(Store *store, int64_t id, int64_t to_ms, int64_t last_sequence)
{
    sql_run(store, &extend_hold, WITH(INTEGER(id), INTEGER(to_ms), INTEGER(last_sequence)));
}

void store_drop_hold(Store *store, int64_t id)
{
    sql_run(store, &delete_hold, WITH(INTEGER(id)));
}

static GArray *list_in_range(Store *store, const Statement *statement, const char *name,
                             Range range)
{
    int64_t last_end_ms = (int64_t)MIN((Wide)range.to_ms + HOLD_LENGTH_MAX_MS, NEVER_MS);
    return list_holds(
        store, statement,
        WITH(TEXT(name), INTEGER(range.from_ms), INTEGER(range.to_ms), INTEGER(last_end_ms)));
}

GArray *store_list_holds_on(Store *store, const char *device, Range range)
{
    return list_in_range(store, &select_on_device, device, range);
}

GArray *store_list_holds_on_slices(Store *store, const char *card, Range range)
{
    return list_in_range(store, &select_on_slices, card, range);
}

GArray *store_list_holds_of(Store *store, const char *tenant, Range range)
{
    return list_in_range(store, &select_of_tenant, tenant, range);
}

GArray *store_list_recent_holds(Store *store, int64_t ends_after_ms)
{
    return list_holds(store, &select_recent, WITH(INTEGER(ends_after_ms)));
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

GArray *store_list_holds_by(Store *store, HoldKey key, const char *value)
{
    static const Statement *const statements[] = {[HOLDS_BY_SESSION] = &select_by_session,
                                                  [HOLDS_BY_JOB] = &select_by_job,
                                                  [HOLDS_BY_LABEL] = &select_by_label,
                                                  [HOLDS_BY_LEASE] = &select_by_lease};
    return list_holds(store, statements[key], WITH(TEXT(value)));
}

void store_visit_holds(Store *store, void (*visit)(const Hold *hold, void *context), void *context)
{
    g_auto(Query) query = query_start(store, &select_all, WITH_NOTHING);
    for (Hold hold = {.seen.type = RECORD_HOLD}; query_next(&query, &hold);)
        visit(&hold, context);
}

GArray *store_list_doubtful_holds(Store *store, Range range)
{
    return list_holds(store, &select_doubtful, WITH(INTEGER(range.from_ms), INTEGER(range.to_ms)));
}

GArray *store_list_leased_holds(Store *store, Range range)
{
    return list_holds(store, &select_leased, WITH(INTEGER(range.from_ms), INTEGER(range.to_ms)));
}

const char *store_model_seen(Store *store, const Record *lease)
{
    const char *model = NULL;
    sql_get(store, &select_model,
            WITH(TEXT(lease->session), INTEGER(lease->span.from_ms), INTEGER(lease->span.to_ms)),
            &model);
    return model;
}

void store_add_fault(Store *store, const DeviceFault *fault)
{
    if (!sql_put(store, &extend_fault, fault))
        sql_put(store, &insert_fault, fault);
}

GArray *store_list_faults(Store *store, Range range)
{
    return sql_list(store, &select_faults, WITH(INTEGER(range.from_ms), INTEGER(range.to_ms)),
                    sizeof(DeviceFault));
}
