/* What each tenant and the hooks were last told of the account's status. */
#pragma once

#include "accounts/receivables/told_status.h"
#include "platform/db/store.h"

/* A tenant that has no row yet, as after an upgrade, counts as told of its stored conditions. */
ToldStatus store_get_told_status(Store *store, const char *tenant, const Conditions *stored);
void store_put_told_status(Store *store, const char *tenant, const ToldStatus *told);
