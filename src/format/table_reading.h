/* What table_read() is given, and the rows that it hands over. */
#pragma once

#include "format/column_names.h"
#include "format/faults.h"
#include "format/input_file.h"

enum {
    TABLE_COLUMNS_MAX = 30
};

typedef struct {
    const char *name; /* NULL ends a list of columns */
    bool required;    /* the header must have it; its cells may still be empty */
} TableColumn;

/* What the reader noticed about a file, for the remarks that follow an import. */
typedef struct {
    bool used_zone;               /* a time had no offset, and was read in the file's zone */
    bool can_be_forged;           /* a column of unquoted free text could spell out a whole row */
    int64_t long_ids, padded_ids; /* of over 16 digits; and those with only zeros after the 15th */
    GString *ignored_columns;     /* the names in the header that nothing reads */
    /* Cells that cannot be labels. One of the first refuses a file that has anything new. */
    Faults refused_labels, left_out_labels;
    TableKind other_kind; /* what the file is, if it was refused as being of another kind */
} TableTraits;

typedef struct {
    int64_t line;
    const char *cells[TABLE_COLUMNS_MAX]; /* trimmed; empty where the file lacks the column */
    bool in_file[TABLE_COLUMNS_MAX];
    const char *headings[TABLE_COLUMNS_MAX]; /* as the file gives them */
    const char *units[TABLE_COLUMNS_MAX];    /* in brackets in the heading, or NULL */
    bool sound;                              /* no fault was found in it so far */
    bool has_unread_usage; /* in a column that is not read, of a file that cannot be refused for it
                            */
    GString *labels;       /* an empty cell gives a label with an empty value */
    bool has_all_labels;   /* they come from the column `labels`, which leaves out none */
    char decimal_mark;
    const TableColumn *columns;
    const InputFile *file;
    Faults *faults;
    TableTraits *traits;
} TableRow;

typedef struct {
    const InputFile *file;
    TableKind kind;
    const char *currency_code; /* the store's */
    const TableColumn *columns;
    /* For sacct, which quotes nothing between its bars: the columns in which a cell can hold a bar.
     * It ends with NULL, and is NULL for any other table. */
    const char *const *free_text;
    /* The labels whose headings need no prefix. It ends with NULL, and is NULL if rows have none.
     */
    const char *const *label_names;
    void (*take_row)(TableRow *row, void *context); /* the cells last until it returns */
    void *context;
    bool takes_simulated; /* otherwise a row marked in a column `simulated` is a fault */
    Progress progress;
    TableTraits *traits; /* The caller creates its string, and the reader fills it in. */
} TableReading;
