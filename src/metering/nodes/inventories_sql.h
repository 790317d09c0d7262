/* The GPUs that each node has, as record/inventory.h writes them. */
#pragma once

#include "platform/db/store.h"

const char *store_get_inventory(Store *store, const char *node); /* empty if it is not known */
void store_put_inventory(Store *store, const char *node, const char *inventory);
