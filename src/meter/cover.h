/* A set of moments, such as all those at which a tenant has a lease. It is an array of Range,
 * in order and apart from each other. */
#pragma once

#include "base/instant.h"

/* Makes a cover of an array of any ranges. */
void cover_normalize(GArray *ranges);

/* A new cover of the moments in `range` that `cover` lacks. */
GArray *cover_gaps(const GArray *cover, Range range);
