#include "metering/recount/recount.h"

#include "base/interval_set.h"
#include "base/parallel.h"
#include "metering/recount/job_runs.h"
#include "metering/recount/matching_rules.h"
#include "metering/recount/retracted.h"

struct Recount {
    EvidenceSource source;
    Retracted retracted;
    Declarations declarations;
    Survey survey;
    MatchingRules *rules;
    GHashTable *models; /* by lease, for those that name none */
};

static void take_declarations(const Batch *batch, void *data)
{
    Recount *recount = data;
    if (retracted_has_batch(&recount->retracted, &batch->header))
        return;
    for (guint i = 0; i < batch->records->len; i++)
        declarations_add(&recount->declarations, &g_array_index(batch->records, Record, i));
}

static void survey_intervals(Recount *recount, const GArray *intervals)
{
    size_t count = parallel_width();
    g_autofree Surveyor *surveyors = g_new(Surveyor, count);
    for (guint i = 0; i < intervals->len; i++) {
        Range range = g_array_index(intervals, Range, i);
        for (size_t j = 0; j < count; j++)
            surveyors[j] = surveyor_new(range, &recount->retracted);
        recount->source.read_parallel(recount->source.source, BATCH_READINGS, range,
                                      &(Readers){surveyor_take_batch, surveyor_take_block,
                                                 surveyors, count, sizeof *surveyors});
        for (size_t j = 0; j < count; j++)
            survey_take_over(&recount->survey, &surveyors[j]);
    }
}

static bool names_no_model(const LeaseRecord *lease)
{
    return g_ascii_strcasecmp(lease->sku, UNTYPED_SKU) == 0;
}

/* A lease that names no model takes it from allocations anywhere in its time. */
static GArray *with_untyped_leases(const Recount *recount, const GArray *intervals)
{
    GArray *wider = g_array_copy((GArray *)intervals);
    GHashTableIter leases;
    g_hash_table_iter_init(&leases, recount->declarations.leases);
    for (gpointer value; g_hash_table_iter_next(&leases, NULL, &value);) {
        const LeaseRecord *lease = value;
        if (names_no_model(lease) && interval_set_touches(intervals, lease->span))
            interval_set_add(wider, lease->span);
    }
    interval_set_normalize(wider);
    return wider;
}

static void survey_around(Recount *recount, const GArray *intervals)
{
    g_autoptr(GArray) first = with_untyped_leases(recount, intervals);
    survey_intervals(recount, first);
    g_autoptr(JobRuns) jobs = job_runs_new(&recount->declarations, &recount->survey);
    g_autoptr(GArray) wanted = interval_set_new();
    job_runs_add_needed_time(jobs, wanted);
    interval_set_normalize(wanted);
    g_autoptr(GArray) second = interval_set_without(wanted, first);
    survey_intervals(recount, second);
}

static void remember_model(Recount *recount, const Stretch *stretch)
{
    const AllocationRecord *allocation = stretch->allocation;
    FOR_EACH_PIECE (piece, allocation->span) {
        const LeaseRecord *lease = matching_rules_attribute(recount->rules, stretch, &piece).lease;
        if (!lease || !names_no_model(lease) || piece.to_ms <= lease->span.from_ms ||
            piece.from_ms >= lease->span.to_ms)
            continue;
        const char *model = g_hash_table_lookup(recount->models, lease);
        if (!model || strcmp(allocation->sku, model) < 0)
            g_hash_table_insert(recount->models, (void *)lease, (char *)allocation->sku);
    }
}

Recount *recount_new(EvidenceSource source, const GArray *intervals)
{
    static const BatchKind kinds[] = {BATCH_LEASES, BATCH_MAPPINGS, BATCH_ASSIGNMENTS};
    Recount *recount = g_new(Recount, 1);
    *recount = (Recount){source, retracted_new(), declarations_new(), survey_new(),
                         .models = g_hash_table_new(NULL, NULL)};
    source.read(source.source, BATCH_RETRACTIONS, ALL_TIME, retracted_take_runs,
                &recount->retracted);
    source.read(source.source, BATCH_RETRACTIONS, ALL_TIME, retracted_take_events,
                &recount->retracted);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        source.read(source.source, kinds[i], ALL_TIME, take_declarations, recount);
    survey_around(recount, intervals);
    recount->rules = matching_rules_new(&recount->declarations, &recount->survey);
    bool has_leases = g_hash_table_size(recount->declarations.leases) > 0;
    for (guint i = 0; has_leases && i < recount->survey.stretches->len; i++)
        remember_model(recount, recount->survey.stretches->pdata[i]);
    return recount;
}

