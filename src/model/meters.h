/* What is metered. A stored quantity is an integer in its meter's smallest step. */
#pragma once

#include "base/decimal.h"
#include "base/instant.h"

typedef struct Meter Meter;
struct Meter {
    const char *name;
    const char *unit; /* of quantities in CSV and JSON */
    int64_t steps_per_unit;
    const char *priced_unit; /* what a price is per */
    int64_t steps_per_priced_unit;
    const Meter *priced_like; /* whose price applies where it has none of its own, or NULL */
    bool is_timed;            /* it accrues over a span, rather than at an instant */
};

/* Steps: a thousandth of a card for a millisecond. */
extern const Meter meter_card_time, meter_sm_active, meter_gpu_busy;
/* Steps: a MiB for a millisecond. */
extern const Meter meter_memory;

/* The four counts of a request, which do not overlap. Steps: a token. */
enum {
    TOKENS_INPUT,
    TOKENS_OUTPUT,
    TOKENS_CACHE_READ,
    TOKENS_CACHE_WRITE,
    TOKEN_KINDS
};
extern const Meter token_meters[TOKEN_KINDS];

/* Takes the name in any letter case. */
const Meter *meter_find(const char *name, GError **error);

/* The finest tumbling window. */
#define FINE_WINDOW_MS (5 * MINUTE_MS)

/* An amount of one meter and SKU that a tenant used in one window. */
typedef struct {
    const char *tenant;
    const Meter *meter;
    const char *sku;
    const char *session; /* empty unless sessions are kept apart */
    Range window;
    Range used; /* from the first use in the window to the last */
    Wide quantity;
    int64_t weight; /* milliseconds or requests reported: what tells a zero from no report */
} Usage;
