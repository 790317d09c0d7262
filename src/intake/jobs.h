/* Jobs files, whose rows are leases. */
#pragma once

#include "intake/sheet.h"
#include "record/record.h"

/* The values are of Record, one for each id. A job with no GPUs is a lease of no cards. */
bool jobs_read(Sheet *sheet, GError **error);

typedef enum {
    LEASE_KNOWN,   /* the same again, or an earlier state of it */
    LEASE_CLOSES,  /* it gives an open lease its end */
    LEASE_DIFFERS, /* a conflict, or with the operator's word an amendment */
} LeaseNews;

LeaseNews lease_compare(const Record *known, const Record *stated);

/* The caller frees the description. */
char *lease_describe(const Record *lease);
