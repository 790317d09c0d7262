/* The list of segments, and their index. */
#pragma once

#include "store/evidence.h"

typedef enum {
    SEGMENT_KEPT,
    SEGMENT_LOST,    /* a forced rebuild did without it */
    SEGMENT_EXPIRED, /* its file is yet to be removed */
} SegmentState;

typedef struct {
    int64_t position;
    const char *name;
    const char *place; /* empty for the store's own folder */
    int64_t kind;
    int64_t day_ms; /* the UTC day in which, or with which, each of its batches ends */
    Range covers;
    int64_t batches, bytes, sealed_ms, state;
} Segment;

static inline int64_t segment_day_ms(Range covers)
{
    return floor_to(covers.to_ms - 1, DAY_MS);
}

/* Gives it its position. */
void store_add_segment(Store *store, Segment *segment);
void store_move_segment(Store *store, int64_t position, const char *place);
void store_drop_segment(Store *store, int64_t position);

/* Each list is an array of Segment in order of day and position. Their text lasts as long as the
 * array, whatever transactions follow. The last two have only those that are kept. */
GArray *store_list_segments(Store *store);
GArray *store_list_segments_in(Store *store, BatchKind kind, Range range);
GArray *store_list_segments_of(Store *store, const char *subject, BatchKind kind, Range range);

/* All of them, in a transaction of its own. */
GArray *store_read_segments(Store *store, GError **error);

/* A range around them all. */
Range store_segments_extent(Store *store);

/* Files a segment, which is given as its plain list, under its subjects, and keeps what tells a
 * repeat of one of its batches. */
void store_index_segment(Store *store, const Segment *segment, Blob plain);

/* Reads every segment and files it anew. Returns how many batches are in those that cannot be
 * read, which are marked as lost. */
int64_t store_index_segments(Store *store);

/* SEEN_NEVER unless an agent's batch with this one's id is sealed. */
Seen store_find_sealed(Store *store, const Batch *batch);

/* Marks those whose day has ended by then. Returns how many batches they hold. */
int64_t store_expire_segments(Store *store, int64_t until_ms);
