/* Attribution: which tenant pays for an allocation, and whether a lease already bills its time.
 * docs/owners.md states the rules.
 *
 * The payer is the tenant that the session is assigned to, or else the one that its owner is mapped
 * to, or else the owner. But an allocation that belongs to a lease has the lease's payer. It
 * belongs to a lease for the first of these reasons: its container's label names the lease; it is
 * of the same Slurm job; or it is on a GPU that the lease names. A lease that covers the moment
 * comes before one that does not. A mapping may split the cost among several tenants; two payers
 * then count as the same if they have a tenant in common.
 *
 * A lease and an allocation are never both billed. If a lease of a GPU runs from 10:00 to 11:00,
 * and an agent sees a session there from 10:30 to 11:30, the allocation is leased until 11:00 and
 * billed after it: 1.5 GPU-hours in all. */
#pragma once

#include "record/allocation.h"

/* All that decides who pays for one session. */
typedef struct {
    const char *owner, *cluster;
    const char *assigned;   /* the tenant that an operator has named, or NULL */
    const GArray *mappings; /* of MappingRecord: the owner's, in order of start */
} Payer;

/* Here and below, *until_ms is lowered to the next instant at which the answer may change. */
Payers payers_at(const Payer *payer, int64_t instant_ms, int64_t *until_ms);

typedef struct {
    const char *tenant;
    const char *subject; /* the name that decided it: the API key, the owner, or the empty name */
    const char *split;   /* as in Payers */
} EventPayer;

/* Takes the mappings of the event's owner, and those of its API key or NULL. */
EventPayer event_payer(const Record *event, const GArray *of_owner, const GArray *of_key);

/* A lease that an allocation may belong to. */
typedef struct {
    LeaseRecord lease;
    Payer payer;
    int64_t job_overlap_ms; /* summed over the allocation's whole session */
} Candidate;

/* How long an allocation overlaps a run, give or take 2 seconds; 0 if the jobs differ. */
int64_t job_overlap_ms(const LeaseRecord *lease, const AllocationRecord *allocation);

/* All that decides the attribution of one allocation. */
typedef struct {
    Payer payer;
    GArray *candidates; /* of Candidate, in order of id */
    GArray *outranked;  /* an interval set: when a source of higher rank reports the same device */
    /* Returns an interval set, which need be right only from `from_ms` on: when the tenant has a
     * lease that may bill the same use as the allocation. */
    const GArray *(*leased_time)(void *data, const AllocationRecord *allocation, const char *tenant,
                                 int64_t from_ms);
    void *data;
} Circumstances;

Attribution attribution_at(const AllocationRecord *allocation, const Circumstances *circumstances,
                           int64_t instant_ms, int64_t *until_ms);
