/* What a tenant is expected to spend, and how much more it may spend before it is frozen.
 *
 * The expected rate is the mean of the last 30 days, or of the time since the first use, which
 * counts as at least a day. Confirmed abuse is left out, and so are frozen surges that nobody has
 * decided on, and the first events of a slow clock. The exposure limit is 80% of what those days
 * cost, and at least the floor. So a leak costs less than the tenant's own month, with room for
 * what is spent while the freeze takes effect.
 *
 * For example, a tenant has spent $50 a day for 30 days. It is expected to spend $2.08 an hour, and
 * its limit is $1,200. */
#pragma once

#include "detection/detectors/history.h"

/* As of the start of the UTC hour that contains the instant, which must lie in the history's days.
 */
const Expectation *expectation_at(const History *history, int64_t instant_ms);

/* The least spending above the expected that the tenant is asked about, in steps. */
Wide expectation_surge_floor(const History *history);
