#include "format/page.h"

#include "format/row_filter.h"
#include "format/row_order.h"

/* A copy of a row, which owns all that its cells point to, apart from zones and meters. */
typedef struct {
    RowPlace place;
    Cell *cells;
    GPtrArray *owned;
} KeptRow;

struct Page {
    RowOrder order;
    RowFilter *filter;
    RowSink sink;
    void *sink_data;
    size_t column_count;

    json_t *cursor; /* NULL on a first page */
    RowPlace after; /* what the cursor names */
    int64_t limit;
    bool needs_every_row, reads_slow_column;

    GSequence *kept; /* of KeptRow, in order; NULL if the rows come in the page's order */
    int64_t offered, matching, shown;
    char *last_cursor;
    bool overflowed;
};

static void *keep(KeptRow *row, void *copy)
{
    g_ptr_array_add(row->owned, copy);
    return copy;
}

static KeptRow *kept_row_new(const Page *page, const Cell *cells)
{
    KeptRow *row = g_new(KeptRow, 1);
    row->owned = g_ptr_array_new_with_free_func(g_free);
    row->cells = keep(row, g_memdup2(cells, page->column_count * sizeof *cells));
    for (size_t i = 0; i < page->column_count; i++) {
        Cell *cell = &row->cells[i];
        ColumnType type = page->order.columns[i].type;
        if (cell->text)
            cell->text = keep(row, g_strdup(cell->text));
        if (cell->has_number && (type == COLUMN_MONEY || type == COLUMN_PRICE))
            cell->currency = keep(row, g_memdup2(cell->currency, sizeof *cell->currency));
    }
    row->place = row_order_place(&page->order, row->cells, page->offered);
    return row;
}

static void kept_row_free(gpointer row)
{
    g_ptr_array_unref(((KeptRow *)row)->owned);
    g_free(row);
}

static int compare_kept_rows(gconstpointer left, gconstpointer right, gpointer order)
{
    return row_order_compare(order, &((const KeptRow *)left)->place,
                             &((const KeptRow *)right)->place);
}

static bool read_cursor(Page *page, const char *cursor, GError **error)
{
    page->cursor = row_order_read_cursor(&page->order, cursor, &page->after);
    return page->cursor ||
           fail(error, ERROR_USAGE,
                "\"%s\" is not a cursor of this list; give the one that came with the previous "
                "page, and sort as that page did",
                text_excerpt(cursor).text);
}

static bool reads_slow_column(const Page *page)
{
    const RowOrder *order = &page->order;
    for (size_t i = 0; i < order->sort_count; i++)
        if (order->columns[order->sort[i].column].is_slow)
            return true;
    for (int column = 0; order->columns[column].name; column++)
        if (order->columns[column].is_slow && row_filter_reads(page->filter, column))
            return true;
    return false;
}

Page *page_new(const Column *columns, PageChoice choice, RowSink sink, void *data, GError **error)
{
    g_autoptr(Page) page = g_new(Page, 1);
    *page =
        (Page){.sink = sink, .sink_data = data, .limit = choice.limit ? choice.limit : INT64_MAX};
    while (columns[page->column_count].name)
        page->column_count++;
    if (!row_order_init(&page->order, columns, choice.request, choice.sort, choice.descends,
                        error) ||
        (choice.cursor && !read_cursor(page, choice.cursor, error)))
        return NULL;
    page->filter =
        row_filter_new(columns, choice.request,
                       choice.conditions ? choice.conditions : (const char *const[]){NULL}, error);
    if (!page->filter)
        return NULL;
    page->reads_slow_column = reads_slow_column(page);
    page->kept = row_order_is_offered(&page->order) ? NULL : g_sequence_new(kept_row_free);
    page->needs_every_row = page->kept || choice.counts;
    return g_steal_pointer(&page);
}

void page_free(Page *page)
{
    g_clear_pointer(&page->filter, row_filter_free);
    g_clear_pointer(&page->kept, g_sequence_free);
    json_decref(page->cursor);
    g_free(page->last_cursor);
    g_free(page);
}

static GSequenceIter *last_kept(const Page *page)
{
    return g_sequence_iter_prev(g_sequence_get_end_iter(page->kept));
}

static bool follows_cursor(const Page *page, const RowPlace *place)
{
    return !page->cursor || row_order_compare(&page->order, place, &page->after) > 0;
}

static bool is_full(const Page *page)
{
    return (page->kept ? g_sequence_get_length(page->kept) : page->shown) == page->limit;
}

static bool has_room_for(const Page *page, const RowPlace *place)
{
    if (!is_full(page))
        return true;
    const KeptRow *last = page->kept ? g_sequence_get(last_kept(page)) : NULL;
    return last && row_order_compare(&page->order, place, &last->place) < 0;
}

static void show(Page *page, const Cell *cells, const RowPlace *place)
{
    if (++page->shown == page->limit)
        page->last_cursor = row_order_write_cursor(&page->order, place);
    page->sink(cells, page->sink_data);
}

static void take(Page *page, const Cell *cells, const RowPlace *place)
{
    page->overflowed |= is_full(page);
    if (!has_room_for(page, place))
        return;
    if (!page->kept) {
        show(page, cells, place);
        return;
    }
    if (is_full(page))
        g_sequence_remove(last_kept(page));
    g_sequence_insert_sorted(page->kept, kept_row_new(page, cells), compare_kept_rows,
                             &page->order);
}

bool page_offer(Page *page, const Cell *cells)
{
    page->offered++;
    if (page_matches(page, cells)) {
        page->matching++;
        RowPlace place = row_order_place(&page->order, cells, page->offered);
        if (follows_cursor(page, &place))
            take(page, cells, &place);
    }
    return !page_next_cursor(page);
}

static void show_kept(gpointer row, gpointer page)
{
    show(page, ((KeptRow *)row)->cells, &((KeptRow *)row)->place);
}

void page_end(Page *page)
{
    if (page->kept)
        g_sequence_foreach(page->kept, show_kept, page);
    page->needs_every_row = false;
}

bool page_is_sorted(const Page *page)
{
    return page->kept != NULL;
}

bool page_matches(const Page *page, const Cell *cells)
{
    return row_filter_matches(page->filter, cells);
}

bool page_passes_over(Page *page, const Cell *cells)
{
    if (page->reads_slow_column)
        return false;
    if (page_matches(page, cells)) {
        RowPlace place = row_order_place(&page->order, cells, page->offered + 1);
        bool follows = follows_cursor(page, &place);
        if (follows && has_room_for(page, &place))
            return false;
        page->matching++;
        page->overflowed |= follows;
    }
    page->offered++;
    return true;
}

Cell page_resumes_at(const Page *page, size_t key)
{
    return key < page->order.key_count && !page->needs_every_row ? page->after.key[key] : NO_CELL;
}

const char *page_next_cursor(const Page *page)
{
    return page->overflowed && !page->needs_every_row ? page->last_cursor : NULL;
}

int64_t page_matching_count(const Page *page)
{
    return page->matching;
}
