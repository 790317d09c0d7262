#include "metering/ingest/late_data_flow.h"

#include "metering/evidence/evidence_sql.h"
#include "metering/evidence/segment_skipping_sql.h"
#include "metering/evidence/stored_evidence_flow.h"
#include "metering/live/backfills_flow.h"
#include "metering/live/matching_flow.h"
#include "model/document.h"
#include "platform/db/transaction.h"
#include "platform/notify/raise_finding_flow.h"

enum {
    RECORDS_PER_TRANSACTION = 8192,
    BATCHES_PER_TRANSACTION = 512,
};

typedef struct {
    Context *context;
    Range range;
    GArray *ids;
    guint first, end_max; /* the part of them that a transaction may take */
    /* Of one transaction. */
    guint end, records;
    int64_t applied, stuck;
    Matching *matching;
    const char *flaw;
} Pass;

static bool list_waiting(void *data, GError **error G_GNUC_UNUSED)
{
    Pass *pass = data;
    pass->ids = store_list_waiting(pass->context->store, pass->range);
    return true;
}

static void leave_waiting(Pass *pass, BatchId id, const char *why)
{
    g_autofree char *name = evidence_batch_name(pass->context->store, id);
    raise_review(pass->context, "review.stuck", "batch", name, "why", why);
    pass->stuck++;
}

static bool apply_batch(const Evidence *evidence, void *data)
{
    Pass *pass = data;
    Store *store = pass->context->store;
    const char *flaw = pass->flaw ? pass->flaw : evidence_flaw(store, evidence);
    g_auto(Batch) batch = {0};
    if (flaw) {
        leave_waiting(pass, evidence->id, flaw);
    } else if (evidence_decode_standing(store, evidence, &batch) &&
               store_admit_batch(store, evidence->id)) {
        matching_apply_late_batch(&batch, pass->matching);
        backfills_add_late(store, &batch.header);
        pass->records += batch.records->len;
        pass->applied++;
    }
    return false;
}

static bool apply_some(void *data, GError **error)
{
    Pass *pass = data;
    g_clear_pointer(&pass->matching, matching_free);
    pass->matching = matching_new(pass->context, CAUSE_LATE_DATA);
    counting_mark_as_backfill(matching_counting(pass->matching));
    pass->applied = pass->stuck = pass->records = 0;
    for (pass->end = pass->first;
         pass->end < pass->end_max && pass->records < RECORDS_PER_TRANSACTION; pass->end++)
        store_scan_batch(pass->context->store, g_array_index(pass->ids, BatchId, pass->end),
                         apply_batch, pass);
    return matching_commit(pass->matching, error);
}

static void pass_clear(Pass *pass)
{
    g_clear_pointer(&pass->ids, g_array_unref);
    g_clear_pointer(&pass->matching, matching_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, pass_clear)

static void add_results(LateData *late, const Pass *pass)
{
    const GPtrArray *days = tally_rows(counting_days(matching_counting(pass->matching)), NULL);
    for (guint i = 0; i < days->len; i++)
        tally_add(late->days, days->pdata[i]);
    late->applied += pass->applied;
    late->stuck += pass->stuck;
}

/* Why a batch is to blame for this failure, or NULL. */
static const char *flaw_of(const GError *failure, const SegmentSkipping *skipping)
{
    if (g_error_matches(failure, ERROR_DOMAIN, ERROR_LIMIT))
        return "it would make a total too large to store";
    return skipping->skipped->len > 0 ? "it needs an archived segment that cannot be read" : NULL;
}

bool late_data_apply(Context *context, Range range, LateData *late, GError **error)
{
    g_auto(Pass) pass = {context, range};
    if (!store_read(context->store, list_waiting, &pass, error))
        return false;
    /* After a sum overflows or a segment cannot be read, the batches before this index are applied
     * one by one, to find the one that causes it. */
    guint alone_until = 0;
    while (pass.first < pass.ids->len) {
        bool is_alone = pass.first < alone_until;
        pass.end_max = MIN(pass.first + (is_alone ? 1 : BATCHES_PER_TRANSACTION), pass.ids->len);
        g_autoptr(GError) failure = NULL;
        g_autoptr(SegmentSkipping) skipping = segment_skipping_begin(context->store, SKIP_NONE);
        if (store_write(context->store, apply_some, &pass, &failure)) {
            add_results(late, &pass);
            pass.first = pass.end;
            pass.flaw = NULL;
            store_let_others_write();
        } else if (flaw_of(failure, skipping) && !pass.flaw) {
            alone_until = MAX(alone_until, pass.end);
            pass.flaw = is_alone ? flaw_of(failure, skipping) : NULL;
        } else {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
    }
    return true;
}
