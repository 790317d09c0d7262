#include "accounts/receivables/budgets_sql.h"

#include "platform/db/dry_run.h"
#include "platform/db/sql.h"

static const StoredField shape[] = {
    COLUMN(Budget, tenant),
    COLUMN(Budget, name),
    COLUMN(Budget, value),
    COLUMN_AS("window_kind", Budget, window),
    COLUMN(Budget, is_set_by_tenant),
    COLUMN(Budget, amount),
    {0},
};

#define KEY "tenant, name, value, window_kind, is_set_by_tenant"
#define OF_LABEL " WHERE tenant = $1 AND name = $2 AND value = $3"
QUERY(put, shape,
      "INSERT INTO budgets ({columns}) VALUES ({values}) ON CONFLICT (" KEY ")"
      " DO UPDATE SET amount = excluded.amount");
QUERY(delete_one, NULL,
      "DELETE FROM budgets" OF_LABEL " AND window_kind = $4 AND is_set_by_tenant = $5");
QUERY(select_of_tenant, shape, "SELECT {columns} FROM budgets WHERE tenant = $1 ORDER BY " KEY);
QUERY(select_of_label, shape, "SELECT {columns} FROM budgets" OF_LABEL " ORDER BY " KEY);
QUERY(select_tenants, text_shape, "SELECT DISTINCT tenant FROM budgets ORDER BY tenant");

void store_put_budget(Store *store, const Budget *budget)
{
    store_touch(store, budget->tenant, NO_TIME);
    sql_put(store, &put, budget);
}

void store_drop_budget(Store *store, const Budget *budget)
{
    sql_run(store, &delete_one,
            WITH(TEXT(budget->tenant), TEXT(budget->name), TEXT(budget->value),
                 INTEGER(budget->window), INTEGER(budget->is_set_by_tenant)));
}

GArray *store_list_budgets(Store *store, const char *tenant)
{
    return sql_list(store, &select_of_tenant, WITH(TEXT(tenant)), sizeof(Budget));
}

GArray *store_list_budgets_of_label(Store *store, const char *tenant, const char *name,
                                    const char *value)
{
    return sql_list(store, &select_of_label, WITH(TEXT(tenant), TEXT(name), TEXT(value)),
                    sizeof(Budget));
}

GArray *store_list_tenants_with_budgets(Store *store)
{
    return sql_list(store, &select_tenants, WITH_NOTHING, sizeof(const char *));
}
