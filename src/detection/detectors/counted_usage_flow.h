/* Tells the events that a surge has counted from those that arrived later.
 *
 * A sum of events lies at the start of its 5-minute window, so its time cannot tell. A surge
 * therefore keeps a copy of the sums that were still filling when it was counted. Whatever has been
 * added to them since is moved to that instant.
 *
 * For example, a key has spent $60 when it is frozen at 10:01. It is unfrozen, and spends $500 at
 * 10:03. The window of 10:00 has $560, which detection reads as $60 at 10:00 and $500 at 10:01. */
#pragma once

#include "detection/detectors/counted_usage_sql.h"
#include "platform/kernel/context.h"

/* An array of CallerSum: those that are filling now. Their text is put into the chunk. */
GArray *counted_usage_read(const Context *context, const char *tenant, GStringChunk *strings);

/* Takes the tenant's array of Finding. Returns an array of CallerSum to add to the stored ones, in
 * which a negative and a positive sum make each move. Their text is put into the chunk. */
GArray *counted_usage_moves(const Context *context, const GArray *findings, GStringChunk *strings);

/* Inside a write transaction. Deletes what is too old to be read. */
void counted_usage_expire(const Context *context);
