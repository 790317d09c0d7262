/* Changes the billing start of the store or of a tenant. */
#pragma once

#include "platform/kernel/context.h"

typedef struct {
    bool is_changed;
    bool reaches_back; /* into a month that is invoiced */
    int64_t change_id;
} BillingStartChange;

/* Inside a change. `tenant` and `start` are as in BillingStart. Fails if usage of a final month
 * would have to be billed. */
MUST_USE bool billing_start_put(Context *context, const char *tenant, const char *start,
                                BillingStartChange *result, GError **error);

/* Sets the store's, as a change of its own. */
MUST_USE bool billing_start_change(Context *context, const char *start, BillingStartChange *result,
                                   GError **error);
