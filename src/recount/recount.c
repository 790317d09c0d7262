#include "recount/recount.h"

#include "base/cover.h"
#include "recount/jobs.h"
#include "recount/rules.h"

struct Recount {
    EvidenceSource source;
    Statements statements;
    Survey survey;
    Rules *rules;
    GHashTable *models; /* by lease, for those that name none */
};

static void take_statements(const Batch *batch, void *statements)
{
    for (guint i = 0; i < batch->records->len; i++)
        statements_add(statements, &g_array_index(batch->records, Record, i));
}

typedef struct {
    Survey *survey;
    Range range;
} Surveying;

static void take_holds(const Batch *batch, void *data)
{
    const Surveying *surveying = data;
    survey_add(surveying->survey, batch, surveying->range);
}

static void survey_cover(Recount *recount, const GArray *cover)
{
    for (guint i = 0; i < cover->len; i++) {
        Surveying surveying = {&recount->survey, g_array_index(cover, Range, i)};
        recount->source.read(recount->source.source, BATCH_READINGS, surveying.range, take_holds,
                             &surveying);
    }
}

static bool names_no_model(const Record *lease)
{
    return g_ascii_strcasecmp(lease->sku, UNTYPED_SKU) == 0;
}

/* A lease that names no model takes it from holds anywhere in its time. */
static GArray *with_untyped_leases(const Recount *recount, const GArray *cover)
{
    GArray *wider = g_array_copy((GArray *)cover);
    GHashTableIter leases;
    g_hash_table_iter_init(&leases, recount->statements.leases);
    for (gpointer value; g_hash_table_iter_next(&leases, NULL, &value);) {
        const Record *lease = value;
        if (names_no_model(lease) && cover_touches(cover, lease->span))
            cover_add(wider, lease->span);
    }
    cover_normalize(wider);
    return wider;
}

static void survey_around(Recount *recount, const GArray *cover)
{
    g_autoptr(GArray) first = with_untyped_leases(recount, cover);
    survey_cover(recount, first);
    g_autoptr(Jobs) jobs = jobs_new(&recount->statements, &recount->survey);
    g_autoptr(GArray) wanted = cover_new();
    jobs_want(jobs, wanted);
    cover_normalize(wanted);
    g_autoptr(GArray) second = cover_without(wanted, first);
    survey_cover(recount, second);
}

static void note_model(Recount *recount, const Stretch *stretch)
{
    const Record *hold = stretch->hold;
    FOR_EACH_PIECE (piece, hold->span) {
        const Record *lease = rules_judge(recount->rules, stretch, &piece).lease;
        if (!lease || !names_no_model(lease) || piece.to_ms <= lease->span.from_ms ||
            piece.from_ms >= lease->span.to_ms)
            continue;
        const char *model = g_hash_table_lookup(recount->models, lease);
        if (!model || strcmp(hold->sku, model) < 0)
            g_hash_table_insert(recount->models, (void *)lease, (char *)hold->sku);
    }
}

Recount *recount_new(EvidenceSource source, const GArray *cover)
{
    static const BatchKind kinds[] = {BATCH_LEASES, BATCH_MAPPINGS, BATCH_ASSIGNMENTS};
    Recount *recount = g_new(Recount, 1);
    *recount =
        (Recount){source, statements_new(), survey_new(), .models = g_hash_table_new(NULL, NULL)};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        source.read(source.source, kinds[i], ALL_TIME, take_statements, &recount->statements);
    survey_around(recount, cover);
    recount->rules = rules_new(&recount->statements, &recount->survey);
    for (guint i = 0; i < recount->survey.stretches->len; i++)
        note_model(recount, recount->survey.stretches->pdata[i]);
    return recount;
}

void recount_free(Recount *recount)
{
    g_hash_table_unref(recount->models);
    rules_free(recount->rules);
    survey_clear(&recount->survey);
    statements_clear(&recount->statements);
    g_free(recount);
}

static bool is_anothers(const Recount *recount, const Record *record, const char *tenant,
                        Range *piece)
{
    return *record->owner &&
           !text_equal(statements_owners_tenant(&recount->statements, record, piece), tenant);
}

