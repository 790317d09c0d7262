/* Checks stored evidence, inside a transaction. Both append to an array of Check. */
#pragma once

#include "store/store.h"

/* Every signature and sequence. `seals` gives, by round, the Seal that the audit log states. */
void verify_evidence(Store *store, GHashTable *seals, GArray *checks);

/* Only what the usage of a cover rests on, and only its flaws. */
void verify_evidence_of(Store *store, const GArray *cover, GArray *checks);
