/* Price files. */
#pragma once

#include "intake/sheet.h"

/* The values are of Price, schedule by schedule, with no position yet. Of several rows for one
 * tier, the last stands. */
bool prices_read(Sheet *sheet, GError **error);
