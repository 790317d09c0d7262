/* The one way in which leases, readings, mappings and assignments change usage. Whatever the order
 * in which they come, the same ones give the same charges, verdicts and sums. */
#pragma once

#include "flow/counting.h"
#include "record/batch.h"

typedef struct Matching Matching;

/* Lives inside one write transaction, and borrows its arguments. */
Matching *matching_new(Context *context, Counting *counting);
void matching_free(Matching *matching);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matching, matching_free)

/* Takes a decoded batch that is already stored as evidence. */
void matching_add_readings(Matching *matching, const Batch *batch);

/* Each stores the standing revision. `previous` may be NULL. Mappings are pointers to Record. */
void matching_put_lease(Matching *matching, const Record *previous, const Record *lease);
void matching_put_mappings(Matching *matching, const GPtrArray *mappings);
void matching_put_assignment(Matching *matching, const Record *assignment);

/* Settles what all of these have put in doubt, and commits the counting. */
bool matching_commit(Matching *matching, GError **error);
