/* The rows of a report while they are being added up: several exact sums under each key. */
#pragma once

#include "base/decimal.h"

enum {
    SUMS_PER_ROW = 8
};

typedef struct {
    char **key; /* ends with NULL */
    Wide sums[SUMS_PER_ROW];
} SumRow;

typedef struct Subtotals Subtotals;

Subtotals *subtotals_new(void);
void subtotals_free(Subtotals *sums);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subtotals, subtotals_free)

/* The sums under this key, which start at 0. The key is copied. It ends with NULL, and its parts
 * have no line break. */
Wide *subtotals_at(Subtotals *sums, const char *const *key);
#define KEY(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The first spelling of this SKU that was asked for, so that h100 and H100 share a row. */
const char *subtotals_spell_sku(Subtotals *sums, const char *sku);

/* Pointers to SumRow, in order of key. */
const GPtrArray *subtotals_rows(Subtotals *sums);
