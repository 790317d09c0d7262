/* The conditions that a list's rows must meet, such as "status=held" and "due>=100".
 *
 * A row must meet all of them, except that several with = on one column are alternatives.
 * docs/lists.md describes the comparisons. */
#pragma once

#include "format/cell.h"

enum {
    ROW_FILTER_CONDITIONS_MAX = 100
};

typedef struct RowFilter RowFilter;

/* `conditions` ends with NULL. `request` goes to each column's `applies`. */
MUST_USE RowFilter *row_filter_new(const Column *columns, const void *request,
                                   const char *const *conditions, GError **error);
void row_filter_free(RowFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowFilter, row_filter_free)

bool row_filter_matches(const RowFilter *filter, const Cell *cells);
bool row_filter_reads(const RowFilter *filter, int column);
