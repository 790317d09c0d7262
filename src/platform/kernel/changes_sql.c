#include "platform/kernel/changes_sql.h"

#include "platform/db/sql.h"
#include "platform/kernel/epochs_sql.h"

static const StoredField change_shape[] = {
    COLUMN(Change, id),
    COLUMN(Change, time_ms),
    COLUMN(Change, actor),
    COLUMN(Change, kind),
    COLUMN(Change, code),
    COLUMN(Change, arguments),
    COLUMN(Change, run),
    COLUMN_AS("round", Change, epoch),
    COLUMN_AS("from_ms", Change, span.from_ms),
    COLUMN_AS("to_ms", Change, span.to_ms),
    COLUMN(Change, final_month),
    COLUMN(Change, undone_ms),
    COLUMN(Change, undo_reason),
    COLUMN(Change, is_waiting),
    COLUMN(Change, digest),
    {0},
};

static const StoredField value_shape[] = {
    COLUMN(ReplacedValue, subject),   COLUMN(ReplacedValue, field),
    COLUMN(ReplacedValue, change_id), COLUMN(ReplacedValue, old_value),
    COLUMN(ReplacedValue, new_value), {0},
};

static const StoredField undone_shape[] = {
    COLUMN(UndoneTerms, table),
    COLUMN(UndoneTerms, change_id),
    COLUMN(UndoneTerms, first_position),
    COLUMN(UndoneTerms, last_position),
    COLUMN(UndoneTerms, count),
    COLUMN(UndoneTerms, epoch),
    {0},
};

#define UNDO(table) "UPDATE " table " SET undone_round = $2 WHERE change_id = $1"
#define UNDONE(table)                                                                              \
    "SELECT '" table "', change_id, min(position), max(position), count(*), undone_round"          \
    " FROM " table " WHERE undone_round <= $1 GROUP BY change_id, undone_round"

QUERY(select_last_id, integer_shape, "SELECT id FROM changes ORDER BY id DESC LIMIT 1");
QUERY(upsert_change, change_shape,
      "INSERT INTO changes ({columns}) VALUES ({values})"
      " ON CONFLICT (id) DO UPDATE SET ({columns}) = ({values})");
QUERY(select_change, change_shape, "SELECT {columns} FROM changes WHERE id = $1");
QUERY(select_of_run, change_shape, "SELECT {columns} FROM changes WHERE run = $1");
QUERY(select_changes, change_shape, "SELECT {columns} FROM changes WHERE id >= $1 ORDER BY id");
QUERY(select_newest, change_shape, "SELECT {columns} FROM changes WHERE id <= $1 ORDER BY id DESC");
QUERY(upsert_value, value_shape,
      "INSERT INTO replaced_values ({columns}) VALUES ({values})"
      " ON CONFLICT (subject, field, change_id) DO UPDATE SET new_value = excluded.new_value");
QUERY(delete_values, NULL, "DELETE FROM replaced_values WHERE change_id = $1");
QUERY(select_values, value_shape,
      "SELECT {columns} FROM replaced_values WHERE change_id = $1 ORDER BY subject, field");
QUERY(select_next_value, value_shape,
      "SELECT {columns} FROM replaced_values JOIN changes ON id = change_id"
      " WHERE subject = $1 AND field = $2 AND change_id > $3 AND undone_ms = 0"
      " ORDER BY change_id LIMIT 1");
QUERY(update_old_value, NULL,
      "UPDATE replaced_values SET old_value = $4"
      " WHERE subject = $1 AND field = $2 AND change_id = $3");
QUERY(select_waiting, change_shape,
      "SELECT {columns} FROM changes WHERE is_waiting <> 0 ORDER BY id");
QUERY(select_tenants, text_shape,
      "SELECT tenant FROM prices WHERE change_id = $1"
      " UNION SELECT tenant FROM contracts WHERE change_id = $1"
      " UNION SELECT tenant FROM billing_starts WHERE change_id = $1"
      " UNION SELECT '' FROM aliases WHERE change_id = $1");
