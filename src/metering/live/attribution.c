#include "metering/live/attribution.h"

#include "base/interval_set.h"
#include "model/name.h"
#include "record/lease.h"

/* Slurm counts whole seconds, and its hooks run a moment after a job starts or ends. */
#define JOB_SLACK_MS (2 * SECOND_MS)
/* Further than this from a run, its job id may mean another job: ids wrap, and start again after a
 * reset. */
#define JOB_REACH_MS DAY_MS

static bool within(Range range, int64_t instant_ms, int64_t *until_ms)
{
    if (instant_ms < range.to_ms)
        *until_ms = MIN(*until_ms, instant_ms < range.from_ms ? range.from_ms : range.to_ms);
    return range_contains(range, instant_ms);
}

/* The latest mapping in force, or NULL. One for this cluster comes before one for any cluster. */
static const MappingRecord *mapping_at(const GArray *mappings, const char *cluster,
                                       int64_t instant_ms, int64_t *until_ms)
{
    const MappingRecord *best = NULL;
    for (guint i = 0; i < mappings->len; i++) {
        const MappingRecord *mapping = &g_array_index(mappings, MappingRecord, i);
        bool applies = !*mapping->cluster || text_equal(mapping->cluster, cluster);
        if (applies && within((Range){mapping->span.from_ms, NEVER_MS}, instant_ms, until_ms) &&
            (!best || *mapping->cluster || !*best->cluster))
            best = mapping;
    }
    return best;
}

static Payers payers_of(const MappingRecord *mapping)
{
    return (Payers){tenant_of_owner(mapping->tenant), mapping->split};
}

Payers payers_at(const Payer *payer, int64_t instant_ms, int64_t *until_ms)
{
    if (payer->assigned)
        return (Payers){tenant_of_owner(payer->assigned), ""};
    const MappingRecord *mapping =
        mapping_at(payer->mappings, payer->cluster, instant_ms, until_ms);
    return mapping ? payers_of(mapping) : (Payers){tenant_of_owner(payer->owner), ""};
}

EventPayer event_payer(const Record *event, const GArray *of_owner, const GArray *of_key)
{
    const char *cluster =
        event->type == RECORD_COUNTER ? event->counter.cluster : event_source(event);
    int64_t at_ms = event->span.from_ms, until_ms = NEVER_MS;
    const MappingRecord *mapping = of_key ? mapping_at(of_key, cluster, at_ms, &until_ms) : NULL;
    if (mapping)
        return (EventPayer){tenant_of_owner(mapping->tenant), event_api_key(event), mapping->split};
    mapping = mapping_at(of_owner, cluster, at_ms, &until_ms);
    if (mapping)
        return (EventPayer){tenant_of_owner(mapping->tenant), event->owner, mapping->split};
    return event_needs_mapping(event) ? (EventPayer){UNATTRIBUTED, ""}
                                      : (EventPayer){event->owner, event->owner};
}

static Range around_job(const LeaseRecord *lease, int64_t margin_ms)
{
    return (Range){lease->span.from_ms - margin_ms,
                   lease->span.to_ms + lease->suspended_ms + margin_ms};
}

int64_t job_overlap_ms(const LeaseRecord *lease, const AllocationRecord *allocation)
{
    if (!lease_is_of_job(lease, allocation->job, allocation->cluster))
        return 0;
    Range both = range_overlap(allocation->span, around_job(lease, JOB_SLACK_MS));
    return range_is_empty(both) ? 0 : both.to_ms - both.from_ms;
}

/* Why an allocation belongs to a lease at one moment, from the weakest reason to the strongest. */
typedef enum {
    REASON_NONE,
    REASON_GPU,
    REASON_GPU_AND_TENANT,
    REASON_JOB,
    REASON_LABEL,
} MatchReason;

typedef struct {
    const Candidate *candidate;
    MatchReason reason;
    bool covers;   /* the lease bills this moment */
    bool is_stale; /* with no candidate: its job ended long ago */
} LeaseMatch;

/* Picks one run of the allocation's job: the one under way, or else the one that its session
 * overlaps most. */
