#include "metering/evidence/verify_evidence_flow.h"

#include <inttypes.h>

#include "metering/evidence/checkpoints_flow.h"
#include "metering/evidence/evidence_index_sql.h"
#include "metering/evidence/evidence_sql.h"
#include "metering/evidence/segment_content_sql.h"
#include "metering/evidence/signature_checks_flow.h"
#include "metering/evidence/stored_evidence_flow.h"
#include "model/check.h"
#include "platform/kernel/credentials_sql.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/kernel/expired_time_sql.h"

#define PART "evidence"

/* Batches of one run whose numbers follow each other. */
typedef struct {
    BatchId first;
    int64_t last_sequence;
} SequenceRun;

typedef struct {
    Store *store;
    GArray *checks;
    int64_t count;
    GHashTable *checkpoints; /* of Checkpoint, by epoch, as the batches give them */
    GArray *sequences;
    const Segment *segment; /* that is being read, or NULL */
    const AuditedEvidence *audited;
    int64_t absent; /* batches missing from epochs that retention has reached */
    SignatureChecks *signatures;
} Walk;

static void flag_batch(BatchId id, const char *flaw, void *data)
{
    const Walk *walk = data;
    g_autofree char *name = evidence_batch_name(walk->store, id);
    checks_flaw(walk->checks, PART, name, "%s", flaw);
}

static bool check_batch(const Evidence *evidence, void *data)
{
    const Walk *walk = data;
    signature_checks_add(walk->signatures, evidence);
    store_forget_text(walk->store);
    return true;
}

static void check_none_lost(Walk *walk)
{
    g_autoptr(GArray) lost = store_list_lost_batches(walk->store);
    for (guint i = 0; i < lost->len; i++)
        flag_batch(g_array_index(lost, BatchId, i), "it was stored, and is missing", walk);
}

void verify_evidence_of(Store *store, const GArray *intervals, GArray *checks)
{
    Walk walk = {store, checks};
    walk.signatures = signature_checks_new(store, flag_batch, &walk);
    for (BatchKind kind = BATCH_READINGS; kind <= BATCH_LABELS; kind++) {
        bool is_declaration = batch_span_max_ms(kind) == NEVER_MS;
        for (guint i = 0; i < (is_declaration ? 1 : intervals->len); i++)
            store_scan_time(store, kind,
                            is_declaration ? ALL_TIME : g_array_index(intervals, Range, i),
                            EPOCH_LATEST, check_batch, &walk);
    }
    signature_checks_finish(walk.signatures);
    check_none_lost(&walk);
}

static bool same_run(BatchId left, BatchId right)
{
    return left.key_id == right.key_id && left.run == right.run;
}

static bool take_batch(const Evidence *evidence, void *data)
{
    Walk *walk = data;
    walk->count++;
    if (!g_hash_table_contains(walk->checkpoints, &evidence->epoch))
        g_hash_table_insert(walk->checkpoints, g_memdup2(&evidence->epoch, sizeof evidence->epoch),
                            g_new0(Checkpoint, 1));
    checkpoint_add(g_hash_table_lookup(walk->checkpoints, &evidence->epoch), evidence);

    SequenceRun *last = walk->sequences->len
                            ? &g_array_index(walk->sequences, SequenceRun, walk->sequences->len - 1)
                            : NULL;
    if (last && same_run(last->first, evidence->id) &&
        last->last_sequence == evidence->id.sequence - 1)
        last->last_sequence++;
    else
        g_array_append_vals(walk->sequences, &(SequenceRun){evidence->id, evidence->id.sequence},
                            1);
    const Segment *segment = walk->segment;
    if (segment &&
        (segment->kind != evidence->kind || segment->day_ms != segment_day_ms(evidence->covers) ||
         segment->covers.from_ms > evidence->covers.from_ms ||
         segment->covers.to_ms < evidence->covers.to_ms))
        flag_batch(evidence->id, "its segment is listed under another kind or time", walk);
    return check_batch(evidence, walk);
}

static void take_segments(Walk *walk)
{
    g_autoptr(GArray) segments = store_list_segments(walk->store);
    for (guint i = 0; i < segments->len; i++) {
        const Segment *segment = walk->segment = &g_array_index(segments, Segment, i);
        g_autofree char *item = g_strdup_printf("segment %" PRId64, segment->position);
        g_autoptr(GError) error = NULL;
        /* The visitor never stops, and `error` says whether the segment could be read. */
        if (segment->state != SEGMENT_EXPIRED)
            IGNORE_RESULT(store_scan_segment(walk->store, segment, (Wanted){ALL_TIME}, take_batch,
                                             walk, &error));
        if (error)
            checks_flaw(walk->checks, PART, item, "%s", error->message);
        else if (segment->state != SEGMENT_EXPIRED && segment->state != SEGMENT_KEPT)
            checks_flaw(walk->checks, PART, item,
                        "it was lost and can be read again; run `rebuild --force` to count it");
    }
    walk->segment = NULL;
}

