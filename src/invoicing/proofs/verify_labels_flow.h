/* Checks the stored labels of tenants, on which prices may depend, against the signed ones. */
#pragma once

#include "platform/db/store.h"

/* Adds to an array of Check, inside a transaction. It needs evidence that verifies. */
void verify_tenant_labels(Store *store, GArray *checks);
