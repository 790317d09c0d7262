#include "metering/nodes/inventories_sql.h"

#include "platform/db/sql.h"

QUERY(select_inventory, text_shape, "SELECT gpus FROM inventories WHERE node = $1");
QUERY(upsert_inventory, NULL,
      "INSERT INTO inventories (node, gpus) VALUES ($1, $2)"
      " ON CONFLICT (node) DO UPDATE SET gpus = excluded.gpus");

const char *store_get_inventory(Store *store, const char *node)
{
    const char *inventory = "";
    sql_get(store, &select_inventory, WITH(TEXT(node)), &inventory);
    return inventory;
}

void store_put_inventory(Store *store, const char *node, const char *inventory)
{
    sql_run(store, &upsert_inventory, WITH(TEXT(node), TEXT(inventory)));
}
