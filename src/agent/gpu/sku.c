#include "agent/gpu/sku.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

char *sku_of_model(const char *model)
{
    static const char *const brands[] = {"", "NVIDIA", "Tesla", "GeForce", "Generation", NULL};
    g_auto(GStrv) words = g_strsplit_set(model, " -", -1);
    GString *sku = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        if (g_strv_contains(brands, *word))
            continue;
        /* What follows a data centre card's name is its socket and its memory. */
        bool names_the_card = sku->len == 0 && strpbrk(*word, "0123456789");
        g_string_append_printf(sku, "%s%s", sku->len ? "-" : "", *word);
        if (names_the_card)
            break;
    }
    return g_string_free(sku->len ? sku : g_string_assign(sku, "gpu"), false);
}
