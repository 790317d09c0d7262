/* What `import sacct` remembers of earlier imports. */
#pragma once

#include "metering/ingest/sacct_runs.h"
#include "platform/db/store.h"

/* Widens the range of this cluster and zone. */
void store_add_imported_zone(Store *store, const ImportedZone *zone);
GArray *store_list_imported_zones(Store *store); /* of ImportedZone */

/* The end of the last month that the first release invoiced to anyone; else 0. */
int64_t store_first_release_until_ms(Store *store);

/* When that month ended for this tenant, whose time zone may differ. */
int64_t store_tenants_month_end_ms(Store *store, const char *tenant, int64_t anyones_end_ms);

/* When the first release last stored a file of usage, or 0. */
int64_t store_first_release_imported_ms(Store *store);
