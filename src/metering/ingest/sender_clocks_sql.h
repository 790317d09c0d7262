/* The clocks of the sources that have lately sent events which were not on time. */
#pragma once

#include "metering/ingest/sender_clock.h"
#include "platform/db/store.h"

/* A source that is not stored has a clock of zeros. */
SenderClock store_get_sender_clock(Store *store, const char *source);
void store_put_sender_clock(Store *store, const SenderClock *clock);

/* An array of SenderClock: the most recently skewed ones, up to a limit. */
GArray *store_list_skewed_clocks(Store *store);

void store_expire_sender_clocks(Store *store, int64_t now_ms);
