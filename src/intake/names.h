/* Files that give one name another: owners their tenants, and models their SKUs. */
#pragma once

#include "intake/sheet.h"

/* The values are of Record. */
bool mappings_read(Sheet *sheet, GError **error);

/* The values are of Alias. One with an empty SKU is to be removed. */
bool aliases_read(Sheet *sheet, GError **error);
