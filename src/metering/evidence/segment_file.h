/* A segment is a compressed file of signed batches, each with its arrival time and epoch. It is
 * named by its digest, so any change to it shows. docs/segment-format.md is its specification.
 *
 * A segment holds batches of one kind that end in one UTC day, up to about 4 MiB of them, so a busy
 * day has many segments. They go through three forms:
 *
 *   Plain list  One entry for each batch, as it arrived.
 *   Content     The same, with runs of readings replaced by column blocks (record/column_block.h).
 *   File        A magic number, a version, and the content compressed with zstd. */
#pragma once

#include "base/instant.h"
#include "record/signing.h"

enum {
    SEGMENT_VERSION_MAX = 2,      /* the first, unless an allocation in a column block has labels */
    SEGMENT_FULL_BYTES = 4 << 20, /* of the plain list; the batch that passes it is the last */
    SEGMENT_BYTES_MAX = 16 << 20, /* of either list, and of the file */
};

typedef struct {
    int64_t arrived_ms, epoch; /* a column block has the arrivals inside it */
    Blob bytes;
    bool is_block;
} SegmentEntry;

void segment_append(GByteArray *content, const SegmentEntry *entry);

/* Returns false at the end of the content, or if it is damaged, which also breaks the reader. */
bool segment_next(WireReader *content, SegmentEntry *entry);

/* From a plain list to a file, and from that to its content. The caller frees each result. */
GBytes *segment_pack(Blob plain);
MUST_USE GBytes *segment_unpack(Blob file, GError **error);

/* Turns content back into a plain list, which the caller frees. It may leave out batches that do
 * not touch the range and, if `node` is not NULL, other nodes' readings. */
MUST_USE GBytes *segment_restore(Blob content, Range range, const char *node, GError **error);

ShortText segment_name(Blob file);