void recount_free(Recount *recount)
{
    g_hash_table_unref(recount->models);
    matching_rules_free(recount->rules);
    survey_clear(&recount->survey);
    declarations_clear(&recount->declarations);
    retracted_clear(&recount->retracted);
    g_free(recount);
}

bool recount_has_splits(const Recount *recount)
{
    return recount->declarations.has_splits;
}

/* Whose the record is, by mappings alone. One with no owner is whoever's pays for it. */
static Payers holders_of(const Recount *recount, Consumer consumer, Payers payers, Range *piece)
{
    return *consumer.owner ? declarations_owners_tenant(&recount->declarations, consumer, piece)
                           : payers;
}

/* Visits a claim once for each tenant that pays for it. */
static void share_out(Claim claim, Payers payers, Payers holders, ClaimVisitor visit, void *context)
{
    bool is_anothers = claim.is_anothers;
    FOR_EACH_PAYER (each, payers) {
        claim.tenant = each.tenant;
        claim.part = each.part;
        claim.is_anothers = is_anothers || !payers_include(holders, each.tenant);
        visit(&claim, context);
    }
}

static void claim_lease(const Recount *recount, const Record *record, ClaimVisitor visit,
                        void *context)
{
    const LeaseRecord *lease = &record->lease;
    const LeaseRecord *current = g_hash_table_lookup(recount->declarations.leases, lease->session);
    const char *model = g_hash_table_lookup(recount->models, current);
    Range span = record_covers(record);
    FOR_EACH_PIECE (piece, span) {
        Claim claim = {record, .session = lease->session, .model = model ? model : lease->sku,
                       .counts = current && current->revision == lease->revision &&
                                 !range_is_empty(lease->span)};
        Payers payers = declarations_payer(&recount->declarations, CONSUMER_OF(lease), &piece);
        Payers holders = holders_of(recount, CONSUMER_OF(lease), payers, &piece);
        claim.labels = lease->labels;
        claim.is_anothers = current && !text_equal(current->owner, lease->owner);
        claim.span = piece;
        share_out(claim, payers, holders, visit, context);
    }
}

static void claim_allocation(const Recount *recount, const Record *record, Stretch stretch,
                             ClaimVisitor visit, void *context)
{
    const AllocationRecord *allocation = stretch.allocation;
    FOR_EACH_PIECE (piece, allocation->span) {
        Match match = matching_rules_attribute(recount->rules, &stretch, &piece);
        Claim claim = {record,

                       .session = match.lease ? match.lease->session : allocation->session,
                       .model = allocation->sku,
                       .counts = match.is_billed,
                       .allocated_milligpus = allocation->milligpus,
                       .samples_count = !match.is_duplicate};
        const LeaseRecord *lease =
            match.lease ? match.lease
                        : g_hash_table_lookup(recount->declarations.leases, claim.session);
        claim.labels = lease ? lease->labels : "";
        Payers holders = holders_of(recount, CONSUMER_OF(allocation), match.payers, &piece);
        claim.span = piece;
        share_out(claim, match.payers, holders, visit, context);
    }
}

static void claim_event(const Recount *recount, const BatchHeader *header, const Record *event,
                        ClaimVisitor visit, void *context)
{
    Payers payers = declarations_event_payer(&recount->declarations, event, event_api_key(event));
    Claim claim = {event,
                   record_covers(event),
                   .session = event->session,
                   event->sku,
                   !retracted_has_event(&recount->retracted, header, event),
                   .labels = record_labels(event)};
    Payers holders = *event_api_key(event)
                         ? declarations_event_payer(&recount->declarations, event, "")
                         : payers;
    share_out(claim, payers, holders, visit, context);
}

/* Skips the leases that lie outside the range, and leaves samples to the visitor. */
static void claim_batch(const Recount *recount, const Batch *batch, Range range, ClaimVisitor visit,
                        void *context)
{
    if (retracted_has_batch(&recount->retracted, &batch->header))
        return;
    for (guint i = 0; i < batch->records->len; i++) {
        const Record *record = &g_array_index(batch->records, Record, i);
        if (record->type == RECORD_LEASE && range_touches(record_covers(record), range))
            claim_lease(recount, record, visit, context);
        else if (record->type == RECORD_ALLOCATION)
            claim_allocation(recount, record, stretch_of(&batch->header, &record->allocation),
                             visit, context);
        else if (record_is_event(record))
            claim_event(recount, &batch->header, record, visit, context);
    }
}

