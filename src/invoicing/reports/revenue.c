#include "invoicing/reports/revenue.h"

#include "accounts/pricing/lines.h"
#include "model/sku.h"

static Line bare_line(const Line *line, int64_t amount)
{
    return line_is_amount(line)
               ? (Line){line->kind, .sku = "", .amount = amount}
               : (Line){line->kind, meter_hourly(line->meter), .sku = line->sku, .amount = amount};
}

void revenue_add_document(GArray *revenue, const Document *document, const GArray *lines)
{
    g_autoptr(GArray) amounts = lines_without_tax(document, lines);
    for (guint i = 0; i < lines->len; i++)
        if (g_array_index(lines, Line, i).price_nanos >= 0)
            lines_add(revenue, bare_line(&g_array_index(lines, Line, i),
                                         g_array_index(amounts, int64_t, i)));
}

/* Adds the amount to the lines that are pointed to, in proportion to their weights. */
static void apportion(int64_t amount, const GPtrArray *lines, const GArray *weights)
{
    g_autofree int64_t *shares = g_new(int64_t, lines->len);
    lines_apportion(amount, (const Wide *)weights->data, lines->len, shares);
    for (guint i = 0; i < lines->len; i++)
        ((Line *)lines->pdata[i])->amount += shares[i];
}

static bool is_part_of(const Line *whole, const Line *line)
{
    Line part = bare_line(line, 0);
    return part.kind == whole->kind && part.meter == whole->meter &&
           sku_compare(part.sku, whole->sku) == 0;
}

/* One set of labels may have amounts of both signs, as two adjustments do, so they are joined
 * before they serve as a weight. */
static void split_line(GArray *parts, Line whole, const GArray *labelled, const char *other_labels)
{
    g_autoptr(GHashTable) by_labels = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < labelled->len; i++) {
        const Line *line = &g_array_index(labelled, Line, i);
        if (!is_part_of(&whole, line))
            continue;
        Line *part = g_hash_table_lookup(by_labels, line->labels);
        if (!part) {
            g_ptr_array_add(own, part = g_new(Line, 1));
            *part = bare_line(&whole, 0);
            part->labels = line->labels;
            g_hash_table_insert(by_labels, (char *)line->labels, part);
        }
        part->amount += line->amount;
    }
    if (own->len == 0) {
        whole.labels = other_labels;
        g_array_append_val(parts, whole);
        return;
    }
    g_autoptr(GArray) weights = g_array_new(false, false, sizeof(Wide));
    for (guint i = 0; i < own->len; i++) {
        Line *part = own->pdata[i];
        g_array_append_vals(weights, &(Wide){ABS(part->amount)}, 1);
        part->amount = 0;
    }
    apportion(whole.amount, own, weights);
    for (guint i = 0; i < own->len; i++)
        g_array_append_vals(parts, own->pdata[i], 1);
}

GArray *revenue_split(const GArray *revenue, const GArray *labelled, const char *other_labels)
{
    GArray *parts = g_array_new(false, false, sizeof(Line));
    for (guint i = 0; i < revenue->len; i++)
        split_line(parts, g_array_index(revenue, Line, i), labelled, other_labels);
    return parts;
}

static void spread_discount(Line *discount, const GPtrArray *usage)
{
    g_autoptr(GArray) weights = g_array_new(false, false, sizeof(Wide));
    for (guint i = 0; i < usage->len; i++)
        g_array_append_vals(weights, &(Wide){MAX(0, ((const Line *)usage->pdata[i])->amount)}, 1);
    apportion(discount->amount, usage, weights);
    discount->amount = 0;
}

void revenue_spread_discounts(GArray *revenue)
{
    g_autoptr(GHashTable) by_labels =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < revenue->len; i++) {
        Line *line = &g_array_index(revenue, Line, i);
        if (line_is_amount(line))
            continue;
        if (!g_hash_table_contains(by_labels, line->labels))
            g_hash_table_insert(by_labels, (char *)line->labels, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_labels, line->labels), line);
    }
    for (guint i = 0; i < revenue->len; i++) {
        Line *line = &g_array_index(revenue, Line, i);
        const GPtrArray *usage = g_hash_table_lookup(by_labels, line->labels);
        if (line_kinds[line->kind].is_spread && usage)
            spread_discount(line, usage);
    }
}
