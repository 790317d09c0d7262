#include "invoicing/reports/subtotals.h"

#include "model/sku.h"

struct Subtotals {
    GPtrArray *rows;
    GHashTable *by_key; /* by the key's parts, joined */
    GHashTable *skus;
};

static void free_row(gpointer row)
{
    g_strfreev(((SumRow *)row)->key);
    g_free(row);
}

static guint hash_sku(gconstpointer sku)
{
    return sku_hash(sku);
}

static gboolean is_same_sku(gconstpointer left, gconstpointer right)
{
    return sku_compare(left, right) == 0;
}

Subtotals *subtotals_new(void)
{
    Subtotals *sums = g_new(Subtotals, 1);
    *sums = (Subtotals){g_ptr_array_new_with_free_func(free_row),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        g_hash_table_new_full(hash_sku, is_same_sku, g_free, NULL)};
    return sums;
}

void subtotals_free(Subtotals *sums)
{
    g_ptr_array_unref(sums->rows);
    g_hash_table_unref(sums->by_key);
    g_hash_table_unref(sums->skus);
    g_free(sums);
}

Wide *subtotals_at(Subtotals *sums, const char *const *key)
{
    g_autofree char *joined = g_strjoinv("\n", (char **)key);
    SumRow *row = g_hash_table_lookup(sums->by_key, joined);
    if (!row) {
        row = g_new0(SumRow, 1);
        row->key = g_strdupv((char **)key);
        g_ptr_array_add(sums->rows, row);
        g_hash_table_insert(sums->by_key, g_steal_pointer(&joined), row);
    }
    return row->sums;
}

const char *subtotals_spell_sku(Subtotals *sums, const char *sku)
{
    if (!g_hash_table_contains(sums->skus, sku))
        g_hash_table_add(sums->skus, g_strdup(sku));
    return g_hash_table_lookup(sums->skus, sku);
}

static int compare_rows(gconstpointer left_slot, gconstpointer right_slot)
{
    char **left = (*(SumRow *const *)left_slot)->key, **right = (*(SumRow *const *)right_slot)->key;
    int order = 0;
    for (; !order && *left; left++, right++) {
        order = g_ascii_strcasecmp(*left, *right);
        order = order ? order : strcmp(*left, *right);
    }
    return order;
}

const GPtrArray *subtotals_rows(Subtotals *sums)
{
    g_ptr_array_sort(sums->rows, compare_rows);
    return sums->rows;
}
