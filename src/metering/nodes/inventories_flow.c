#include "metering/nodes/inventories_flow.h"

#include "metering/nodes/inventories_sql.h"
#include "record/inventory.h"

static void add_allocated(GString *inventory, const Batch *batch)
{
    for (guint i = 0; i < batch->records->len; i++) {
        const Record *record = &g_array_index(batch->records, Record, i);
        if (record->type == RECORD_ALLOCATION)
            inventory_add(inventory,
                          (InventoryGpu){allocation_gpu(&record->allocation), record->sku});
    }
}

/* Most batches say what the one before said, and the digest spares them a query. */
void inventory_remember(Store *store, Node *node, const Batch *batch, const char *reported)
{
    g_autoptr(GString) inventory = g_string_new(reported);
    if (!reported)
        add_allocated(inventory, batch);
    int64_t digest = digest_id(digest_of(NO_KEY, blob_of_text(inventory->str)));
    if (inventory->len == 0 || digest == node->inventory_digest)
        return;
    node->inventory_digest = digest;
    if (!reported) {
        g_string_assign(inventory, store_get_inventory(store, node->name));
        add_allocated(inventory, batch);
    }
    store_put_inventory(store, node->name, inventory->str);
}
