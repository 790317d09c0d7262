/* What retention has removed, and the removing. Each instant is a UTC midnight, or 0. */
#pragma once

#include "base/instant.h"
#include "store/store.h"

/* This month and those before it are final: they are never rated again. 0 if there is none. */
Month store_last_final_month(Store *store);

/* Before this, usage is signed totals by day, which nothing changes. */
int64_t store_totals_until_ms(Store *store);

/* Events from before this have no duplicate keys. It is never before the last. */
int64_t store_keys_from_ms(Store *store);

void store_expire_event_keys(Store *store, int64_t until_ms);

/* Makes a month final, and removes all sums from where the totals ended to where they now end. */
void store_make_final(Store *store, Month month, int64_t totals_until_ms);

/* Removes the readings and events that have ended by then and count in a round up to the last,
 * sealed or not, and the holds that they gave. Returns how many batches that is. */
int64_t store_expire_evidence(Store *store, int64_t until_ms, int64_t last_round);
