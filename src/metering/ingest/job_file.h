/* Jobs files, whose rows are leases. */
#pragma once

#include "platform/kernel/sheet.h"
#include "record/lease.h"

/* The values are of LeaseRecord, one for each id. A job with no GPUs is a lease of no GPUs. A
 * label has an empty value where its cell is empty. */
MUST_USE bool job_file_read(Sheet *sheet, GError **error);

/* Copies the lease and its text, or joins it to an earlier row with its id. */
void sheet_add_lease(Sheet *sheet, TableRow *row, int id_column, LeaseRecord lease,
                     guint8 price_class);
