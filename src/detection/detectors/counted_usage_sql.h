/* The stored copies of sums that counted_usage_flow.h describes. */
#pragma once

#include "metering/live/usage_sql.h"

/* What one API key used of one meter and model from one network, in a fine window. */
typedef struct {
    int64_t at_ms;
    const char *api_key, *network, *sku;
    const Meter *meter;
    int64_t is_backfill; /* it is instead the part of all keys' sums that was not live */
    int64_t quantity;
} CallerSum;

/* Both have an array of CallerSum. The first replaces the finding's earlier sums. */
void store_put_counted_usage(Store *store, int64_t finding, const GArray *sums);
GArray *store_list_counted_usage(Store *store, int64_t finding);

void store_expire_counted_usage(Store *store, int64_t before_ms);
