/* How a tenant's spending divides among its API keys. Only the last CALLERS_REACH_MS are known. */
#pragma once

#include "detection/detectors/history.h"

/* An API key whose earlier spending belongs to a finding already, and so does not count again. */
typedef struct {
    const char *api_key;
    int64_t until_ms;
} SettledKey;

/* `settled` is an array of SettledKey, here and below, in which a key appears once. */
void key_spending_settle(GArray *settled, SettledKey key);

/* It is 0 for a key that is not in the array. */
int64_t key_spending_settled_ms(const GArray *settled, const char *api_key);

/* The part of a span's spending that is settled. */
Wide key_spending_settled(const History *history, const GArray *settled, Range span);

typedef struct {
    const char *api_key; /* empty for the whole tenant */
    Wide excess, expected;
} KeyExcess;

/* An API key is expected to keep its share of the tenant's expected spending. */
KeyExcess key_spending_excess(const History *history, Range span, Wide expected_per_ms,
                              const char *api_key);

/* The API key with the largest excess that is not settled. It is empty if none has any. */
KeyExcess key_spending_largest_excess(const History *history, const GArray *settled, Range span,
                                      Wide expected_per_ms);

static inline Range key_spending_known_part(Range span)
{
    return (Range){MAX(span.from_ms, span.to_ms - CALLERS_REACH_MS), span.to_ms};
}
