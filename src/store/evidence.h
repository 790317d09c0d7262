/* Evidence: signed batches, in rows or sealed in segments. Each belongs to the round in which it
 * was first counted. */
#pragma once

#include "model/settings.h"
#include "record/batch.h"
#include "store/store.h"

/* The round of a batch that is overdue, and counts nowhere yet. */
#define ROUND_WAITING INT64_MAX
/* That of one which counts only if a person says so. */
#define ROUND_SET_ASIDE (ROUND_WAITING - 1)
/* As a last round: all that counts. */
#define ROUND_LATEST (ROUND_SET_ASIDE - 1)

typedef enum {
    ADMIT_NOW,
    ADMIT_AT_RECONCILIATION,
    ADMIT_BY_DECISION,
} Admission;

typedef enum {
    SEEN_NEVER, /* and now it is stored */
    SEEN_SAME,
    SEEN_OTHER, /* its id is stored with other content, which stands */
} Seen;

typedef struct {
    int64_t key_id, run, sequence;
} BatchId;

/* A batch as it is stored. Its kind and time repeat its header's. */
typedef struct {
    BatchId id;
    int64_t kind;
    Range covers;
    int64_t arrived_ms, round;
    Blob bytes;
    bool is_sealed;
} Evidence;

/* Takes a decoded batch, and indexes it. */
Seen store_add_batch(Store *store, const Batch *batch, int64_t arrived_ms, Admission admission);

/* Moves a batch that waits into the open round. False if it does not wait. */
bool store_admit_batch(Store *store, BatchId id);

/* Arrays of BatchId: those that touch the range, in order of end. */
GArray *store_list_waiting(Store *store, Range range);
GArray *store_list_set_aside(Store *store, Range range);

/* Makes those that are set aside, and start in the range, wait. Returns how many. */
int64_t store_release_set_aside(Store *store, Range range);

/* For sealing. The first end of a row after an instant, or NEVER_MS; an array of BatchId, in order,
 * of the rows that end after the range's start and by its end; and whether a row with just these
 * bytes was there to be dropped. */
int64_t store_next_row_end_ms(Store *store, BatchKind kind, int64_t after_ms);
GArray *store_list_rows_ending(Store *store, BatchKind kind, Range range, int64_t last_round);
bool store_drop_row(Store *store, const Batch *batch);

/* Returns whether to go on. */
typedef bool (*EvidenceVisitor)(const Evidence *evidence, void *context);

/* Only if it is not sealed. */
void store_scan_batch(Store *store, BatchId id, EvidenceVisitor visit, void *context);

/* Of one kind and up to a round, touching the range: the sealed ones by day and id, and then the
 * rows in order of end. */
void store_scan_time(Store *store, BatchKind kind, Range range, int64_t last_round,
                     EvidenceVisitor visit, void *context);

/* The same, but only the rows. */
void store_scan_rows_in(Store *store, BatchKind kind, Range range, int64_t last_round,
                        EvidenceVisitor visit, void *context);

/* Both take only rows, in order of id. */
void store_scan_round(Store *store, int64_t round, EvidenceVisitor visit, void *context);
void store_scan_rows(Store *store, EvidenceVisitor visit, void *context);

/* A range around all readings, leases and requests. */
Range store_evidence_extent(Store *store);

/* Files a decoded batch that is not sealed under its subjects. */
void store_index_batch(Store *store, const Batch *batch);

typedef void (*RecordVisitor)(const Record *record, void *context);
typedef void (*BatchVisitor)(const Batch *batch, void *context);

/* Each reads through the index what counts and touches the range, in no set order. The last two
 * may show others' records too, or only the part that the subject appears in and so a batch again.
 */
void store_visit_readings(Store *store, const char *node, Range range, BatchVisitor visit,
                          void *context);
void store_visit_events(Store *store, const char *subject, Range range, BatchVisitor visit,
                        void *context);
void store_visit_lease_batches(Store *store, const char *owner, Range range, BatchVisitor visit,
                               void *context);

/* An array of BatchId: those that the index names and that are not stored. */
GArray *store_list_lost_batches(Store *store);
