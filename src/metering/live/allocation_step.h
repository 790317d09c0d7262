/* Cuts and joins allocations. Each step takes facts and gives the writes that follow from them; it
 * touches no store.
 *
 * A stored allocation has one attribution for all of its time. So a new one is cut wherever its
 * attribution changes: if an agent saw a session from 10:00 to 10:05, and a lease on its GPU starts
 * at 10:02, the parts are 10:00 to 10:02, which is billed, and 10:02 to 10:05, which is leased.
 * When the next batch reports 10:05 to 10:10 unchanged, that is joined to the second part, so a
 * long job takes one row for each GPU and day. */
#pragma once

#include "metering/live/attribution.h"

/* Every array but the last two is of Allocation. Text is borrowed from the facts. */
typedef struct {
    int64_t id_to_delete; /* or 0 */
    Allocation
        extension; /* the time to add to the stored allocation with its id, if that is not 0 */
    GArray *inserts;

    GArray *gpu_time_to_subtract, *gpu_time_to_add;
    GArray *samples_to_subtract, *samples_to_add; /* the allocations whose samples these are */

    bool is_session_dirty;     /* all allocations of the session must be attributed again */
    GArray *dirty_ids;         /* of int64_t: so must these */
    GPtrArray *changed_leases; /* the ids of those whose allocations, and so model, may differ */
} AllocationWrites;

/* One value serves for many steps, since each step empties it first. */
AllocationWrites allocation_writes_new(void);
void allocation_writes_clear(AllocationWrites *writes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AllocationWrites, allocation_writes_clear)

/* Takes an allocation from a batch that starts at `batch_from_ms`. `neighbours` are the stored
 * allocations on its device that overlap it, or end where it starts. */
void allocation_step_add(AllocationWrites *writes, const Allocation *allocation,
                         int64_t batch_from_ms, const GArray *neighbours,
                         const Circumstances *circumstances);

/* The usual case, for which only the id of the device's one neighbour was read. It proposes to
 * extend that neighbour, and the store checks that the two may be joined. Returns false if the
 * allocation may have to be cut, or if its cost is split. */
MUST_USE bool allocation_step_continue(AllocationWrites *writes, const Allocation *allocation,
                                       int64_t neighbour_id, const Circumstances *circumstances);

/* Removes a stored allocation that outranks no other, with its usage. */
void allocation_step_drop(AllocationWrites *writes, const Allocation *stored);

/* Attributes a stored allocation again. Usage moves only for the time whose attribution differs. */
void allocation_step_reattribute(AllocationWrites *writes, const Allocation *stored,
                                 const Circumstances *circumstances);
