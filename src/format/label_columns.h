/* The columns of a table that give labels, and the labels of each row.
 *
 * A heading gives a label if it is label.NAME, or one of the few names that need no prefix in that
 * kind of file, such as `user`. The first release ignored those names, whatever their cells held.
 * So a cell of theirs that cannot be a label is left out and reported, and refuses nothing. */
#pragma once

#include "format/table_reading.h"

/* Any further ones count as columns that are not read. */
enum {
    LABEL_COLUMNS_MAX = 256
};

typedef struct {
    int position;
    const char *heading;
    char *name; /* NULL for the column `labels`, which has a whole set */
    char *flaw; /* of its heading, or NULL */
    bool is_prefixed;
} LabelColumn;

/* An array of LabelColumn in order of name. It borrows the headings. */
GArray *label_columns_find(const GPtrArray *headings, const TableReading *reading);

bool label_columns_have(const GArray *columns, int position);

/* Adds a cell to the row's labels, or reports why it cannot. Take the columns in their order. */
void label_column_read(const LabelColumn *column, const char *cell, TableRow *row,
                       const TableReading *reading);
