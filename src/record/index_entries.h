/* The subjects under which a batch is filed. Readings go under their node, since their tenant can
 * change. Events go under each name that can decide their tenant: owner, API key and nobody. */
#pragma once

#include "record/batch.h"

typedef struct {
    const char *subject;
    BatchKind kind;   /* counters that are billed go with the requests */
    const char *part; /* its owner; empty for a whole batch of readings */
    Range covers;
} IndexEntry;

/* Of a decoded batch. */
void batch_visit_entries(const Batch *batch, void (*visit)(const IndexEntry *entry, void *context),
                         void *context);
