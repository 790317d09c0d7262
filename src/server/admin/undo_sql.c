#include "server/admin/undo_sql.h"

#include "model/change.h"
#include "model/finding.h"
#include "platform/db/sql.h"
#include "platform/kernel/epochs_sql.h"

static const StoredField contract_shape[] = {COLUMN(PlanlessContract, tenant),
                                             COLUMN(PlanlessContract, plan),
                                             COLUMN(PlanlessContract, change_id),
                                             {0}};

#define NONE_IN(table, condition)                                                                  \
    " AND NOT EXISTS (SELECT 1 FROM " table " WHERE tenant = tenants.id" condition ")"

// clang-format off
QUERY(select_needless, text_shape,
      "SELECT id FROM tenants WHERE id IN (SELECT subject FROM replaced_values"
      " WHERE field = '" FIELD_OF_ID "' AND change_id IN (SELECT id FROM changes WHERE undone_ms <> 0))"
      " AND NOT EXISTS (SELECT 1 FROM replaced_values JOIN changes ON changes.id = change_id"
      " WHERE subject = tenants.id AND undone_ms = 0)"
      NONE_IN("usage_windows", " AND width_ms = $1 AND (weight <> 0 OR quantity <> 0)")
      NONE_IN("contracts", " AND undone_round > $2")
      NONE_IN("billing_starts", " AND undone_round > $2")
      NONE_IN("charges", "") NONE_IN("holds", "") NONE_IN("mappings", "") NONE_IN("assignments", "")
      NONE_IN("documents", " AND number <> ''") NONE_IN("adjustments", "") NONE_IN("movements", "")
      NONE_IN("access_tokens", "") NONE_IN("rules", "") NONE_IN("bursts", "") NONE_IN("budgets", "")
      NONE_IN("findings", " AND code NOT IN ('" REVIEW_LOOKALIKE "', '" REVIEW_LOOKALIKE_PRICE "')")
      " ORDER BY id");
// clang-format on
QUERY(delete_tenant, NULL, "DELETE FROM tenants WHERE id = $1");
QUERY(delete_status, NULL, "DELETE FROM conditions WHERE tenant = $1");
QUERY(select_own_price, integer_shape,
      "SELECT position FROM prices WHERE tenant = $1 AND undone_round > $2 LIMIT 1");
QUERY(select_planless, contract_shape,
      "SELECT {columns} FROM contracts WHERE plan <> '' AND undone_round > $1 AND plan NOT IN"
      " (SELECT plan FROM prices WHERE tenant = '' AND round <= $1 AND undone_round > $1) ORDER BY "
      "position DESC "
      "LIMIT 1");

GArray *store_list_needless_tenants(Store *store)
{
    return sql_list(store, &select_needless, WITH(INTEGER(DAY_MS), INTEGER(EPOCH_LATEST)),
                    sizeof(const char *));
}

void store_drop_tenant(Store *store, const char *id)
{
    sql_run(store, &delete_tenant, WITH(TEXT(id)));
    sql_run(store, &delete_status, WITH(TEXT(id)));
}

bool store_has_own_prices(Store *store, const char *tenant)
{
    return sql_get(store, &select_own_price, WITH(TEXT(tenant), INTEGER(EPOCH_LATEST)),
                   &(int64_t){0});
}

bool store_find_planless_contract(Store *store, PlanlessContract *contract)
{
    return sql_get(store, &select_planless, WITH(INTEGER(EPOCH_LATEST)), contract);
}
