#include "platform/tenants/tenant_labels_sql.h"

#include "platform/db/sql.h"

static const StoredField labels_shape[] = {
    COLUMN(TenantLabels, tenant),
    COLUMN(TenantLabels, labels),
    COLUMN(TenantLabels, revision),
    COLUMN_AS("round", TenantLabels, epoch),
    {0},
};

QUERY(select_any, integer_shape, "SELECT revision FROM tenant_labels LIMIT 1");
QUERY(select_last, labels_shape,
      "SELECT {columns} FROM tenant_labels WHERE tenant = $1 AND round <= $2"
      " ORDER BY revision DESC LIMIT 1");
QUERY(select_all, labels_shape, "SELECT {columns} FROM tenant_labels ORDER BY tenant, revision");
QUERY(insert_labels, labels_shape,
      "INSERT INTO tenant_labels ({columns}) VALUES ({values}) ON CONFLICT DO NOTHING");

TenantLabels store_get_tenant_labels(Store *store, const char *tenant, int64_t last_epoch)
{
    TenantLabels labels = {tenant, ""};
    if (sql_has_any(store, &select_any))
        sql_get(store, &select_last, WITH(TEXT(tenant), INTEGER(last_epoch)), &labels);
    return labels;
}

void store_add_tenant_labels(Store *store, const TenantLabels *labels)
{
    sql_put(store, &insert_labels, labels);
    sql_mark_present(store, &select_any);
}

GArray *store_list_tenant_labels(Store *store)
{
    return sql_list(store, &select_all, WITH_NOTHING, sizeof(TenantLabels));
}
