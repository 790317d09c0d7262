/* The evidence, other than volume, that a surge is a leak.
 *
 * Something is new if it was not used in the 30 days up to a day before the surge. That day is left
 * out because a thief tries a key before using it. Nothing is new to a tenant with less than 7 days
 * of history. For models, that counts from when the tenant was added, if its first use came later.
 */
#pragma once

#include "detection/detectors/key_spending.h"

/* SURGE_ON_NEW_KEY if the key is new, SURGE_FROM_NEW_NETWORK if half of its excess came from
 * networks that are new to it, and otherwise NULL. */
const char *leak_evidence_of_key(const History *history, Range span, KeyExcess key);

/* If a new model has cost at least `least` in the recent range, and its tokens cost at least three
 * times those of the tenant's usual model, gives the start of the hour of its first use. Otherwise
 * NEVER_MS. */
int64_t leak_evidence_costly_model_ms(const History *history, Range recent, Wide least);
