/* Matching is the one way in which leases, readings, events, mappings and assignments change live
 * usage. The same evidence gives the same lease segments, attributions and sums in any order of
 * arrival.
 *
 * To keep that promise, each arrival is counted by what is known so far, and marks as dirty the
 * allocations that it may affect. Those are attributed again at the commit. For example, an agent
 * reports 2 GPU-hours of a job, which are billed. When sacct's record of the job arrives, the
 * lease's 2 GPU-hours are added, and its allocations are marked. At the commit they turn out to be
 * leased, and their 2 GPU-hours are subtracted. */
#pragma once

#include "metering/evidence/evidence.h"
#include "metering/live/counting_flow.h"
#include "record/batch.h"

typedef struct Matching Matching;

/* Lives inside one write transaction. `cause` is as for counting_new(). */
Matching *matching_new(Context *context, const char *cause);
void matching_free(Matching *matching);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matching, matching_free)

Counting *matching_counting(Matching *matching);

/* A BatchVisitor. It takes decoded readings or events that are already stored as evidence. */
void matching_add_batch(const Batch *batch, void *data);

/* Two more, for a late batch: when it is stored, and when a reconciliation applies it. */
void matching_add_late_batch(const Batch *batch, void *data);
void matching_apply_late_batch(const Batch *batch, void *data);

/* Each counts one event of this stored batch, or takes it out again, wherever such a batch counts.
 */
void matching_add_event(Matching *matching, const Evidence *evidence, const Record *event);
void matching_subtract_event(Matching *matching, const Evidence *evidence, const Record *event);

/* Each stores the current revision. `previous` may be NULL. Mappings are pointers to Record, and
 * the dropped ones go first. */
void matching_put_lease(Matching *matching, const LeaseRecord *previous, const LeaseRecord *lease);
void matching_put_mappings(Matching *matching, const GPtrArray *dropped, const GPtrArray *mappings);
void matching_put_assignment(Matching *matching, const AssignmentRecord *assignment);

void matching_drop_lease(Matching *matching, const LeaseRecord *lease);

/* Takes an array of Allocation, as attributor_drop() does each. */
void matching_drop_allocations(Matching *matching, const GArray *allocations);

/* For a session whose stored assignment has changed. */
void matching_find_payer_again(Matching *matching, const char *session);

/* Attributes the dirty allocations again, and writes the sums. */
MUST_USE bool matching_commit(Matching *matching, GError **error);
