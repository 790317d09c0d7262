/* A lease segment is the part of a lease that one tenant pays for. A lease has several only if a
 * mapping moves its owner to another tenant while it runs, or splits it. The segments of a split
 * all have the whole span and the whole amounts, and each counts its own part of the time. */
#pragma once

#include "metering/live/attribution.h"
#include "record/lease.h"

typedef struct {
    const char *tenant;
    const char *session; /* the lease's id */
    const char *sku;     /* the lease's, or if that names no model, the one that an agent saw */
    Range span;
    const char *gpus, *cluster, *job; /* as in the lease */
    int64_t milligpus;
    int64_t is_open; /* 1 if the lease has no end, though this segment may have one */
    const char *labels;
    int64_t resources[RESOURCE_KINDS];
    const char *split; /* empty for none */
} LeaseSegment;

static inline const SplitPart *lease_segment_part(const LeaseSegment *segment)
{
    return split_part_of(segment->split, segment->tenant);
}

/* A new array of LeaseSegment: the lease, cut wherever its payer may change. A lease of nothing has
 * none. `model` is the one that agents saw, or NULL to keep the lease's. Text is borrowed. */
GArray *lease_segments_cut(const LeaseRecord *lease, const Payer *payer, const char *model);

/* Whether a job's id is Slurm's own number, and not an array task such as 7_1. */
static inline bool job_is_numbered(const char *job)
{
    return *job && strspn(job, G_CSET_DIGITS) == strlen(job);
}

/* Whether an allocation that belongs to no lease could still be the use that this segment bills. It
 * cannot be if the lease has no GPUs or names them, or if the two are clearly different jobs. */
static inline bool lease_segment_may_bill(const LeaseSegment *segment,
                                          const AllocationRecord *allocation)
{
    return segment->milligpus > 0 && !*segment->gpus &&
           clusters_agree(segment->cluster, allocation->cluster) &&
           !(job_is_numbered(segment->job) && job_is_numbered(allocation->job));
}
