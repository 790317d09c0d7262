#include "record/inventory.h"

#include "base/text.h"
#include "model/name.h"

void inventory_add(GString *inventory, InventoryGpu gpu)
{
    g_autofree char *device = g_uri_escape_string(gpu.device, NULL, false);
    g_autofree char *start = g_strconcat(",", device, "=", NULL);
    if (g_str_has_prefix(inventory->str, start + 1) || strstr(inventory->str, start) ||
        inventory->len >= INVENTORY_BYTES_MAX)
        return;
    const char *slice = strstr(gpu.model, " MIG ");
    g_autofree char *model =
        g_strndup(gpu.model, slice ? (size_t)(slice - gpu.model) : strlen(gpu.model));
    g_string_append(inventory, inventory->len ? start : start + 1);
    g_string_append_uri_escaped(inventory, model, NULL, false);
}

GArray *inventory_parse(const char *inventory, GStringChunk *strings)
{
    GArray *gpus = g_array_new(false, false, sizeof(InventoryGpu));
    g_autofree char *copy = g_strdup(inventory);
    for (char *rest = copy, *item; (item = strsep(&rest, ","));) {
        g_autofree char *device = g_uri_unescape_string(g_strchug(strsep(&item, "=")), NULL);
        g_autofree char *model = g_uri_unescape_string(item, NULL);
        if (text_is_empty(device) || !model || !name_check(device, NULL) ||
            !name_check(model, NULL))
            continue;
        InventoryGpu gpu = {g_string_chunk_insert(strings, device),
                            g_string_chunk_insert_const(strings, model)};
        g_array_append_val(gpus, gpu);
    }
    return gpus;
}
