/* The allocations that agents saw. Each list is an array of Allocation. */
#pragma once

#include "platform/db/store.h"
#include "record/allocation.h"

bool store_has_allocations(Store *store);
bool store_has_seen_device(Store *store, const char *device);
const char *store_node_of_device(Store *store, const char *device); /* where last seen, or NULL */
bool store_get_allocation(Store *store, int64_t id, Allocation *allocation);

/* Gives the allocation its id. */
void store_add_allocation(Store *store, Allocation *allocation);
void store_extend_allocation(Store *store, int64_t id, int64_t to_ms, int64_t last_sequence);
void store_drop_allocation(Store *store, int64_t id);

/* The id of the only allocation that store_list_allocations_on() would give, if it ends where the
 * range starts; else 0. */
int64_t store_find_lone_predecessor(Store *store, const char *device, Range range);

/* Joins an allocation to the stored one with its id, and adds its samples' sums to its session.
 * Returns false if it does not continue that one, or if it ends in a later hour, which takes
 * store_extend_allocation(). */
MUST_USE bool store_continue_allocation(Store *store, const Allocation *allocation,
                                        const SampleSums *sums);

/* Visits the sessions' sums for whole UTC days: those in `usage_sessions`, and those that
 * allocations still carry. */
void store_visit_session_usage(Store *store, const char *tenant, Range days,
                               void (*visit)(const Usage *usage, void *context), void *context);
void store_forget_unposted_usage(Store *store, int64_t until_ms);

/* Those that overlap the range or, on a device, end where it starts. */
GArray *store_list_allocations_on(Store *store, const char *device, Range range);
GArray *store_list_allocations_on_slices(Store *store, const char *gpu, Range range);
GArray *store_list_allocations_on_gpu(Store *store, const char *gpu, Range range); /* both */
/* Of those that are split, the attribution names this tenant, and not the first of the split. */
GArray *store_list_allocations_of(Store *store, const char *tenant, Range range);
GArray *store_list_allocations_of_run(Store *store, int64_t run, Range range); /* the server's */

typedef enum {
    ALLOCATIONS_BY_SESSION,
    ALLOCATIONS_BY_JOB,
    ALLOCATIONS_BY_LABEL,
    ALLOCATIONS_BY_LEASE,
} AllocationField;

GArray *store_list_allocations_by(Store *store, AllocationField key, const char *value);

/* Their text lasts until the visitor returns. The recent ones come in order of node. */
typedef void (*AllocationVisitor)(const Allocation *allocation, void *context);
void store_visit_allocations(Store *store, AllocationVisitor visit, void *context);
void store_visit_recent_allocations(Store *store, int64_t ends_after_ms, AllocationVisitor visit,
                                    void *context);

/* The duplicate and unmatched allocations, in order of match status, tenant, session, node and
 * start. */
GArray *store_list_unbilled_allocations(Store *store, Range range);

/* Those whose lease is billed instead, in order of lease and model. */
GArray *store_list_leased_allocations(Store *store, Range range);

/* The model that sorts first among those of a lease's allocations in its time, or NULL. */
const char *store_model_seen(Store *store, const LeaseRecord *lease);

bool store_has_container_labels(Store *store);

/* The labels of the last allocation to start, of those with labels that count under this session.
 */
const char *store_get_container_labels(Store *store, const char *session);