static int compare_sequences(gconstpointer left_item, gconstpointer right_item)
{
    BatchId left = ((const SequenceRun *)left_item)->first,
            right = ((const SequenceRun *)right_item)->first;
    int order = compare_int64(left.key_id, right.key_id);
    order = order ? order : compare_int64(left.run, right.run);
    return order ? order : compare_int64(left.sequence, right.sequence);
}

/* An agent's batch can be lost on its way, which is a gap and no flaw. The server's cannot. */
static void check_sequences(Walk *walk)
{
    g_array_sort(walk->sequences, compare_sequences);
    const SequenceRun *all = (const SequenceRun *)walk->sequences->data;
    for (guint i = 0; i < walk->sequences->len; i++) {
        BatchId missing = all[i].first;
        bool follows = i > 0 && same_run(all[i - 1].first, missing);
        missing.sequence = follows ? all[i - 1].last_sequence + 1 : 1;
        if (missing.sequence > all[i].first.sequence)
            flag_batch(all[i].first, "it is stored twice", walk);
        if (!follows && walk->audited->totals_until_ms) /* The start of a run may have expired. */
            continue;
        SigningKey key = {.node = ""};
        if (missing.sequence >= all[i].first.sequence ||
            !store_get_signing_key(walk->store, missing.key_id, &key))
            continue;
        bool is_agents = !text_equal(key.node, SERVER_NODE);
        g_autofree char *name = evidence_batch_name(walk->store, missing);
        checks_add(walk->checks, "sequence", is_agents, name,
                   "the numbers from this one to %" PRId64 " are not stored%s",
                   all[i].first.sequence - 1, is_agents ? "; see `gaps list`" : "");
    }
}

static void check_checkpoint(gpointer epoch, gpointer value, gpointer data)
{
    Walk *walk = data;
    const StatedCheckpoint *stated = value;
    const Checkpoint *found = g_hash_table_lookup(walk->checkpoints, epoch);
    int64_t count = found ? found->count : 0;
    g_autofree char *name = g_strdup_printf("round %" PRId64, *(int64_t *)epoch);
    if (count < stated->count && *(int64_t *)epoch <= walk->audited->last_expired_epoch)
        walk->absent += stated->count - count;
    else if (!found || count != stated->count)
        checks_flaw(walk->checks, PART, name,
                    "its checkpoint in the audit log counts %" PRId64 " batches, and %" PRId64
                    " are stored",
                    stated->count, count);
    else if (!text_equal(checkpoint_digest(found).text, stated->digest.text))
        checks_flaw(walk->checks, PART, name,
                    "its batches, or the times of their arrival, do not match its checkpoint in "
                    "the audit log");
}

static void check_expiry(const Walk *walk)
{
    if (walk->absent != walk->audited->expired_batches)
        checks_flaw(walk->checks, PART, "retention",
                    "the audit log records %" PRId64 " expired batches, and %" PRId64 " are gone",
                    walk->audited->expired_batches, walk->absent);
    if (store_totals_until_ms(walk->store) != walk->audited->totals_until_ms)
        checks_flaw(
            walk->checks, PART, "retention",
            "the audit log and the store disagree on the time up to which evidence has expired");
}

void verify_evidence(Store *store, const AuditedEvidence *audited, GArray *checks)
{
    GHashTable *checkpoints = audited->checkpoints;
    g_autoptr(GHashTable) found =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    g_autoptr(GArray) sequences = g_array_new(false, false, sizeof(SequenceRun));
    Walk walk = {store, checks, 0, found, sequences, .audited = audited};
    walk.signatures = signature_checks_new(store, flag_batch, &walk);
    take_segments(&walk);
    store_scan_rows(store, take_batch, &walk);
    signature_checks_finish(walk.signatures);
    check_none_lost(&walk);
    check_sequences(&walk);
    g_hash_table_foreach(checkpoints, check_checkpoint, &walk);
    check_expiry(&walk);
    if (checks_count_flaws(checks, PART) == 0)
        checks_add(checks, PART, true, "",
                   "%" PRId64 " batches are as they were signed; %u epoch checkpoint%s", walk.count,
                   g_hash_table_size(checkpoints), plural(g_hash_table_size(checkpoints)));
}
