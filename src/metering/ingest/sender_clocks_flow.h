/* Follows the clocks of the sources of events, as sender_clock.h describes. */
#pragma once

#include "platform/db/store.h"

/* Takes the new events of one request, as pointers to Record, and gives each its skew. Call it in a
 * write transaction. */
void sender_clocks_observe(Store *store, const GPtrArray *events, int64_t arrived_ms);
