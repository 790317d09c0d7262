/* Price files. */
#pragma once

#include "intake/sheet.h"

/* The values are of Price, with no position yet. Of several rows for one meter, SKU, tenant and
 * date, the last stands. */
bool prices_read(Sheet *sheet, GError **error);
