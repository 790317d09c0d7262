/* The rough size of each currency, so that a default amount means about the same in all of them.
 * It is no exchange rate, and no bill depends on it. */
#pragma once

#include "base/currency.h"

/* The millionths of the currency's unit that are worth about a US dollar. A currency that is near
 * the dollar counts as equal to it, and so does a store's own unit. */
int64_t currency_millionths_per_dollar(const Currency *currency);
