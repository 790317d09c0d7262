/* Every billing start that was set, for the store or for one tenant. They are terms, as prices are:
 * each has its epoch, can wait for approval, and can be undone. The last in force applies. */
#pragma once

#include "model/billing_start.h"
#include "platform/db/store.h"

typedef struct {
    const char *tenant; /* empty for the store's setting */
    const char *start;  /* as in model/billing_start.h; empty if a tenant follows the store */
    int64_t change_id;
} BillingStart;

/* The tenant's own as of an epoch, which may be empty. The store's is at least "none". */
const char *store_get_own_billing_start(Store *store, const char *tenant, int64_t last_epoch);

/* The tenant's own, or else the store's. */
const char *store_get_billing_start(Store *store, const char *tenant, int64_t last_epoch);

void store_add_billing_start(Store *store, const BillingStart *start);

/* An array of BillingStart in the order of setting, with those that wait or were undone. */
GArray *store_list_all_billing_starts(Store *store);
