/* Every revision of each tenant's labels. They can be rebuilt from evidence. */
#pragma once

#include "platform/db/store.h"

typedef struct {
    const char *tenant, *labels;
    int64_t revision, epoch;
} TenantLabels;

/* The last revision up to an epoch. Revision 0 has no labels. */
TenantLabels store_get_tenant_labels(Store *store, const char *tenant, int64_t last_epoch);

void store_add_tenant_labels(Store *store, const TenantLabels *labels);

/* An array of TenantLabels, in order of tenant and revision. */
GArray *store_list_tenant_labels(Store *store);
