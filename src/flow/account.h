/* One tenant, with all that decides how its usage is cut and priced. */
#pragma once

#include "flow/context.h"
#include "model/price.h"
#include "model/sku.h"
#include "model/tenant.h"

typedef struct {
    Tenant tenant;
    Calendar calendar;
    PriceBook *prices;
    Skus *skus;
    bool has_prices;
    GArray *documents; /* of Document, in order of period and revision */
} Account;

/* Its text lasts until the store's next transaction. An unknown tenant has the defaults. */
Account account_load(Context *context, const char *tenant);
void account_clear(Account *account);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Account, account_clear)

/* The zone of this name or, if that is empty, the store's. */
const Zone *context_zone(Context *context, const char *name);
