/* A node's inventory: its whole GPUs, in use or not. A batch names only the GPUs that are in use,
 * so the agent sends the inventory in the header Gpumeter-Gpus. No bill depends on it.
 *
 * It is text such as "GPU-1=NVIDIA%20L40S,GPU-2=NVIDIA%20L40S". */
#pragma once

#include <glib.h>

enum {
    /* This has room for 28 NVIDIA GPUs, and fits the server's limit on an agent's headers. */
    INVENTORY_HEADER_BYTES_MAX = 2048,
    INVENTORY_BYTES_MAX = 16384,
};

typedef struct {
    const char *device, *model;
} InventoryGpu;

/* Adds a GPU, unless the inventory has it or is full. The model may be that of a MIG slice. */
void inventory_add(GString *inventory, InventoryGpu gpu);

/* Returns an array of InventoryGpu, with text in `strings`. It skips what it cannot decode. */
GArray *inventory_parse(const char *inventory, GStringChunk *strings);
