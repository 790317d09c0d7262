/* The rows of a reconciliation's report, which `reconcile` and `reconciliations show` both give. */
#pragma once

#include "platform/kernel/call.h"

extern const Column comparison_columns[];

/* Takes an array of Comparison, inside a transaction. Returns the sum of the column `amount` over
 * all of them, whichever the call selects. */
Wide comparisons_give(Call *call, const GArray *rows);
