#include "invoicing/documents/breakdown.h"

struct Breakdown {
    const GArray *document_lines;
    GArray *lines;    /* those and then all others, each with what the rows leave of it */
    GHashTable *rows; /* of BreakdownRow, whose `line` is an index in `lines` */
    GStringChunk *strings;
};

static guint row_hash(gconstpointer key)
{
    const BreakdownRow *row = key;
    return share_id_hash(&row->id) * 31 + row->line;
}

static gboolean row_equal(gconstpointer left_key, gconstpointer right_key)
{
    const BreakdownRow *left = left_key, *right = right_key;
    return left->line == right->line && share_id_equal(&left->id, &right->id);
}

/* A correction can show as not billed what the rating has as missing a price; see draft.c. */
static Line with_one_lack_of_price(Line line)
{
    line.price_nanos = line.price_nanos < 0 ? PRICE_NOT_BILLED : line.price_nanos;
    return line;
}

Breakdown *breakdown_new(const GArray *lines)
{
    Breakdown *breakdown = g_new(Breakdown, 1);
    *breakdown = (Breakdown){lines, g_array_copy((GArray *)lines),
                             g_hash_table_new_full(row_hash, row_equal, g_free, NULL),
                             g_string_chunk_new(4096)};
    for (guint i = 0; i < lines->len; i++)
        g_array_index(breakdown->lines, Line, i) =
            with_one_lack_of_price(g_array_index(lines, Line, i));
    return breakdown;
}

void breakdown_free(Breakdown *breakdown)
{
    g_array_unref(breakdown->lines);
    g_hash_table_unref(breakdown->rows);
    g_string_chunk_free(breakdown->strings);
    g_free(breakdown);
}

static guint index_of_line(Breakdown *breakdown, Line line)
{
    line.sku = g_string_chunk_insert_const(breakdown->strings, line.sku);
    line.labels = line.labels ? g_string_chunk_insert_const(breakdown->strings, line.labels) : NULL;
    line.quantity = line.amount = 0;
    return lines_add(breakdown->lines, with_one_lack_of_price(line));
}

static BreakdownRow *row_of(Breakdown *breakdown, guint line, ShareId id)
{
    BreakdownRow key = {line, g_array_index(breakdown->lines, Line, line), id, NO_TIME};
    BreakdownRow *row = g_hash_table_lookup(breakdown->rows, &key);
    if (!row) {
        key.priced.quantity = key.priced.amount = 0;
        key.id = share_id_keep(id, breakdown->strings);
        row = g_memdup2(&key, sizeof key);
        g_hash_table_add(breakdown->rows, row);
    }
    return row;
}

void breakdown_add(Breakdown *breakdown, const Rating *rating, const Statement *statement, int sign)
{
    const GArray *parts = statement_parts(statement);
    for (guint i = 0, index = 0; i < parts->len; i++) {
        const LinePart *part = &g_array_index(parts, LinePart, i);
        if (i == 0 || part->line != part[-1].line)
            index = index_of_line(breakdown, g_array_index(rating->lines, Line, part->line));
        BreakdownRow *row = row_of(breakdown, index, part->share->id);
        row->span = range_hull(row->span, part->span);
        row->priced.quantity += sign * part->quantity;
        row->priced.amount += sign * part->amount;
        g_array_index(breakdown->lines, Line, index).quantity -= sign * part->quantity;
        g_array_index(breakdown->lines, Line, index).amount -= sign * part->amount;
    }
}

static bool is_nothing(const Line *line)
{
    return line->quantity == 0 && line->amount == 0;
}

void breakdown_add_rest(Breakdown *breakdown, const char *labels)
{
    for (guint i = 0; i < breakdown->lines->len; i++) {
        Line *rest = &g_array_index(breakdown->lines, Line, i);
        BreakdownRow *row = row_of(breakdown, i, (ShareId){SHARE_OTHER, "", "", "", labels});
        row->priced.quantity += rest->quantity;
        row->priced.amount += rest->amount;
        rest->quantity = rest->amount = 0;
    }
}

