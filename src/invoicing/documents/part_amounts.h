/* Rounds the parts of a line, so that they add up to the line's amount.
 *
 * Each part is rounded towards zero, and the minor units that are left over go to the parts that
 * lost most. So three parts of 33.3 cents on a line of $1.00 get 34, 33 and 33. A part that is
 * exact stays exact, and new usage moves the rounding of few other parts, which keeps the breakdown
 * of a correction short.
 *
 * This is done in steps: for the sessions and all events together, then for the API keys, for sets
 * of labels, and for single events. So an amount stays the same however finely the events are
 * listed.
 *
 * Sets of labels share what is left over in proportion to what they lost. A million sets may each
 * cost less than a cent, and a project of small ones would otherwise pay nothing. */
#pragma once

#include "invoicing/documents/share.h"

/* Sets the amounts of parts that are in order of share. The exact amount of each is its numerator
 * divided by `denominator`, and `amount` is the sum of those, rounded either way. */
void part_amounts_round(LinePart *parts, const Wide *numerators, guint count, Wide denominator,
                        int64_t amount);
