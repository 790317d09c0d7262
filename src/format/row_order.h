/* The order of a list's rows, and the cursors that name a place in it.
 *
 * Rows are ordered by the columns that the caller sorts by, if any, and then by the list's key
 * columns. In a list with no key columns, the position at which a row was offered is its key.
 *
 * A cursor is JSON in URL-safe base64. For a list in key order it is the key, such as ["acme"].
 * For a sorted list it also holds the sort and its values, with each number as a fraction:
 * {"sort": "-due", "values": [["1250", 100]], "key": ["acme"]}. */
#pragma once

#include "format/column_value.h"

enum {
    SORT_COLUMNS_MAX = 4,
    KEY_COLUMNS_MAX = 16,
};

typedef struct {
    const Column *columns;
    struct {
        int column;
        bool descends;
    } sort[SORT_COLUMNS_MAX];
    size_t sort_count;
    int key_columns[KEY_COLUMNS_MAX];
    size_t key_count;
    bool key_descends; /* reverses the first key column */
} RowOrder;

/* Where a row belongs in an order. Its text is borrowed. */
typedef struct {
    ColumnValue values[SORT_COLUMNS_MAX];
    Cell key[KEY_COLUMNS_MAX];
} RowPlace;

/* `sort` is such as "-due,name", or NULL. `request` goes to each column's `applies`. */
MUST_USE bool row_order_init(RowOrder *order, const Column *columns, const void *request,
                             const char *sort, bool key_descends, GError **error);

/* Whether this is the order in which the list offers its rows anyway. */
bool row_order_is_offered(const RowOrder *order);

RowPlace row_order_place(const RowOrder *order, const Cell *cells, int64_t position);

/* Empty values come last in either direction. */
int row_order_compare(const RowOrder *order, const RowPlace *left, const RowPlace *right);

/* The caller frees it. */
char *row_order_write_cursor(const RowOrder *order, const RowPlace *place);

/* Returns what the place borrows from, or NULL if the text is no cursor of this order. */
json_t *row_order_read_cursor(const RowOrder *order, const char *cursor, RowPlace *place);
