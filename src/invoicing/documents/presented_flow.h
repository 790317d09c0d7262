/* A document as it is shown now: with its lines, its status and what is due. */
#pragma once

#include "invoicing/documents/presented.h"
#include "platform/kernel/context.h"

/* Call both inside a transaction, whose text they borrow. This one reads the lines only if they
 * are wanted, and fails if the document's currency is damaged. */
MUST_USE bool presented_load(Context *context, const Document *document, bool with_lines,
                             Presented *shown, GError **error);

/* The same without lines, from what the caller has read: the arrays of Document and of Dues for the
 * tenant's month. */
MUST_USE bool presented_in_month(Context *context, const Document *document, const GArray *month,
                                 const GArray *dues_of_month, Presented *shown, GError **error);

/* What would be issued if the month ended now, from the live usage. */
Presented presented_draft(Context *context, const char *tenant, Month month);
