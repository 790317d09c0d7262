#include "platform/kernel/chains_sql.h"

#include "platform/db/sql.h"

static const StoredField head_shape[] = {
    COLUMN(ChainHead, name),   COLUMN(ChainHead, length),    COLUMN(ChainHead, hash),
    COLUMN(ChainHead, key_id), COLUMN(ChainHead, signature), {0},
};

static const StoredField ledger_shape[] = {
    COLUMN(LedgerEntry, position), COLUMN(LedgerEntry, time_ms), COLUMN(LedgerEntry, document),
    COLUMN(LedgerEntry, tenant),   COLUMN(LedgerEntry, account), COLUMN(LedgerEntry, currency),
    COLUMN(LedgerEntry, amount),   COLUMN(LedgerEntry, hash),    {0},
};

static const StoredField audit_shape[] = {
    COLUMN(AuditEntry, position),
    COLUMN(AuditEntry, time_ms),
    COLUMN(AuditEntry, actor),
    COLUMN(AuditEntry, code),
    COLUMN(AuditEntry, arguments),
    COLUMN(AuditEntry, hash),
    {0},
};

QUERY(select_head, head_shape, "SELECT {columns} FROM chain_heads WHERE name = $1");
QUERY(upsert_head, head_shape,
      "INSERT INTO chain_heads ({columns}) VALUES ({values})"
      " ON CONFLICT (name) DO UPDATE SET ({columns}) = ({values})");
QUERY(insert_ledger, ledger_shape, "INSERT INTO ledger ({columns}) VALUES ({values})");
QUERY(select_ledger, ledger_shape,
      "SELECT {columns} FROM ledger WHERE position > $1 ORDER BY position");
QUERY(select_ledger_back, ledger_shape,
      "SELECT {columns} FROM ledger WHERE position < $1 ORDER BY position DESC");
QUERY(insert_audit, audit_shape, "INSERT INTO audit ({columns}) VALUES ({values})");
QUERY(select_audit, audit_shape,
      "SELECT {columns} FROM audit WHERE position > $1 ORDER BY position");
QUERY(select_audit_entry, audit_shape, "SELECT {columns} FROM audit WHERE position = $1");
QUERY(select_audit_back, audit_shape,
      "SELECT {columns} FROM audit WHERE position < $1 ORDER BY position DESC");
QUERY(select_import, integer_shape,
      "SELECT 1 FROM audit WHERE code = 'import.stored' AND time_ms = $1 AND actor = $2 LIMIT 1");

ChainHead store_take_chain_head(Store *store, const char *name)
{
    store_lock(store, "chain %s", name);
    return store_get_chain_head(store, name);
}

ChainHead store_get_chain_head(Store *store, const char *name)
{
    ChainHead head = {.name = name};
    sql_get(store, &select_head, WITH(TEXT(name)), &head);
    return head;
}

void store_put_chain_head(Store *store, const ChainHead *head)
{
    sql_put(store, &upsert_head, head);
}

void store_add_ledger_entry(Store *store, const LedgerEntry *entry)
{
    sql_put(store, &insert_ledger, entry);
}

void store_add_audit_entry(Store *store, const AuditEntry *entry)
{
    sql_put(store, &insert_audit, entry);
}

bool store_get_audit_entry(Store *store, int64_t position, AuditEntry *entry)
{
    return sql_get(store, &select_audit_entry, WITH(INTEGER(position)), entry);
}

bool store_has_audited_import(Store *store, const char *actor, int64_t time_ms)
{
    int64_t found;
    return sql_get(store, &select_import, WITH(INTEGER(time_ms), TEXT(actor)), &found);
}

void store_visit_ledger(Store *store, int64_t after_position,
                        bool (*visit)(const LedgerEntry *entry, void *context), void *context)
{
    g_auto(ResultSet) results =
        result_set_open(store, &select_ledger, WITH(INTEGER(after_position)));
    LedgerEntry entry;
    while (result_set_next(&results, &entry) && visit(&entry, context))
        continue;
}

void store_visit_ledger_back(Store *store, int64_t before_position,
                             bool (*visit)(const LedgerEntry *entry, void *context), void *context)
{
    g_auto(ResultSet) results =
        result_set_open(store, &select_ledger_back, WITH(INTEGER(before_position)));
    LedgerEntry entry;
    while (result_set_next(&results, &entry) && visit(&entry, context))
        continue;
}

void store_visit_audit(Store *store, int64_t after_position, bool backwards,
                       bool (*visit)(const AuditEntry *entry, void *context), void *context)
{
    g_auto(ResultSet) results = result_set_open(
        store, backwards ? &select_audit_back : &select_audit, WITH(INTEGER(after_position)));
    AuditEntry entry;
    while (result_set_next(&results, &entry) && visit(&entry, context))
        continue;
}
