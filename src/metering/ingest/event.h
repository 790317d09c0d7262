/* One CloudEvent, and the records that it gives. docs/events.md says what is read. */
#pragma once

#include <jansson.h>

#include "metering/ingest/released_counts.h"
#include "record/record.h"
#include "record/signing.h"

typedef struct {
    Record record; /* a request or a quantity; an event may give several */
    bool has_time;
    int64_t number;          /* of its CloudEvent */
    ReleasedCounts released; /* of a request: what the first release read instead */
    const char *label_flaw;  /* why a label was left out, or NULL */
} Event;

typedef struct {
    const GArray *feeds; /* of MeterFeed */
    int64_t now_ms;
    int64_t number;
    GArray *events;        /* of Event; it is added to */
    GStringChunk *strings; /* for their text */
    const Digest *network_key;
} EventReading;

/* The message of an error starts with the path of the field. Records may have been added by then.
 */
MUST_USE bool event_read(const EventReading *reading, const json_t *object, GError **error);

/* What one record bills, and to whom, for people. The caller frees it. */
char *event_describe(const Record *event, bool has_time);
