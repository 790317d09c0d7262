/* Allocations as the server stores them: each for as long as it went on unchanged, with the batches
 * that report it and its attribution. All of this can be rebuilt from evidence. */
#pragma once

#include "record/batch.h"

/* Consecutive batches of one run of an agent. */
typedef struct {
    const char *node;
    int64_t key_id, run;
    int64_t first_sequence, last_sequence;
} BatchSource;

static inline BatchSource batch_source_of(const BatchHeader *header)
{
    return (BatchSource){header->node, header->key_id, header->run, header->sequence,
                         header->sequence};
}

/* When two sources report one device at one time, only the higher ranked one counts. The rank does
 * not depend on the order of arrival: the lower key id wins, then the lower run, then the earlier
 * batch. Neither wins if they share a batch. What the server signs, which is an estimate or
 * imported history, loses to every agent. */
static inline bool batch_source_outranks(const BatchSource *left, const BatchSource *right)
{
    if (text_equal(left->node, SERVER_NODE) || text_equal(right->node, SERVER_NODE))
        return !text_equal(left->node, SERVER_NODE);
    if (left->key_id != right->key_id)
        return left->key_id < right->key_id;
    if (left->run != right->run)
        return left->run < right->run;
    return left->last_sequence < right->first_sequence;
}

typedef enum {
    MATCH_BILLED,    /* no lease covers this time */
    MATCH_LEASED,    /* its lease is billed instead */
    MATCH_UNMATCHED, /* not billed, since a lease may already bill the same use */
    MATCH_DUPLICATE, /* not counted at all, since another source outranks it */
} MatchStatus;

typedef struct {
    const char *tenant;
    const char *lease;    /* the id of the lease that it belongs to, or empty */
    int64_t match_status; /* a MatchStatus */
    const char *split;    /* NULL or empty, unless the tenant pays only its part of this one */
} Attribution;

static inline Payers attribution_payers(Attribution attribution)
{
    return (Payers){attribution.tenant, attribution.split};
}

static inline const SplitPart *attribution_part(Attribution attribution)
{
    return split_part_of(attribution.split, attribution.tenant);
}

static inline bool attribution_equal(Attribution left, Attribution right)
{
    return left.match_status == right.match_status && text_equal(left.tenant, right.tenant) &&
           text_equal(left.lease, right.lease) &&
           split_parts(left.split) == split_parts(right.split);
}

/* A longer allocation is stored in parts, which bounds how far a search by time must read. */
#define ALLOCATION_LENGTH_MAX_MS DAY_MS

typedef struct {
    int64_t id;
    AllocationRecord seen;
    BatchSource source;
    Attribution attribution;
} Allocation;

static inline bool allocation_is_imported(const Allocation *allocation)
{
    return text_equal(allocation->source.node, SERVER_NODE) &&
           g_str_has_prefix(allocation->seen.session, IMPORTED_PREFIX);
}

/* An estimate is what the server signs to fill a gap. */
static inline bool allocation_is_estimate(const Allocation *allocation)
{
    return text_equal(allocation->source.node, SERVER_NODE) && !allocation_is_imported(allocation);
}

/* The whole GPU that the allocation is on. */
static inline const char *allocation_gpu(const AllocationRecord *allocation)
{
    return *allocation->whole ? allocation->whole : allocation->device;
}

/* The server cancels one of its estimates by signing the same allocation with a share of 0. */
static inline bool allocation_outranks(const Allocation *left, const Allocation *right)
{
    return batch_source_outranks(&left->source, &right->source) ||
           (allocation_is_estimate(right) && left->seen.milligpus == 0 &&
            right->seen.milligpus > 0 && text_equal(left->seen.session, right->seen.session));
}

/* The session under which an allocation and its samples count. */
static inline const char *allocation_session(const Allocation *allocation)
{
    return *allocation->attribution.lease ? allocation->attribution.lease
                                          : allocation->seen.session;
}

/* For memory, SM activity and busy time, in that order: each reading times its length, and the
 * total length of the readings that were known. */
typedef struct {
    int64_t quantities[SAMPLE_METERS], weights_ms[SAMPLE_METERS];
} SampleSums;

/* A time for which one run of an agent reported on its node without a break. */
typedef struct {
    BatchSource source;
    Range span;
    Range arrived; /* from the first batch's arrival to the last one's */
    int64_t boot;
    int64_t signed_off; /* 1 if the agent stopped cleanly at its end */
} CoverageInterval;
