#include "platform/kernel/amounts_sql.h"

#include "platform/db/sql.h"

QUERY(select_any_amount, integer_shape,
      "SELECT amount FROM ledger UNION ALL SELECT amount FROM adjustments"
      " UNION ALL SELECT amount FROM budgets"
      " UNION ALL SELECT commitment FROM contracts WHERE commitment > 0 UNION ALL"
      " SELECT monthly_budget FROM tenants WHERE monthly_budget > 0 OR low_balance > 0"
      " OR exposure_limit > 0 OR own_exposure_limit > 0 LIMIT 1");

bool store_has_amounts(Store *store)
{
    return sql_get(store, &select_any_amount, WITH_NOTHING, &(int64_t){0});
}
