#include "accounts/receivables/wallets_sql.h"

#include "platform/db/dry_run.h"
#include "platform/db/sql.h"

typedef struct {
    const char *tenant, *kind;
    int64_t since_ms;
} ConditionRow;

static const StoredField transaction_shape[] = {
    COLUMN(WalletTransaction, position),
    COLUMN(WalletTransaction, kind),
    COLUMN(WalletTransaction, tenant),
    COLUMN(WalletTransaction, id),
    COLUMN(WalletTransaction, amount),
    COLUMN(WalletTransaction, time_ms),
    COLUMN(WalletTransaction, starts_ms),
    COLUMN(WalletTransaction, expires_ms),
    COLUMN(WalletTransaction, document),
    COLUMN_AS("grant_id", WalletTransaction, grant),
    COLUMN_AS("note", WalletTransaction, comment),
    {0},
};

static const StoredField condition_shape[] = {
    COLUMN(ConditionRow, tenant), COLUMN(ConditionRow, kind), COLUMN(ConditionRow, since_ms), {0}};

static const StoredField paid_shape[] = {
    COLUMN(WalletTransaction, document), COLUMN(WalletTransaction, amount), {0}};

QUERY(insert_transaction, transaction_shape, "INSERT INTO movements ({columns}) VALUES ({values})");
QUERY(select_with_id, transaction_shape,
      "SELECT {columns} FROM movements WHERE kind = $1 AND id = $2 AND id <> ''"
      " ORDER BY position");
QUERY(select_transactions_of, transaction_shape,
      "SELECT {columns} FROM movements WHERE tenant = $1 ORDER BY position");
QUERY(select_transactions, transaction_shape,
      "SELECT {columns} FROM movements WHERE position > $1 ORDER BY position");
QUERY(select_transactions_back, transaction_shape,
      "SELECT {columns} FROM movements WHERE position < $1 ORDER BY position DESC");
QUERY(select_paid, paid_shape, "SELECT {columns} FROM movements WHERE document <> ''");
QUERY(select_grantees, text_shape,
      "SELECT DISTINCT tenant FROM movements WHERE kind = '" TRANSACTION_GRANT "' AND id <> ''"
      " AND expires_ms >= $1 AND expires_ms <= $2 ORDER BY tenant");
QUERY(select_conditions, condition_shape, "SELECT {columns} FROM conditions WHERE tenant = $1");
QUERY(select_all_conditions, condition_shape, "SELECT {columns} FROM conditions");
QUERY(delete_conditions, NULL, "DELETE FROM conditions WHERE tenant = $1");
QUERY(insert_condition, condition_shape, "INSERT INTO conditions ({columns}) VALUES ({values})");
QUERY(select_limited, text_shape,
      "SELECT id FROM tenants WHERE is_prepaid <> 0 OR monthly_budget > 0"
      " UNION SELECT tenant FROM conditions"
      " UNION SELECT tenant FROM told_statuses WHERE of_funds <> 'ok' OR of_budget <> 'ok'"
      " ORDER BY 1");

void store_add_wallet_transaction(Store *store, const WalletTransaction *transaction)
{
    store_touch(store, transaction->tenant, NO_TIME);
    sql_put(store, &insert_transaction, transaction);
}

GArray *store_list_wallet_transactions_with_id(Store *store, const char *kind, const char *id)
{
    return sql_list(store, &select_with_id, WITH(TEXT(kind), TEXT(id)), sizeof(WalletTransaction));
}

GArray *store_list_wallet_transactions(Store *store, const char *tenant)
{
    return sql_list(store, &select_transactions_of, WITH(TEXT(tenant)), sizeof(WalletTransaction));
}

void store_visit_wallet_transactions(Store *store, int64_t after_position,
                                     bool (*visit)(const WalletTransaction *transaction,
                                                   void *context),
                                     void *context)
{
    g_auto(ResultSet) results =
        result_set_open(store, &select_transactions, WITH(INTEGER(after_position)));
    WalletTransaction transaction;
    while (result_set_next(&results, &transaction) && visit(&transaction, context))
        continue;
}

void store_visit_wallet_transactions_back(Store *store, int64_t before_position,
                                          bool (*visit)(const WalletTransaction *transaction,
                                                        void *context),
                                          void *context)
{
    g_auto(ResultSet) results =
        result_set_open(store, &select_transactions_back, WITH(INTEGER(before_position)));
    WalletTransaction transaction;
    while (result_set_next(&results, &transaction) && visit(&transaction, context))
        continue;
}

GHashTable *store_sum_paid_by_document(Store *store)
{
    GHashTable *sums = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(ResultSet) results = result_set_open(store, &select_paid, WITH_NOTHING);
    for (WalletTransaction row; result_set_next(&results, &row);) {
        int64_t *sum = g_hash_table_lookup(sums, row.document);
        if (!sum)
            g_hash_table_insert(sums, g_strdup(row.document), sum = g_new0(int64_t, 1));
        *sum += row.amount;
    }
    return sums;
}

GArray *store_list_grantees(Store *store, Range range)
{
    return sql_list(store, &select_grantees, WITH(INTEGER(range.from_ms), INTEGER(range.to_ms)),
                    sizeof(const char *));
}

static void add_condition(Conditions *conditions, const ConditionRow *row)
{
    for (ConditionKind kind = 0; kind < CONDITION_KINDS; kind++)
        if (text_equal(row->kind, condition_stored_name(kind)))
            conditions->since_ms[kind] = row->since_ms;
}

Conditions store_get_conditions(Store *store, const char *tenant)
{
    Conditions conditions = {0};
    g_auto(ResultSet) results = result_set_open(store, &select_conditions, WITH(TEXT(tenant)));
    for (ConditionRow row; result_set_next(&results, &row);)
        add_condition(&conditions, &row);
    return conditions;
}

GHashTable *store_get_all_conditions(Store *store)
{
    GHashTable *all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(ResultSet) results = result_set_open(store, &select_all_conditions, WITH_NOTHING);
    for (ConditionRow row; result_set_next(&results, &row);) {
        Conditions *conditions = g_hash_table_lookup(all, row.tenant);
        if (!conditions)
            g_hash_table_insert(all, g_strdup(row.tenant), conditions = g_new0(Conditions, 1));
        add_condition(conditions, &row);
    }
    return all;
}

void store_put_conditions(Store *store, const char *tenant, const Conditions *conditions)
{
    store_touch(store, tenant, NO_TIME);
    sql_run(store, &delete_conditions, WITH(TEXT(tenant)));
    for (ConditionKind kind = 0; kind < CONDITION_KINDS; kind++)
        if (conditions->since_ms[kind])
            sql_put(
                store, &insert_condition,
                &(ConditionRow){tenant, condition_stored_name(kind), conditions->since_ms[kind]});
}

GArray *store_list_limited_tenants(Store *store)
{
    return sql_list(store, &select_limited, WITH_NOTHING, sizeof(const char *));
}
