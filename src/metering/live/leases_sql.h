/* The current revision of each lease, and its segments. */
#pragma once

#include "base/instant.h"

#include "metering/live/lease_segment.h"
#include "platform/db/store.h"
#include "record/record.h"

bool store_has_leases(Store *store);
bool store_get_lease(Store *store, const char *id, LeaseRecord *lease);

/* Empty if there is no such lease. */
const char *store_get_lease_labels(Store *store, const char *id);

/* `previous` is the revision that it replaces, or NULL. */
void store_put_lease(Store *store, const LeaseRecord *previous, const LeaseRecord *lease);

void store_drop_lease(Store *store, const LeaseRecord *lease);

/* Arrays of LeaseRecord: the runs of a Slurm job in any cluster, and the leases that name a device
 * at some time in the range. */
GArray *store_list_leases_of_job(Store *store, const char *job);
GArray *store_list_leases_on(Store *store, const char *device, Range range);

/* In order of id, from this one on, for as long as the visitor returns true. */
void store_visit_leases(Store *store, const char *first_id,
                        bool (*visit)(const LeaseRecord *lease, void *context), void *context);

/* Both lists are arrays of LeaseSegment. */
void store_add_lease_segment(Store *store, const LeaseSegment *lease_segment);
GArray *store_list_lease_segments(Store *store, const char *lease);
GArray *store_list_lease_segments_at(Store *store, int64_t instant_ms);
void store_drop_lease_segments(Store *store, const char *lease);

typedef enum {
    LEASE_SEGMENTS_CLOSED = 1,
    LEASE_SEGMENTS_OPEN = 2,
    LEASE_SEGMENTS_ALL = LEASE_SEGMENTS_CLOSED | LEASE_SEGMENTS_OPEN,
} LeaseSegmentFilter;

/* Visits the tenant's lease segments that overlap the range, uncut and in no set order. */
void store_visit_lease_segments(Store *store, const char *tenant, LeaseSegmentFilter filter,
                                Range range,
                                void (*visit)(const LeaseSegment *segment, void *context),
                                void *context);
