/* The breakdown of a document. It is not stored: the document's epoch fixes its evidence and its
 * terms, so counting them again always gives the same rows. */
#pragma once

#include "invoicing/documents/breakdown.h"
#include "invoicing/documents/presented.h"
#include "platform/kernel/context.h"

/* Inside a transaction. It borrows the document's lines, and `events_of` is as in Split. Fails if
 * the month's evidence has expired, or does not give the lines. */
MUST_USE Breakdown *breakdown_load(Context *context, const Presented *shown, const char *events_of,
                                   GError **error);
