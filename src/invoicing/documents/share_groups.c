#include "invoicing/documents/share_groups.h"

#include "model/labels.h"

static void add_to(Share *sum, const Share *share)
{
    sum->span = range_hull(sum->span, share->span);
    sum->gpu_time += share->gpu_time;
    for (int kind = 0; kind < TOKEN_KINDS; kind++)
        sum->tokens[kind] += share->tokens[kind];
    sum->sampled += share->sampled;
    sum->idle += share->idle;
    sum->idle_amount += share->idle_amount;
    sum->totals.subtotal += share->totals.subtotal;
    sum->totals.tax += share->totals.tax;
    sum->totals.total += share->totals.total;
}

static int compare_groups(gconstpointer left, gconstpointer right)
{
    return share_id_compare(&((const Share *)left)->id, &((const Share *)right)->id);
}

GArray *shares_group(const GPtrArray *shares, const char *const *names, GStringChunk *strings)
{
    GArray *groups = g_array_new(false, false, sizeof(Share));
    for (guint i = 0; i < shares->len; i++) {
        Share share = *(const Share *)shares->pdata[i];
        g_autofree char *labels = labels_select(share.id.labels, names);
        if (share.id.kind != SHARE_AMOUNT)
            share.id = (ShareId){SHARE_OTHER, "", "", ""};
        share.id.labels = g_string_chunk_insert_const(strings, labels);
        g_array_append_val(groups, share);
    }
    g_array_sort(groups, compare_groups);
    Share *all = (Share *)groups->data;
    guint count = 0;
    for (guint i = 0; i < groups->len; i++)
        if (count > 0 && all[i].id.kind != SHARE_AMOUNT &&
            share_id_equal(&all[count - 1].id, &all[i].id))
            add_to(&all[count - 1], &all[i]);
        else
            all[count++] = all[i];
    return g_array_set_size(groups, count);
}
