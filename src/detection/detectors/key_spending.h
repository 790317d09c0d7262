/* How a tenant's spending divides among its API keys. Only the last CALLERS_REACH_MS are known. */
#pragma once

#include "detection/detectors/allowances.h"

/* NULL if the key has spent nothing. */
const Series *key_spending_series(const History *history, const char *api_key);

/* The part of a span's spending that is settled for single keys. */
Wide key_spending_settled(const History *history, const Allowances *allowances, Range span);

typedef struct {
    const char *api_key; /* empty for the whole tenant */
    Wide excess, expected;
    Wide accepted; /* the part of `expected` that is there because a person has accepted it */
} KeyExcess;

/* An API key is expected to keep its share of the tenant's expected spending, and may spend what
 * its allowance accepts. The whole span counts, settled or not. */
KeyExcess key_spending_excess(const History *history, Allowance allowance, Range span,
                              Wide expected_per_ms);

/* The part of a span's excess that is accepted for single keys, and not settled. */
Wide key_spending_accepted(const History *history, const Allowances *allowances, Range span,
                           Wide expected_per_ms);

/* The API key with the largest excess that is not settled. It is empty if none has any. */
KeyExcess key_spending_largest_excess(const History *history, const Allowances *allowances,
                                      Range span, Wide expected_per_ms);

static inline Range key_spending_known_part(Range span)
{
    return (Range){MAX(span.from_ms, span.to_ms - CALLERS_REACH_MS), span.to_ms};
}
