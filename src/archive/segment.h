/* A segment: signed batches, each as it came and with its arrival and round, in one compressed
 * file that is named by its digest. docs/archive.md is its specification. */
#pragma once

#include "record/signing.h"

enum {
    SEGMENT_VERSION = 1,
    SEGMENT_FULL_BYTES = 4 << 20, /* of content; the batch that passes it is the last */
    SEGMENT_BYTES_MAX = 16 << 20, /* of content, and of the file */
};

typedef struct {
    int64_t arrived_ms, round;
    Blob batch;
} SegmentEntry;

void segment_append(GByteArray *content, const SegmentEntry *entry);

/* False at the end of the content, or where it breaks the reader. */
bool segment_next(WireReader *content, SegmentEntry *entry);

/* The caller frees each result. */
GBytes *segment_pack(Blob content);
GBytes *segment_unpack(Blob file, GError **error);

ShortText segment_name(Blob file);
