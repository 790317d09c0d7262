/* Owners files, which map owners to their tenants. */
#pragma once

#include "platform/kernel/sheet.h"

/* The values are of Record. The rows of one split make one mapping. */
MUST_USE bool owner_file_read(Sheet *sheet, GError **error);
