/* What one piece of a record adds to each meter. */
#pragma once

#include "record/column_block.h"

/* A piece of a record's time, with the tenant, session and model under which it counts. */
typedef struct {
    const Record *record;
    Range span;
    const char *tenant, *session, *model;
    bool counts;
    bool is_anothers;            /* the record's owner maps to another tenant than this one */
    int64_t allocated_milligpus; /* of a sample's allocation */
    bool samples_count;          /* of an allocation */
    const SplitPart *part;       /* the tenant's, if the piece is split; each part is a claim */
    const char *labels;          /* of its event, or of the lease of its session */
} Claim;

/* How many of the things in a range are the part's. It restates the rule of model/split.h. */
int64_t claim_count_part(const SplitPart *part, Range things);

typedef void (*ClaimVisitor)(const Claim *claim, void *context);

/* Visits the uses that a claim adds within the range. One that does not count adds none. */
void claim_visit_uses(const Claim *claim, Range range, UseVisitor visit, void *context);

/* Does the same for an array of Sample, which are those of the claim's allocation. */
void claim_visit_samples(const Claim *claim, const GArray *samples, Range range, UseVisitor visit,
                         void *context);
