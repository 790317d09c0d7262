#include "detection/detectors/shares.h"

enum {
    DOMINANT_PERCENT = 80
};

Shares shares_new(void)
{
    return (Shares){g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
}

void shares_clear(Shares *shares)
{
    g_clear_pointer(&shares->by_name, g_hash_table_unref);
}

Wide shares_of(const Shares *shares, const char *name)
{
    const Share *share = g_hash_table_lookup(shares->by_name, name);
    return share ? share->weight : 0;
}

void shares_add(Shares *shares, const char *name, Wide weight)
{
    shares->total += weight;
    Share *share = g_hash_table_lookup(shares->by_name, name);
    if (!share && *name) {
        share = g_malloc0(sizeof *share + strlen(name) + 1);
        g_strlcpy(share->name, name, strlen(name) + 1);
        g_hash_table_insert(shares->by_name, share->name, share);
    }
    if (share)
        share->weight += weight;
}

static int compare_shares(gconstpointer left_item, gconstpointer right_item)
{
    const Share *left = left_item, *right = right_item;
    return left->weight != right->weight ? (left->weight < right->weight ? 1 : -1)
                                         : strcmp(left->name, right->name);
}

GList *shares_largest_first(const Shares *shares)
{
    return g_list_sort(g_hash_table_get_values(shares->by_name), compare_shares);
}

bool share_is_dominant(Wide part, Wide whole)
{
    return 100 * part >= DOMINANT_PERCENT * whole;
}

const char *shares_dominant(const Shares *shares)
{
    g_autoptr(GList) all = shares_largest_first(shares);
    const Share *first = all ? all->data : NULL;
    return first && share_is_dominant(first->weight, shares->total) ? first->name : NULL;
}
