/* Stores events, once each. */
#pragma once

#include "metering/evidence/evidence.h"
#include "metering/ingest/event_file.h"
#include "platform/kernel/context.h"

typedef struct {
    const Events *events; /* their now_ms is when they arrived */
    const char *sender;
    const char *file_name; /* of an operator's file, which is never late; else NULL */
    /* The one event as the first release read it, if its headers have quotes; else NULL. Its id may
     * be stored with those quotes. */
    const Events *with_quotes;
    bool amends; /* known events take the labels of an operator's file */
    /* The results, in CloudEvents. */
    int64_t fresh, known, conflicts, changed;
    const char *label_flaw; /* of the first new or amended event that has one, or NULL */
    /* In records. The first delivery of a group has the whole group's counts. */
    int64_t quarantined, miscounted;
} Delivery;

/* Stores all the deliveries in one transaction. They must have the same sender, and a file must
 * come alone. What was refused is recorded for the operator, unless it was in the operator's own
 * file. */
MUST_USE bool events_store(Context *context, Delivery *const *deliveries, size_t count,
                           GError **error);

/* Stores the duplicate key of one event's records, and records any conflict. Call it in a write
 * transaction. */
Seen event_take_duplicate_key(Context *context, const Event *records, guint count);
