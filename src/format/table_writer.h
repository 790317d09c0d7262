/* The one writer of results: a table for people, CSV or JSON. Rows are streamed. */
#pragma once

#include "format/cell.h"

#include <jansson.h>
#include <stdio.h>

typedef enum {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON,
} Format;

/* Ends with NULL. */
extern const char *const format_names[];

typedef struct TableWriter TableWriter;

/* Writes nothing before the first row or the end. `request` goes to each column's `applies`. */
TableWriter *table_writer_new(FILE *out, Format format, const Column *columns, const void *request);
void table_writer_free(TableWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TableWriter, table_writer_free)

/* Starts CSV with a byte order mark, by which a spreadsheet knows that it is UTF-8. */
void table_writer_add_byte_order_mark(TableWriter *writer);

/* Takes a cell for every column, shown or not. */
void table_writer_row(TableWriter *writer, const Cell *cells);

/* A line for people, between the rows so far and the next. CSV and JSON leave it out. */
void table_writer_remark(TableWriter *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* From now on, remarks wait until after the last row. */
void table_writer_defer_remarks(TableWriter *writer);

/* In JSON, the members of `extras` follow "data". It may be NULL. */
void table_writer_end(TableWriter *writer, json_t *extras);