static LeaseMatch match_by_job(const GArray *candidates, int64_t instant_ms, int64_t *until_ms)
{
    LeaseMatch match = {0};
    int64_t best_score = 0;
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        const LeaseRecord *lease = &candidate->lease;
        if (candidate->job_overlap_ms == 0)
            continue;
        bool has_ended = lease->job_state == JOB_ENDED;
        Range reach = around_job(lease, JOB_REACH_MS);
        reach.to_ms = has_ended ? reach.to_ms : NEVER_MS;
        int64_t score = within(around_job(lease, 0), instant_ms, until_ms)
                            ? NEVER_MS
                            : candidate->job_overlap_ms;
        match.is_stale |= instant_ms >= reach.to_ms;
        if (!within(reach, instant_ms, until_ms) || score <= best_score)
            continue;
        /* Once a job has ended, its lease bills all of it, whatever the agent saw. */
        match =
            (LeaseMatch){candidate, REASON_JOB,
                         has_ended || within((Range){0, lease->span.to_ms}, instant_ms, until_ms)};
        best_score = score;
    }
    return match;
}

static LeaseMatch match_by_label_or_gpu(const Candidate *candidate,
                                        const AllocationRecord *allocation, Payers payers,
                                        int64_t instant_ms, int64_t *until_ms)
{
    const LeaseRecord *lease = &candidate->lease;
    bool has_label = text_equal(allocation->lease, lease->session);
    if (!has_label && !lease_names_gpu(lease, allocation->device) &&
        !lease_names_gpu(lease, allocation->whole))
        return (LeaseMatch){0};
    bool covers = within(lease->span, instant_ms, until_ms);
    if (has_label)
        return (LeaseMatch){candidate, REASON_LABEL, covers};
    if (!covers)
        return (LeaseMatch){0};
    bool is_own = payers_overlap(payers_at(&candidate->payer, instant_ms, until_ms), payers);
    return (LeaseMatch){candidate, is_own ? REASON_GPU_AND_TENANT : REASON_GPU, true};
}

/* Any lease that covers the moment is stronger than any that does not. */
static int strength(LeaseMatch match)
{
    return (int)match.reason + match.covers * REASON_LABEL;
}

static Attribution paid_by(Payers payers, const char *lease, MatchStatus status)
{
    return (Attribution){payers.tenant, lease, status, payers.split};
}

Attribution attribution_at(const AllocationRecord *allocation, const Circumstances *circumstances,
                           int64_t instant_ms, int64_t *until_ms)
{
    Payers payers = payers_at(&circumstances->payer, instant_ms, until_ms);
    if (interval_set_contains(circumstances->outranked, instant_ms, until_ms))
        return paid_by(payers, "", MATCH_DUPLICATE);

    LeaseMatch best = match_by_job(circumstances->candidates, instant_ms, until_ms);
    int64_t leases_of_gpu = 0, leased_milligpus = 0;
    for (guint i = 0; i < circumstances->candidates->len; i++) {
        LeaseMatch match =
            match_by_label_or_gpu(&g_array_index(circumstances->candidates, Candidate, i),
                                  allocation, payers, instant_ms, until_ms);
        if (match.reason == REASON_GPU) {
            leases_of_gpu++;
            leased_milligpus +=
                match.candidate->lease.milligpus / lease_gpus_count(match.candidate->lease.gpus);
        }
        if (strength(match) > strength(best))
            best = match;
    }
    /* On a GPU that is only partly leased, another tenant's use is not the lease's. It is not
     * billed either, since its share and the lease's could add up to more than one GPU. */
    bool is_neighbour = best.reason == REASON_GPU && leased_milligpus < WHOLE_GPU &&
                        !text_equal(payers.tenant, UNATTRIBUTED);
    if (is_neighbour || (!best.candidate && best.is_stale))
        return paid_by(payers, "", MATCH_UNMATCHED);
    if (best.reason == REASON_GPU && leases_of_gpu > 1) /* It is paid for, but by an unknown one. */
        return paid_by(payers, "", MATCH_LEASED);
    if (best.candidate)
        return paid_by(payers_at(&best.candidate->payer, instant_ms, until_ms),
                       best.candidate->lease.session, best.covers ? MATCH_LEASED : MATCH_BILLED);

    FOR_EACH_PAYER (each, payers) {
        const GArray *leased =
            circumstances->leased_time(circumstances->data, allocation, each.tenant, instant_ms);
        if (interval_set_contains(leased, instant_ms, until_ms))
            return paid_by(payers, "", MATCH_UNMATCHED);
    }
    return paid_by(payers, "", MATCH_BILLED);
}
