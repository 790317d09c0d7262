/* Closing a month: one tenant at a time, each in a transaction of its own. So it can be stopped,
 * repeated or run twice at once, and the numbers still have no gap. */
#pragma once

#include "flow/context.h"

typedef enum {
    CLOSED_UNCHANGED,    /* nothing was used, or all of it is billed */
    CLOSED_TOO_EARLY,    /* the month or the tolerance after it has not passed */
    CLOSED_UNBILLED,     /* only meters with no price at all were used */
    CLOSED_UNATTRIBUTED, /* there was use that nobody owns */
    CLOSED_HELD,
    CLOSED_ISSUED,
} Closed;

typedef struct {
    char *tenant;
    Closed closed;
    char *detail;       /* when it can close; why it is held; the number issued; else NULL */
    GPtrArray *remarks; /* sentences on what the document may surprise someone with; or NULL */
} Closing;

/* Fills `closings`, from closings_new(), with one for each tenant. If this fails, what it issued
 * before then stands, and a second run does the rest. */
bool close_month(Context *context, Month month, GArray *closings, GError **error);

GArray *closings_new(void);
