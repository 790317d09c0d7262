#include "accounts/receivables/unused_accounts_sql.h"

#include "accounts/receivables/condition.h"
#include "platform/db/sql.h"

/* $1 is the width of a day's window. */
#define HAS_RUN(tenant)                                                                            \
    "(EXISTS (SELECT 1 FROM usage_windows WHERE width_ms = $1 AND tenant = " tenant ")"            \
    " OR EXISTS (SELECT 1 FROM arrived_usage WHERE tenant = " tenant ")"                           \
    " OR EXISTS (SELECT 1 FROM charges WHERE tenant = " tenant "))"

QUERY(select_has_run, integer_shape, "SELECT 1 WHERE " HAS_RUN("$2"));
QUERY(select_dormant, text_shape,
      "SELECT tenant FROM conditions WHERE kind = $2 AND NOT " HAS_RUN("conditions.tenant"));

bool store_has_run(Store *store, const char *tenant)
{
    return sql_get(store, &select_has_run, WITH(INTEGER(DAY_MS), TEXT(tenant)), &(int64_t){0});
}

GArray *store_list_dormant_tenants(Store *store)
{
    return sql_list(store, &select_dormant,
                    WITH(INTEGER(DAY_MS), TEXT(condition_name(CONDITION_NO_FUNDS))),
                    sizeof(const char *));
}