QUERY(move_prices, NULL, "UPDATE prices SET round = $2 WHERE change_id = $1");
QUERY(move_contracts, NULL, "UPDATE contracts SET round = $2 WHERE change_id = $1");
QUERY(move_billing_starts, NULL, "UPDATE billing_starts SET round = $2 WHERE change_id = $1");
QUERY(undo_prices, NULL, UNDO("prices"));
QUERY(undo_contracts, NULL, UNDO("contracts"));
QUERY(undo_aliases, NULL, UNDO("aliases"));
QUERY(undo_billing_starts, NULL, UNDO("billing_starts"));
// clang-format off
QUERY(select_undone, undone_shape,
      UNDONE("prices") " UNION ALL " UNDONE("contracts") " UNION ALL " UNDONE("aliases")
      " UNION ALL " UNDONE("billing_starts") " ORDER BY 2");
// clang-format on

int64_t store_last_change_id(Store *store)
{
    int64_t id = 0;
    sql_get(store, &select_last_id, WITH_NOTHING, &id);
    return id;
}

void store_put_change(Store *store, const Change *change)
{
    sql_put(store, &upsert_change, change);
}

bool store_get_change(Store *store, int64_t id, Change *change)
{
    return sql_get(store, &select_change, WITH(INTEGER(id)), change);
}

bool store_get_change_of_run(Store *store, int64_t run, Change *change)
{
    return sql_get(store, &select_of_run, WITH(INTEGER(run)), change);
}

void store_visit_changes(Store *store, int64_t first_id, bool newest_first,
                         bool (*visit)(const Change *change, void *context), void *context)
{
    g_auto(ResultSet) results = result_set_open(
        store, newest_first ? &select_newest : &select_changes, WITH(INTEGER(first_id)));
    for (Change change; result_set_next(&results, &change) && visit(&change, context);)
        continue;
}

void store_add_replaced_value(Store *store, const ReplacedValue *value)
{
    sql_put(store, &upsert_value, value);
}

void store_drop_replaced_values(Store *store, int64_t change_id)
{
    sql_run(store, &delete_values, WITH(INTEGER(change_id)));
}

GArray *store_list_replaced_values(Store *store, int64_t change_id)
{
    return sql_list(store, &select_values, WITH(INTEGER(change_id)), sizeof(ReplacedValue));
}

bool store_get_next_replacement(Store *store, const ReplacedValue *value, ReplacedValue *next)
{
    return sql_get(store, &select_next_value,
                   WITH(TEXT(value->subject), TEXT(value->field), INTEGER(value->change_id)), next);
}

void store_put_old_value(Store *store, const ReplacedValue *value)
{
    sql_run(store, &update_old_value,
            WITH(TEXT(value->subject), TEXT(value->field), INTEGER(value->change_id),
                 TEXT(value->old_value)));
}

void store_undo_terms(Store *store, int64_t change_id)
{
    static const Query *const queries[] = {&undo_prices, &undo_contracts, &undo_aliases,
                                           &undo_billing_starts};
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++)
        sql_run(store, queries[i], WITH(INTEGER(change_id), INTEGER(store_open_epoch(store))));
}

GArray *store_list_undone_terms(Store *store)
{
    return sql_list(store, &select_undone, WITH(INTEGER(EPOCH_LATEST)), sizeof(UndoneTerms));
}

GArray *store_list_tenants_of_terms(Store *store, int64_t change_id)
{
    return sql_list(store, &select_tenants, WITH(INTEGER(change_id)), sizeof(const char *));
}

GArray *store_list_waiting_changes(Store *store)
{
    return sql_list(store, &select_waiting, WITH_NOTHING, sizeof(Change));
}

void store_move_terms(Store *store, int64_t change_id, int64_t epoch)
{
    sql_run(store, &move_prices, WITH(INTEGER(change_id), INTEGER(epoch)));
    sql_run(store, &move_contracts, WITH(INTEGER(change_id), INTEGER(epoch)));
    sql_run(store, &move_billing_starts, WITH(INTEGER(change_id), INTEGER(epoch)));
}
