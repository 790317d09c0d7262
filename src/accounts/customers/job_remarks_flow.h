/* Remarks on imported jobs whose price may not be the one that was meant. */
#pragma once

#include "platform/kernel/import_flow.h"

/* Adds a remark to the sheet for each model that takes the price of *, though it looks like a SKU
 * with its own, and for labels and owners that look like those of a price or a mapping. It is a
 * StoreWork that takes the Import, and never fails. */
MUST_USE bool job_remarks_add(void *data, GError **error);
