/* The standing revision of each lease. A lease is its own session window. */
#pragma once

#include "store/evidence.h"

bool store_get_lease(Store *store, const char *id, Record *lease);
void store_put_lease(Store *store, const Record *lease);

typedef enum {
    LEASES_CLOSED = 1,
    LEASES_OPEN = 2,
    LEASES_ALL = LEASES_CLOSED | LEASES_OPEN,
} LeaseFilter;

/* The tenant's leases that overlap the range, whole and in no set order. */
void store_visit_leases(Store *store, const char *tenant, LeaseFilter filter, Range range,
                        RecordVisitor visit, void *context);
