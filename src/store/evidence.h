/* Evidence: signed batches, append only, and the keys that keep each thing from counting twice. */
#pragma once

#include "record/batch.h"
#include "store/store.h"

typedef enum {
    SEEN_NEVER, /* and now it is stored */
    SEEN_SAME,
    SEEN_OTHER, /* its id is stored with other content, which stands */
} Seen;

/* Takes a decoded batch, and files it under its subjects. That of readings is their node, since
 * their tenant can change. Those of other kinds are their owners. */
Seen store_add_batch(Store *store, const Batch *batch, int64_t arrived_ms);

/* Takes a request's duplicate key. Its evidence goes into the same transaction. */
Seen store_add_request_key(Store *store, const Record *request);

typedef void (*RecordVisitor)(const Record *record, void *context);
typedef void (*BatchVisitor)(const Batch *batch, void *context);

/* The one way to read evidence: the subject's batches of a kind that touch the range, in no set
 * order, each with the subject's records decoded. */
void store_visit_evidence(Store *store, const char *subject, BatchKind kind, Range range,
                          BatchVisitor visit, void *context);

/* How many batches met one outcome. Those of no known node count under an empty name. */
typedef struct {
    const char *node;
    const char *outcome;
    int64_t count;
    int64_t last_ms;
    int64_t audited_ms; /* when one last made an audit entry */
} IntakeCount;

/* Adds the count, and keeps the later of each time. */
void store_add_intake_count(Store *store, const IntakeCount *count);
IntakeCount store_get_intake_count(Store *store, const char *node, const char *outcome);

/* An array of IntakeCount in order of node and outcome. */
GArray *store_list_intake_counts(Store *store);
