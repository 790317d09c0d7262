#include "metering/recount/matching_rules.h"

#include "metering/recount/job_runs.h"
#include "metering/recount/timelines.h"
#include "model/name.h"

struct MatchingRules {
    const Declarations *declarations;
    JobRuns *jobs;
    Timelines *sources;  /* Stretch, by device */
    Timelines *observed; /* the agents' stretches, by whole GPU, if any history is imported */
    Timelines *rentals;  /* leases, by each GPU that they name */
    /* The leases that name no GPUs, by tenant. Those of a numbered Slurm job are in the second. */
    Timelines *without_gpus[2];
};

static bool is_numbered_job(const char *job)
{
    return *job && !job[strspn(job, "0123456789")];
}

static void index_lease(gpointer id G_GNUC_UNUSED, gpointer value, gpointer data)
{
    const LeaseRecord *lease = value;
    MatchingRules *rules = data;
    if (lease->milligpus == 0)
        return;
    if (*lease->gpus) {
        g_auto(GStrv) gpus = g_strsplit(lease->gpus, ",", -1);
        for (char **gpu = gpus; *gpu; gpu++)
            timelines_add(rules->rentals, *gpu, lease->span, lease);
        return;
    }
    FOR_EACH_PIECE (piece, lease->span) {
        Payers payers = declarations_payer(rules->declarations, CONSUMER_OF(lease), &piece);
        FOR_EACH_PAYER (each, payers)
            timelines_add(rules->without_gpus[is_numbered_job(lease->job)], each.tenant, piece,
                          lease);
    }
}

static bool is_history(const Stretch *stretch)
{
    return stretch->is_estimate && g_str_has_prefix(stretch->allocation->session, IMPORTED_PREFIX);
}

static const char *whole_gpu(const Stretch *stretch)
{
    const AllocationRecord *allocation = stretch->allocation;
    return *allocation->whole ? allocation->whole : allocation->device;
}

static void index_observed(MatchingRules *rules, const GPtrArray *stretches)
{
    bool has_history = false;
    for (guint i = 0; i < stretches->len; i++)
        has_history |= is_history(stretches->pdata[i]);
    for (guint i = 0; has_history && i < stretches->len; i++) {
        const Stretch *stretch = stretches->pdata[i];
        if (!stretch->is_estimate)
            timelines_add(rules->observed, whole_gpu(stretch), stretch->allocation->span, stretch);
    }
    timelines_sort(rules->observed);
}

MatchingRules *matching_rules_new(const Declarations *declarations, const Survey *survey)
{
    MatchingRules *rules = g_new(MatchingRules, 1);
    *rules = (MatchingRules){declarations,    job_runs_new(declarations, survey),
                             timelines_new(), timelines_new(),
                             timelines_new(), {timelines_new(), timelines_new()}};
    for (guint i = 0; i < survey->stretches->len; i++) {
        const Stretch *stretch = survey->stretches->pdata[i];
        if (!stretch->is_estimate || stretch->allocation->milligpus == 0)
            timelines_add(rules->sources, stretch->allocation->device, stretch->allocation->span,
                          stretch);
    }
    if (survey->stretches->len > 0)
        g_hash_table_foreach(declarations->leases, index_lease, rules);
    index_observed(rules, survey->stretches);
    timelines_sort(rules->sources);
    timelines_sort(rules->rentals);
    timelines_sort(rules->without_gpus[false]);
    timelines_sort(rules->without_gpus[true]);
    return rules;
}

void matching_rules_free(MatchingRules *rules)
{
    job_runs_free(rules->jobs);
    timelines_free(rules->sources);
    timelines_free(rules->observed);
    timelines_free(rules->rentals);
    timelines_free(rules->without_gpus[false]);
    timelines_free(rules->without_gpus[true]);
    g_free(rules);
}

static bool is_outranked(const MatchingRules *rules, const Stretch *stretch, Range *piece)
{
    g_autoptr(GPtrArray) others =
        is_history(stretch) ? timelines_find(rules->observed, whole_gpu(stretch), *piece)
                            : timelines_find(rules->sources, stretch->allocation->device, *piece);
    for (guint i = 0; i < others->len; i++) {
        const Stretch *other = others->pdata[i];
        if (other->is_estimate &&
            !(stretch->is_estimate && stretch->allocation->milligpus > 0 &&
              text_equal(other->allocation->session, stretch->allocation->session)))
            continue; /* An estimate of no share cancels only those of its own session. */
        bool comes_first = other->key_id != stretch->key_id ? other->key_id < stretch->key_id
                           : other->run != stretch->run
                               ? other->run < stretch->run
                               : other->last_sequence < stretch->first_sequence;
        if ((comes_first || stretch->is_estimate) && piece_is_in(piece, other->allocation->span))
            return true;
    }
    return false;
}

