/* Owners are compared exactly, so a mapping for Physics silently leaves the usage of physics where
 * it is. Both functions add remarks to an import's sheet, inside a transaction. */
#pragma once

#include "platform/kernel/import_flow.h"

/* For a sheet of mappings, whose owners may look like a tenant or another mapping's owner. It is a
 * StoreWork that takes the Import, and never fails. */
MUST_USE bool lookalike_owners_remark_on_mappings(void *data, GError **error);

/* For a sheet of usage, whose owners may look like that of a mapping. Each of its values has its
 * owner at this offset. */
void lookalike_owners_remark_on_usage(const Import *import, size_t owner_offset);
