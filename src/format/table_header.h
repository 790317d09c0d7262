/* Finds a table's header, as table_reader.h describes. Only the reader uses this. */
#pragma once

#include "format/column_guards.h"
#include "format/label_columns.h"
#include "format/splitter.h"
#include "format/table_reading.h"

/* Generated files carry this column, so that no real store takes them by accident. */
#define SIMULATED_COLUMN "simulated"

/* A column that is not read, and whose cells may be refused. */
typedef struct {
    int position;
    const ColumnGuard *guard; /* NULL for a second heading of a column that is read */
    int column;               /* that column */
    bool is_tolerated;        /* the row is marked, and not refused */
} UnreadColumn;

typedef struct {
    Layout layout;
    int positions[TABLE_COLUMNS_MAX]; /* of each column among the cells, or ABSENT */
    int simulated_position;
    int first_free, last_free; /* the positions of columns of free text, or ABSENT */
    guint width;
    guint width_required;
    int found, missing; /* columns; only required ones can be missing */
    const char *repeated;
    bool needs_synonyms; /* a required column is there only under a synonym */

    /* Only in a header that was found. */
    GPtrArray *headings;
    char *units[TABLE_COLUMNS_MAX]; /* as in TableRow */
    GArray *unread;                 /* of UnreadColumn */
    GArray *labels;                 /* of LabelColumn */
} Header;

/* Takes the header and all above it off the text, and counts those lines. */
MUST_USE bool header_find(Slice *rest, int64_t *line_number, Header *header,
                          const TableReading *reading, GError **error);
void header_clear(Header *header);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Header, header_clear)

/* Whether a cell is this column's heading, as in a header that is repeated. */
bool header_has_heading(const Header *header, const TableColumn *columns, int column,
                        const char *cell);
