/* Leases: the GPUs that they name, and how a new declaration of a lease compares with the known
 * one. */
#pragma once

#include "record/record.h"

/* Reads a list of devices separated by commas, semicolons or spaces. Returns them sorted, between
 * commas and without repeats. The caller frees the result. */
MUST_USE char *lease_gpus_parse(const char *text, GError **error);

int64_t lease_gpus_count(const char *gpus);
bool lease_names_gpu(const LeaseRecord *lease, const char *device);

/* Fails if the lease is for more GPUs than it names. */
MUST_USE bool lease_check(const LeaseRecord *lease, GError **error);

/* Whether it reserves anything besides GPUs. */
static inline bool lease_has_resources(const LeaseRecord *lease)
{
    for (int kind = 0; kind < RESOURCE_KINDS; kind++)
        if (lease->resources[kind] > 0)
            return true;
    return false;
}

/* In place of a resource whose cell could not be read. UNKNOWN is for one that was not given. */
#define RESOURCE_UNREADABLE INT64_C(-2)

/* A lease from before resources were read has none. Gaining them is no conflict, but it takes an
 * amendment or a later state of the job. */
static inline bool lease_adds_resources(const LeaseRecord *known, const LeaseRecord *declared)
{
    return !lease_has_resources(known) && lease_has_resources(declared);
}

/* Whether the declaration gives 0 GPUs to a lease that had some, which cancels all of it. */
bool lease_cancels(const LeaseRecord *known, const LeaseRecord *declared);

/* Settles the resources of a declaration: those that it does not give stay as they are known.
 * `known` may be NULL. */
void lease_complete(const LeaseRecord *known, LeaseRecord *declared);

/* A job or a lease that names no cluster may be of any. */
static inline bool clusters_agree(const char *left, const char *right)
{
    return !*left || !*right || text_equal(left, right);
}

/* Whether a lease is a run of this Slurm job. */
static inline bool lease_is_of_job(const LeaseRecord *lease, const char *job, const char *cluster)
{
    return *job && text_equal(lease->job, job) && clusters_agree(lease->cluster, cluster);
}

typedef enum {
    LEASE_KNOWN,    /* the same again, or an earlier state of it */
    LEASE_ADVANCES, /* it gives an open lease its end, or a running job a later one */
    LEASE_DIFFERS,  /* a conflict, or an amendment if the operator asks for one */
} LeaseChange;

LeaseChange lease_compare(const LeaseRecord *known, const LeaseRecord *declared);

/* The labels that a known lease has after a declaration, whose labels may have empty values. Only
 * an amendment changes or removes a label. But a row that advances a Slurm job has the job's
 * present labels, and an earlier state of a job never changes them. The end of any other lease may
 * replace its state. The caller frees the result, which may be past the limits. */
char *lease_labels_after(const LeaseRecord *known, const LeaseRecord *declared, bool amends);

/* Describes the lease for messages and the audit log. The caller frees the result. */
char *lease_describe(const LeaseRecord *lease);