static void claim_lease(Recount *recount, const Record *lease, ClaimVisitor visit, void *context)
{
    const Record *standing = g_hash_table_lookup(recount->statements.leases, lease->session);
    const char *model = g_hash_table_lookup(recount->models, standing);
    Range span = record_covers(lease);
    FOR_EACH_PIECE (piece, span) {
        Claim claim = {lease, .session = lease->session, .model = model ? model : lease->sku,
                       .counts = standing && standing->revision == lease->revision &&
                                 !range_is_empty(lease->span)};
        claim.tenant = statements_payer(&recount->statements, lease, &piece);
        claim.is_anothers = is_anothers(recount, lease, claim.tenant, &piece) ||
                            (standing && !text_equal(standing->owner, lease->owner));
        claim.span = piece;
        visit(&claim, context);
    }
}

/* The hold's samples follow it, up to `end` at most. */
static void claim_hold(Recount *recount, Stretch stretch, const Record *end, ClaimVisitor visit,
                       void *context)
{
    const Record *hold = stretch.hold;
    FOR_EACH_PIECE (piece, hold->span) {
        Ruling ruling = rules_judge(recount->rules, &stretch, &piece);
        Claim claim = {hold,
                       .tenant = ruling.tenant,
                       .session = ruling.lease ? ruling.lease->session : hold->session,
                       .model = hold->sku,
                       .counts = ruling.is_billed,
                       .held_millicards = hold->millicards};
        claim.is_anothers = is_anothers(recount, hold, ruling.tenant, &piece);
        claim.span = piece;
        visit(&claim, context);
        claim.counts = ruling.is_believed;
        while (++claim.record < end && claim.record->type == RECORD_SAMPLE) {
            claim.span = range_overlap(piece, claim.record->span);
            if (!range_is_empty(claim.span))
                visit(&claim, context);
        }
    }
}

static void claim_event(Recount *recount, const Record *event, ClaimVisitor visit, void *context)
{
    Record without_key = *event;
    without_key.api_key = "";
    Claim claim = {
        event,          record_covers(event), statements_event_payer(&recount->statements, event),
        event->session, event->sku,           true};
    claim.is_anothers =
        *event->api_key &&
        !text_equal(statements_event_payer(&recount->statements, &without_key), claim.tenant);
    visit(&claim, context);
}

/* It passes over the leases that lie outside the range. */
static void claim_batch(Recount *recount, const Batch *batch, Range range, ClaimVisitor visit,
                        void *context)
{
    for (guint i = 0; i < batch->records->len; i++) {
        const Record *record = &g_array_index(batch->records, Record, i);
        if (record->type == RECORD_LEASE && range_touches(record_covers(record), range))
            claim_lease(recount, record, visit, context);
        else if (record->type == RECORD_HOLD)
            claim_hold(recount, stretch_of(&batch->header, record),
                       &g_array_index(batch->records, Record, batch->records->len), visit, context);
        else if (record_is_event(record))
            claim_event(recount, record, visit, context);
    }
}

void recount_batch(Recount *recount, const Batch *batch, ClaimVisitor visit, void *context)
{
    claim_batch(recount, batch, ALL_TIME, visit, context);
}

typedef struct {
    Recount *recount;
    Range range;
    UseVisitor visit;
    void *context;
} Pass;

static void pass_claim(const Claim *claim, void *data)
{
    const Pass *pass = data;
    claim_visit_uses(claim, pass->range, pass->visit, pass->context);
}

static void pass_batch(const Batch *batch, void *pass)
{
    claim_batch(((Pass *)pass)->recount, batch, ((Pass *)pass)->range, pass_claim, pass);
}

void recount_range(Recount *recount, Range range, UseVisitor visit, void *context)
{
    for (BatchKind kind = BATCH_READINGS; kind <= BATCH_REQUESTS; kind++)
        recount->source.read(recount->source.source, kind, range, pass_batch,
                             &(Pass){recount, range, visit, context});
}