/* The next record of the batch if it is a sample, and otherwise NULL. */
static const Record *next_sample(const Batch *batch, const Record *record)
{
    const Record *end = &g_array_index(batch->records, Record, batch->records->len);
    return record + 1 < end && record[1].type == RECORD_SAMPLE ? record + 1 : NULL;
}

typedef struct {
    const Batch *batch;
    ClaimVisitor visit;
    void *context;
} Listing;

static void list_with_samples(const Claim *claim, void *data)
{
    const Listing *listing = data;
    listing->visit(claim, listing->context);
    Claim sample = *claim;
    sample.counts = claim->samples_count;
    while ((sample.record = next_sample(listing->batch, sample.record))) {
        sample.span = range_overlap(claim->span, sample.record->span);
        if (!range_is_empty(sample.span))
            listing->visit(&sample, listing->context);
    }
}

void recount_batch(Recount *recount, const Batch *batch, ClaimVisitor visit, void *context)
{
    claim_batch(recount, batch, ALL_TIME, list_with_samples, &(Listing){batch, visit, context});
}

/* One thread's share of the third pass. */
typedef struct {
    const Recount *recount;
    Range range;
    UseVisitor visit;
    void *context;
    Sums *sums;         /* if not NULL, samples are added here in bulk */
    GArray *samples;    /* of the current allocation */
    const Batch *batch; /* the current batch, or NULL for a column block */
} Pass;

static void pass_claim(const Claim *claim, void *data)
{
    const Pass *pass = data;
    claim_visit_uses(claim, pass->range, pass->visit, pass->context);
    if (!claim->samples_count)
        return;
    if (pass->batch) {
        g_array_set_size(pass->samples, 0);
        for (const Record *record = claim->record; (record = next_sample(pass->batch, record));) {
            Sample sample = sample_of(&record->sample);
            g_array_append_val(pass->samples, sample);
        }
    }
    if (pass->sums && !claim->part)
        sums_add_samples(pass->sums, claim, pass->samples, pass->range);
    else
        claim_visit_samples(claim, pass->samples, pass->range, pass->visit, pass->context);
}

static void pass_batch(const Batch *batch, void *data)
{
    Pass *pass = data;
    pass->batch = batch;
    claim_batch(pass->recount, batch, pass->range, pass_claim, pass);
}

static bool pass_block(const ColumnBlock *block, void *data)
{
    Pass *pass = data;
    pass->batch = NULL;
    if (retracted_has_batch(&pass->recount->retracted, &block->header))
        return true;
    for (guint i = 0; i < block->series_list->len; i++) {
        const SampleSeries *series = &g_array_index(block->series_list, SampleSeries, i);
        if (!range_touches(series->allocation.span, pass->range))
            continue;
        if (!sample_series_decode(series, pass->samples))
            return false;
        claim_allocation(pass->recount, &(Record){.allocation = series->allocation},
                         stretch_of_series(block, series), pass_claim, pass);
    }
    return true;
}

static void run_passes(Pass *passes, size_t count, SideWork side_work)
{
    EvidenceSource source = passes->recount->source;
    for (size_t i = 0; i < count; i++)
        passes[i].samples = g_array_new(false, false, sizeof(Sample));
    for (BatchKind kind = BATCH_READINGS; kind <= BATCH_REQUESTS; kind++)
        source.read_parallel(source.source, kind, passes->range,
                             &(Readers){pass_batch, pass_block, passes, count, sizeof *passes,
                                        kind == BATCH_READINGS ? side_work : (SideWork){0}});
    for (size_t i = 0; i < count; i++)
        g_array_unref(passes[i].samples);
}

void recount_range(Recount *recount, Range range, UseVisitor visit, void *context)
{
    run_passes(&(Pass){recount, range, visit, context}, 1, (SideWork){0});
}

void recount_sums(Recount *recount, Range range, Sums *sums, SideWork side_work)
{
    size_t count = parallel_width();
    g_autofree Pass *passes = g_new(Pass, count);
    for (size_t i = 0; i < count; i++) {
        Sums *share = i == 0 ? sums : sums_new_like(sums);
        passes[i] = (Pass){recount, range, sums_add_use, share, share};
    }
    run_passes(passes, count, side_work);
    for (size_t i = 1; i < count; i++)
        sums_take_over(sums, passes[i].sums);
}