/* The leases of an allocation's GPU at one time. */
typedef struct {
    const LeaseRecord *own;     /* the first by id that the allocation's tenant pays */
    const LeaseRecord *foreign; /* one of the rest */
    int64_t foreign_count, foreign_milligpus;
} Renters;

static void add_renter(Renters *renters, const LeaseRecord *lease, bool is_own)
{
    if (is_own) {
        if (!renters->own || strcmp(lease->session, renters->own->session) < 0)
            renters->own = lease;
        return;
    }
    int64_t gpus = 1;
    for (const char *comma = lease->gpus; (comma = strchr(comma, ',')); comma++)
        gpus++;
    renters->foreign = lease;
    renters->foreign_count++;
    renters->foreign_milligpus += lease->milligpus / gpus;
}

static Renters find_renters(const MatchingRules *rules, const AllocationRecord *allocation,
                            Payers payers, Range *piece)
{
    Renters renters = {0};
    g_autoptr(GPtrArray) leases = timelines_find(rules->rentals, allocation->device, *piece);
    g_autoptr(GPtrArray) of_whole = timelines_find(rules->rentals, allocation->whole, *piece);
    for (guint i = 0; i < of_whole->len; i++)
        if (!g_ptr_array_find(leases, of_whole->pdata[i], NULL))
            g_ptr_array_add(leases, of_whole->pdata[i]);
    for (guint i = 0; i < leases->len; i++) {
        const LeaseRecord *lease = leases->pdata[i];
        if (piece_is_in(piece, lease->span))
            add_renter(
                &renters, lease,
                payers_overlap(declarations_payer(rules->declarations, CONSUMER_OF(lease), piece),
                               payers));
    }
    return renters;
}

static bool may_be_leased(const MatchingRules *rules, const AllocationRecord *allocation,
                          const char *tenant, Range *piece)
{
    for (int numbered = 0; numbered <= !is_numbered_job(allocation->job); numbered++) {
        g_autoptr(GPtrArray) leases = timelines_find(rules->without_gpus[numbered], tenant, *piece);
        for (guint i = 0; i < leases->len; i++) {
            const LeaseRecord *lease = leases->pdata[i];
            if (in_same_cluster(lease, allocation) && piece_is_in(piece, lease->span) &&
                payers_include(declarations_payer(rules->declarations, CONSUMER_OF(lease), piece),
                               tenant))
                return true;
        }
    }
    return false;
}

static Match part_of(const MatchingRules *rules, const LeaseRecord *lease, bool is_billed,
                     Range *piece)
{
    return (Match){declarations_payer(rules->declarations, CONSUMER_OF(lease), piece), lease, false,
                   is_billed};
}

Match matching_rules_attribute(const MatchingRules *rules, const Stretch *stretch, Range *piece)
{
    const AllocationRecord *allocation = stretch->allocation;
    Match alone = {declarations_payer(rules->declarations, CONSUMER_OF(allocation), piece)};
    alone.is_duplicate = is_outranked(rules, stretch, piece);
    if (alone.is_duplicate)
        return alone;

    const LeaseRecord *labelled =
        g_hash_table_lookup(rules->declarations->leases, allocation->lease);
    labelled = labelled && labelled->milligpus > 0 ? labelled : NULL;
    if (labelled && piece_is_in(piece, labelled->span))
        return part_of(rules, labelled, false, piece);
    JobRun run = job_runs_find(rules->jobs, allocation, piece);
    if (run.is_accounted)
        return part_of(rules, run.lease, false, piece);

    Renters renters = find_renters(rules, allocation, alone.payers, piece);
    if (renters.own)
        return part_of(rules, renters.own, false, piece);
    if (renters.foreign) {
        bool has_no_other_payer =
            renters.foreign_milligpus >= WHOLE_GPU || text_equal(alone.payers.tenant, UNATTRIBUTED);
        return renters.foreign_count == 1 && has_no_other_payer
                   ? part_of(rules, renters.foreign, false, piece)
                   : alone;
    }

    if (labelled || run.lease)
        return part_of(rules, labelled ? labelled : run.lease, true, piece);
    alone.is_billed = !run.is_long_over;
    FOR_EACH_PAYER (each, alone.payers)
        alone.is_billed = alone.is_billed && !may_be_leased(rules, allocation, each.tenant, piece);
    return alone;
}