void breakdown_group(Breakdown *breakdown,
                     char *(*choose)(const char *labels, const char *const *names),
                     const char *const *names)
{
    g_autoptr(GHashTable) apart = breakdown->rows;
    breakdown->rows = g_hash_table_new_full(row_hash, row_equal, g_free, NULL);
    GHashTableIter all;
    g_hash_table_iter_init(&all, apart);
    for (gpointer key; g_hash_table_iter_next(&all, &key, NULL);) {
        const BreakdownRow *row = key;
        if (is_nothing(&row->priced))
            continue;
        g_autofree char *labels = choose(row->id.labels, names);
        BreakdownRow *sum =
            row_of(breakdown, row->line, (ShareId){SHARE_OTHER, "", "", "", labels});
        sum->span = range_hull(sum->span, row->span);
        sum->priced.quantity += row->priced.quantity;
        sum->priced.amount += row->priced.amount;
    }
}

bool breakdown_adds_up(const Breakdown *breakdown)
{
    for (guint i = 0; i < breakdown->lines->len; i++)
        if (!is_nothing(&g_array_index(breakdown->lines, Line, i)))
            return false;
    return true;
}

static guint line_in_document(const GArray *lines, const BreakdownRow *row)
{
    if (row->line < lines->len)
        return row->line;
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = &g_array_index(lines, Line, i);
        if (line->kind == row->priced.kind && line->meter == row->priced.meter &&
            sku_compare(line->sku, row->priced.sku) == 0)
            return i;
    }
    return BREAKDOWN_NO_LINE;
}

static int compare_rows(gconstpointer left_item, gconstpointer right_item)
{
    const BreakdownRow *left = left_item, *right = right_item;
    const Line *first = &left->priced, *second = &right->priced;
    int order = compare_int64(left->line, right->line);
    order = order ? order : compare_int64(ABS(second->amount), ABS(first->amount));
    order =
        order ? order : (first->quantity < second->quantity) - (first->quantity > second->quantity);
    order = order ? order : share_id_compare(&left->id, &right->id);
    order = order ? order : strcmp(line_name(first), line_name(second));
    order = order ? order : strcmp(first->sku, second->sku);
    return order ? order : compare_int64(first->price_nanos, second->price_nanos);
}

GArray *breakdown_rows(const Breakdown *breakdown)
{
    GArray *rows = g_array_new(false, false, sizeof(BreakdownRow));
    GHashTableIter all;
    g_hash_table_iter_init(&all, breakdown->rows);
    for (gpointer key; g_hash_table_iter_next(&all, &key, NULL);) {
        BreakdownRow row = *(const BreakdownRow *)key;
        if (is_nothing(&row.priced))
            continue;
        row.line = line_in_document(breakdown->document_lines, &row);
        g_array_append_val(rows, row);
    }
    g_array_sort(rows, compare_rows);
    return rows;
}

/* Each row takes the net of its line's running sum, less the net of the sum before it. */
GArray *breakdown_without_tax(const GArray *rows, const Document *document, const GArray *lines)
{
    g_autoptr(GArray) of_lines = lines_without_tax(document, lines);
    GArray *amounts = g_array_sized_new(false, false, sizeof(int64_t), rows->len);
    int64_t gross = 0, net = 0;
    for (guint i = 0; i < rows->len; i++) {
        const BreakdownRow *row = &g_array_index(rows, BreakdownRow, i);
        bool is_last = i + 1 == rows->len || row[1].line != row->line;
        gross += row->priced.amount;
        int64_t so_far = is_last && row->line != BREAKDOWN_NO_LINE
                             ? g_array_index(of_lines, int64_t, row->line)
                             : totals_of(gross, document->tax_terms).subtotal;
        g_array_append_vals(amounts, &(int64_t){so_far - net}, 1);
        net = is_last ? 0 : so_far;
        gross = is_last ? 0 : gross;
    }
    return amounts;
}
