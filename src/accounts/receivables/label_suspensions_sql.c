#include "accounts/receivables/label_suspensions_sql.h"

#include "platform/db/dry_run.h"
#include "platform/db/sql.h"

static const StoredField shape[] = {
    COLUMN(LabelSuspension, tenant),
    COLUMN(LabelSuspension, name),
    COLUMN(LabelSuspension, value),
    COLUMN(LabelSuspension, cause),
    COLUMN(LabelSuspension, finding),
    COLUMN(LabelSuspension, since_ms),
    COLUMN(LabelSuspension, amount),
    COLUMN(LabelSuspension, suspends_tenant),
    COLUMN(LabelSuspension, actor),
    COLUMN(LabelSuspension, reason),
    {0},
};

#define OF_LABEL " WHERE tenant = $1 AND name = $2 AND value = $3"
#define IN_ORDER " ORDER BY tenant, name, value, cause, finding"
QUERY(insert, shape,
      "INSERT INTO label_suspensions ({columns}) VALUES ({values}) ON CONFLICT DO NOTHING");
QUERY(delete_one, NULL,
      "DELETE FROM label_suspensions" OF_LABEL " AND cause = $4 AND finding = $5");
QUERY(select_all, shape, "SELECT {columns} FROM label_suspensions" IN_ORDER);
QUERY(select_of_tenant, shape,
      "SELECT {columns} FROM label_suspensions WHERE tenant = $1" IN_ORDER);
QUERY(select_of_label, shape, "SELECT {columns} FROM label_suspensions" OF_LABEL IN_ORDER);
QUERY(confine, NULL, "UPDATE label_suspensions SET suspends_tenant = 0 WHERE tenant = $1");

bool store_add_label_suspension(Store *store, const LabelSuspension *suspension)
{
    store_touch(store, suspension->tenant, NO_TIME);
    return sql_put(store, &insert, suspension) > 0;
}

bool store_drop_label_suspension(Store *store, const LabelSuspension *suspension)
{
    return sql_run(store, &delete_one,
                   WITH(TEXT(suspension->tenant), TEXT(suspension->name), TEXT(suspension->value),
                        INTEGER(suspension->cause), INTEGER(suspension->finding))) > 0;
}

GArray *store_list_label_suspensions(Store *store, const char *tenant)
{
    return tenant ? sql_list(store, &select_of_tenant, WITH(TEXT(tenant)), sizeof(LabelSuspension))
                  : sql_list(store, &select_all, WITH_NOTHING, sizeof(LabelSuspension));
}

GArray *store_list_suspensions_of_label(Store *store, const char *tenant, const char *name,
                                        const char *value)
{
    return sql_list(store, &select_of_label, WITH(TEXT(tenant), TEXT(name), TEXT(value)),
                    sizeof(LabelSuspension));
}

void store_confine_leaks_to_keys(Store *store, const char *tenant)
{
    sql_run(store, &confine, WITH(TEXT(tenant)));
}
