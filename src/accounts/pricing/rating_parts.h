/* What a part of a tenant's usage costs, such as one API key's. Tiers count all of a month's usage,
 * so a part has no price of its own.
 *
 * Take $3 an hour, or $2 above 100 hours, and a month of 200 hours that costs $500. The share of a
 * part of 50 hours is $125, at the month's average. Without that part the month costs $100 less.
 *
 * The part is a rating with the month's tariff, whose period lies in the month. */
#pragma once

#include "accounts/pricing/rating.h"

bool rating_has_tiers(const Rating *rating);

/* The part's share of the month, less the discount. Both must be finished. `month` may be NULL if
 * the part has no tiers. Usage that the month lacks is priced as if the part were alone. */
int64_t rating_share_of_part(const Rating *month, const Rating *part, MonthTerms terms);

/* Takes the part's usage out of the month, which must then be finished again. */
void rating_subtract_part(Rating *month, const Rating *part);
