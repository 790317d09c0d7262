/* Reads a file of prices. */
#pragma once

#include "platform/kernel/sheet.h"

/* Fills the sheet with Price values, schedule by schedule. Until they are stored, their position is
 * their line in the file. Of several rows for one tier, the last counts. */
MUST_USE bool price_file_read(Sheet *sheet, GError **error);

/* For the help of the commands that take such a file. */
extern const char *const tier_mode_names[];

#define PRICE_COLUMNS                                                                              \
    "meter, sku, price, and optionally from, until, tenant, plan, class, above, "                  \
    "tier_mode, minimum_seconds, increment_seconds, per, currency, project, user, partition, "     \
    "qos, label.NAME"
