/* One tenant, with all that decides how its usage is cut and priced. */
#pragma once

#include "flow/context.h"
#include "model/price.h"
#include "model/sku.h"
#include "model/tariff.h"
#include "model/tenant.h"

typedef struct {
    Tenant tenant;
    Calendar calendar;
    Tariff tariff;
    GArray *documents; /* of Document, in order of period and revision */
} Account;

/* Its text lasts until the store's next transaction. An unknown tenant has the defaults. */
Account account_load(Context *context, const char *tenant);

/* With the prices and aliases of this round and those before. */
Account account_load_as_of(Context *context, const char *tenant, int64_t last_round);

void account_clear(Account *account);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Account, account_clear)

/* The zone of this name or, if that is empty, the store's. */
const Zone *context_zone(Context *context, const char *name);
