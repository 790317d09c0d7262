/* A signature shows that a batch is whole, but not that none is missing. So the audit log seals
 * each round that has ended, with the count and the digest of its batches. */
#pragma once

#include "flow/context.h"
#include "store/evidence.h"

#define SEAL_CODE "round.sealed"

typedef struct {
    int64_t count;
    Digest digest;
} Seal;

/* Takes a round's batches in order of id. */
void seal_add(Seal *seal, const Evidence *evidence);

/* Seals those up to this one that are not sealed yet. */
bool seal_rounds(Context *context, int64_t last_round, GError **error);
