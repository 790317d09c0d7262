/* The evidence, other than volume, that a surge is a leak.
 *
 * Something is new if it was not used in the 30 days up to a day before the surge. That day is left
 * out because a thief tries a key before using it. Nothing is new to a tenant with less than 7 days
 * of history. For models, that counts from when the tenant was added, if its first use came later.
 * Nor is anything new to an API key once a person has let a surge pass in which the key used it. */
#pragma once

#include "detection/detectors/key_spending.h"

/* SURGE_ON_NEW_KEY if the key is new, SURGE_FROM_NEW_NETWORK if half of its excess came from
 * networks that are new to it, and otherwise NULL. */
const char *leak_evidence_of_key(const History *history, const Allowances *allowances, Range span,
                                 KeyExcess key);

typedef struct {
    int64_t from_ms;     /* the start of the hour of its first use, or NEVER_MS if there is none */
    const char *api_key; /* that has used it, or empty if no one key stands out */
} CostlyModel;

/* Looks for a new model whose unsettled use has cost at least `least` in the last hour, and whose
 * tokens cost at least three times those of the tenant's usual model. */
CostlyModel leak_evidence_costly_model(const History *history, const Allowances *allowances,
                                       int64_t now_ms, Wide least);
