/* The recount is a second, independent count of usage. It starts from signed evidence alone, reads
 * none of the live meter's tables, and shares only the decoder with it. Reconciliation compares the
 * two counts, and invoices are made from this one.
 *
 * The live meter takes records as they arrive, and corrects its sums afterwards. The recount sees
 * all evidence at once, and works in three passes:
 *
 *   1. It reads every retraction (retracted.h), and then every lease, mapping and assignment that
 *      stands (declarations.h).
 *   2. It surveys the allocations of the time to count, without their samples (survey.h). The
 *      survey also takes in any time that can change an answer, such as the other runs of a job.
 *   3. It reads the records, cuts each into pieces whose payers stay the same (matching_rules.h),
 * and adds up what each piece uses (claim.h and sums.h).
 *
 * For example, an allocation of half a GPU from 10:00 to 12:00, whose owner is mapped to another
 * tenant from 11:30, gives two pieces: 0.75 GPU-hours for the first tenant and 0.25 for the
 * second. */
#pragma once

#include "metering/recount/sums.h"

/* Work for one thread, which alone may use the source of evidence meanwhile. */
typedef struct {
    void (*run)(void *context); /* or NULL */
    void *context;
} SideWork;

/* Readers that take decoded evidence in parallel, each with its own context. */
typedef struct {
    void (*take_batch)(const Batch *batch, void *context);
    bool (*take_block)(const ColumnBlock *block, void *context); /* false if it is damaged */
    void *contexts;                                              /* an array */
    size_t count, context_size;
    SideWork side_work; /* the first reader does this before it reads */
} Readers;

/* Where the evidence comes from. Both functions give all decoded evidence of one kind that touches
 * a range. The first gives only batches, one after the other. */
typedef struct {
    void (*read)(void *source, BatchKind kind, Range range,
                 void (*visit)(const Batch *batch, void *context), void *context);
    void (*read_parallel)(void *source, BatchKind kind, Range range, const Readers *readers);
    void *source;
} EvidenceSource;

typedef struct Recount Recount;

/* Makes the first two passes, for the times in an interval set. */
Recount *recount_new(EvidenceSource source, const GArray *intervals);
void recount_free(Recount *recount);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recount, recount_free)

/* Whether any mapping, of any time, is a split. */
bool recount_has_splits(const Recount *recount);

/* Visits every piece of every billable record, in the order of the batch. A lease's payer is right
 * at any time; all other answers are right only within the recount's intervals. */
void recount_batch(Recount *recount, const Batch *batch, ClaimVisitor visit, void *context);

/* Visits all usage in a range, which must lie within those intervals. */
void recount_range(Recount *recount, Range range, UseVisitor visit, void *context);

/* Adds that usage to the sums, on all cores. The side work may add to them too. */
void recount_sums(Recount *recount, Range range, Sums *sums, SideWork side_work);
