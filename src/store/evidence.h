/* Evidence: signed batches, append only, and the keys that keep each thing from counting twice. */
#pragma once

#include "record/batch.h"
#include "store/store.h"

typedef enum {
    SEEN_NEVER, /* and now it is stored */
    SEEN_SAME,
    SEEN_OTHER, /* its id is stored with other content, which stands */
} Seen;

/* Takes a decoded batch, and files each of its parts under the tenant. */
Seen store_add_batch(Store *store, const Batch *batch, int64_t arrived_ms);

/* Takes a request's duplicate key. Its evidence goes into the same transaction. */
Seen store_add_request_key(Store *store, const Record *request);

typedef void (*RecordVisitor)(const Record *record, void *context);

/* The one way to read evidence: the tenant's records of a kind that touch the range, whole and
 * in no set order. */
void store_visit_evidence(Store *store, const char *tenant, BatchKind kind, Range range,
                          RecordVisitor visit, void *context);

bool store_has_evidence(Store *store, const char *tenant, BatchKind kind);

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
