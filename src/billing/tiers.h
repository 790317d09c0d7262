/* Tiers. A month's quantity is counted for each meter, SKU and class of price, in order of time. */
#pragma once

#include "billing/rating.h"

/* From an array of Lot, fills one of Line, in a document's order and with no amounts yet, and one
 * of Portion. */
void tiers_apply(const GArray *lots, GArray *lines, GArray *portions);
