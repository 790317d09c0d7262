/* The time for which a node's GPUs were there to be sold, as far as its agent can tell. */
#pragma once

#include "base/instant.h"

typedef struct {
    int64_t available_ms;  /* the agent reported, and the GPU was neither lost nor hung */
    int64_t unreported_ms; /* the agent should have reported and did not, so nothing is known */
} Availability;

/* Takes the node's array of CoverageInterval in order of start, and the interval set in which one
 * of its GPUs was lost or hung, which may be NULL. The range must end by now, and by the node's
 * retirement. Time before the first report, or after an agent was stopped cleanly, is in neither
 * figure. */
Availability availability_of(const GArray *coverage, const GArray *failed, Range range);
