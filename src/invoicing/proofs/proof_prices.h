/* The prices that a proof states. A proof has the lowest version that can hold them, so it gives a
 * price's end only where the end can matter to its month. */
#pragma once

#include "model/price_dates.h"

/* Takes an array of stored Price, and returns a new one that rates this period in the same way. */
GArray *proof_prices_select(const GArray *stored, const Calendar *calendar, Range period);

int proof_prices_version(const GArray *selected);

/* The labels that any of those prices has, or NULL. The caller frees them. */
PricedLabels *proof_prices_labels(const GArray *selected);
