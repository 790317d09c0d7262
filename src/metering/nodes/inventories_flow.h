/* Keeps each node's inventory of GPUs up to date. */
#pragma once

#include "metering/nodes/nodes_sql.h"

/* Takes a batch that has just been stored, and the inventory that came with it. An agent that sends
 * none gives NULL, and its GPUs become known as they are first used. The caller stores the node. */
void inventory_remember(Store *store, Node *node, const Batch *batch, const char *reported);
