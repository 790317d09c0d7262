/* Stored batches, decoded or checked, inside a transaction. */
#pragma once

#include "recount/recount.h"
#include "store/evidence.h"

/* A batch that cannot be decoded spoils the transaction. Clear it whatever the result. */
bool evidence_decode(Store *store, const Evidence *evidence, Batch *batch);

/* Why a batch is not as it was signed and filed, or NULL. */
const char *evidence_flaw(Store *store, const Evidence *evidence);

/* Such as "batch 7 of node-1, run 00c0ffee". The caller frees it. */
char *batch_name(Store *store, BatchId id);

typedef struct {
    Store *store;
    int64_t last_round;
} StoredEvidence;

/* Borrows its argument. */
EvidenceSource evidence_source(StoredEvidence *stored);
