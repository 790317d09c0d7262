/* The breakdown of a document. It is not stored: the document's epoch fixes its evidence and its
 * terms, so counting them again always gives the same rows. */
#pragma once

#include "invoicing/documents/breakdown.h"
#include "invoicing/documents/presented.h"
#include "platform/kernel/context.h"

/* Inside a transaction. It borrows the document's lines, `events_of` is as in Split, and `names`
 * as in share_labels_new(). Fails if the month's evidence has expired, or does not give the lines.
 */
MUST_USE Breakdown *breakdown_load(Context *context, const Presented *shown, const char *events_of,
                                   const char *const *names, GError **error);

/* The same with one row for each line and set of those labels. If the evidence has expired, or does
 * not give the lines, each line is one row with its tenant's labels. An invoice whose month has not
 * changed since needs no recount, so that this is quick enough to do for every tenant. */
Breakdown *breakdown_load_by_labels(Context *context, const Presented *shown,
                                    const char *const *names);
