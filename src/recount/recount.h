/* The second count. It works out usage from evidence alone, and shares only the decoder with the
 * live meter. */
#pragma once

#include "record/batch.h"
#include "recount/claim.h"

/* Where the evidence comes from: it visits, decoded, each batch of a kind that touches a range. */
typedef struct {
    void (*read)(void *source, BatchKind kind, Range range,
                 void (*visit)(const Batch *batch, void *context), void *context);
    void *source;
} EvidenceSource;

typedef struct Recount Recount;

/* Reads all that can decide who pays for the times in a cover. */
Recount *recount_new(EvidenceSource source, const GArray *cover);
void recount_free(Recount *recount);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recount, recount_free)

/* Visits every piece of every record that someone could pay for, in the order of the batch. Who
 * pays for a lease is right at any time, and all else within the cover. */
void recount_batch(Recount *recount, const Batch *batch, ClaimVisitor visit, void *context);

/* Visits all use in a range of the cover. */
void recount_range(Recount *recount, Range range, UseVisitor visit, void *context);
