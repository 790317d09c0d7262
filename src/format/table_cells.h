/* Typed values from a row's cells. A cell that cannot be read becomes a fault of its row, and a
 * harmless value is returned: so read every cell, and then look at row->sound once. */
#pragma once

#include "format/table_reader.h"

/* Reports `"the cell" cause`. */
void row_fault(TableRow *row, int column, const char *cause);

static inline bool row_has(const TableRow *row, int column)
{
    return row->cells[column][0] != '\0';
}

/* An empty cell is a fault for each of these but row_optional_name(). */
const char *row_name(TableRow *row, int column);
const char *row_optional_name(TableRow *row, int column);
int64_t row_decimal(TableRow *row, int column, int places, int64_t maximum);
int64_t row_instant_ms(TableRow *row, int column);

/* As row_name(), and notes in the traits whether a spreadsheet may have cut the id short. */
const char *row_id(TableRow *row, int column);

/* A month such as 2026-03, 2026/3 or 2026年3月. Any other cell gives 0, and no fault. */
Month row_month(const TableRow *row, int column);

/* A time, or a month, which stands for its first day. */
int64_t row_start_ms(TableRow *row, int column);

/* As row_decimal(), of the cell's `text`, which may have this unit at either end, as in $2.49. */
int64_t row_decimal_in(TableRow *row, int column, const char *text, const char *unit, int places,
                       int64_t maximum);

/* A rate below 1, as 0.2 or 20%, or as 20 under a heading with (%). With `may_be_all`, 100% too. */
int64_t row_millionths(TableRow *row, int column, bool may_be_all);

/* The cell's index among choices that end with NULL. */
int row_choice(TableRow *row, int column, const char *const *choices);
