#include "server/admin/rebuild_flow.h"

#include "invoicing/proofs/verify_flow.h"
#include "invoicing/reconcile/compare_flow.h"
#include "metering/evidence/evidence_index_sql.h"
#include "metering/evidence/evidence_sql.h"
#include "metering/evidence/retractions_sql.h"
#include "metering/evidence/segment_index_sql.h"
#include "metering/evidence/stored_evidence_flow.h"
#include "metering/live/arrivals_sql.h"
#include "metering/live/events_sql.h"
#include "metering/live/leases_sql.h"
#include "metering/live/matching_flow.h"
#include "metering/live/owners_sql.h"
#include "metering/live/usage_sql.h"
#include "metering/nodes/nodes_flow.h"
#include "model/check.h"
#include "model/name.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/kernel/expired_time_sql.h"
#include "platform/tenants/tenant_labels_sql.h"

/* Bounds what is held in memory at once. */
enum {
    RECORDS_PER_STEP = 65536
};

typedef struct {
    Context *context;
    Rebuild *rebuild;
    Matching *matching;
    guint records;
    GError **error;
    bool failed;
} Replay;

static void end_step(Replay *replay)
{
    replay->failed = replay->failed || !matching_commit(replay->matching, replay->error);
    matching_free(replay->matching);
    store_forget_text(replay->context->store);
    replay->matching = matching_new(replay->context, NULL);
    replay->records = 0;
}

static void replay_record(Replay *replay, const Record *record, int64_t run)
{
    Store *store = replay->context->store;
    LeaseRecord known;
    if (record->type == RECORD_RETRACTION) {
        store_add_retraction(store, &record->retraction, run);
    } else if (record->type == RECORD_MAPPING) {
        store_put_mapping(store, &record->mapping);
    } else if (record->type == RECORD_ASSIGNMENT) {
        store_put_assignment(store, &record->assignment);
    } else if (record->type == RECORD_REQUEST || record->type == RECORD_QUANTITY) {
        if (record->span.from_ms >= store_duplicate_keys_from_ms(store) &&
            event_revision(record) == 0)
            store_restore_duplicate_key(store, record);
    } else if (record->type == RECORD_TOTAL && meter_of_key(record->total.meter)) {
        store_add_window_usage(store,
                               &(Usage){tenant_of_owner(record->owner),
                                        meter_of_key(record->total.meter),
                                        record->sku,
                                        "",
                                        {record->span.from_ms, record->span.from_ms + DAY_MS},
                                        .quantity = record->total.steps,
                                        .weight = record->total.weight});
    } else if (record->type == RECORD_LEASE) {
        bool is_known = store_get_lease(store, record->session, &known);
        if (!is_known || known.revision < record->lease.revision)
            matching_put_lease(replay->matching, is_known ? &known : NULL, &record->lease);
    }
}

/* An undo signs a further revision. The retracted ones stay, for the documents of their epochs. */
static void replay_tenant_labels(Store *store, const Batch *batch, int64_t epoch)
{
    for (guint i = 0; i < batch->records->len; i++) {
        const LabelsRecord *record = &g_array_index(batch->records, Record, i).labels;
        store_add_tenant_labels(
            store, &(TenantLabels){record->owner, record->labels, record->revision, epoch});
    }
}

static bool replay_batch(const Evidence *evidence, void *data)
{
    Replay *replay = data;
    Store *store = replay->context->store;
    g_auto(Batch) batch = {0};
    if (replay->rebuild->force && evidence_flaw(store, evidence)) {
        replay->rebuild->left_out++;
        return true;
    }
    if (!evidence_decode(store, evidence, &batch))
        return false;
    if (!evidence->is_archived)
        store_index_batch(store, &batch);
    if (batch.header.kind == BATCH_READINGS && !text_equal(batch.header.node, SERVER_NODE))
        node_store_readings(store, &batch, evidence->arrived_ms);
    if (batch.header.kind == BATCH_LABELS)
        replay_tenant_labels(store, &batch, evidence->epoch);
    /* An event that was retracted by itself keeps its duplicate key, so that a resend stays out. */
    bool stands = !store_is_run_retracted(store, &batch.header);
    for (guint i = 0; stands && i < batch.records->len; i++)
        replay_record(replay, &g_array_index(batch.records, Record, i), batch.header.run);
    store_leave_out_retracted(store, &batch);
    if (evidence->epoch <= EPOCH_LATEST)
        matching_add_batch(&batch, replay->matching);
    else if (evidence->epoch == EPOCH_WAITING)
        matching_add_late_batch(&batch, replay->matching);
    replay->rebuild->batches++;
    replay->records += batch.records->len + 1;
    if (replay->records >= RECORDS_PER_STEP)
        end_step(replay);
    return !replay->failed;
}

static bool is_sound(Context *context, const char *force_label, GError **error)
{
    g_autoptr(GArray) checks = checks_new();
    verify_store(context, checks);
    return checks_count_flaws(checks, "evidence") + checks_count_flaws(checks, "keys") == 0 ||
           fail(error, ERROR_CONFLICT,
                "the evidence does not verify, as `gpumeter verify` shows; restore a backup, or "
                "give %s to rebuild from only the batches that verify",
                force_label);
}

static bool replay_all(void *data, GError **error)
{
    /* What decides what counts and who pays comes first, so that no usage has to be attributed
     * twice. */
    static const BatchKind kinds[] = {BATCH_RETRACTIONS, BATCH_ZONES,  BATCH_MAPPINGS,
                                      BATCH_ASSIGNMENTS, BATCH_LEASES, BATCH_READINGS,
                                      BATCH_REQUESTS,    BATCH_TOTALS, BATCH_LABELS};
    Context *context = ((Replay *)data)->context;
    Rebuild *rebuild = ((Replay *)data)->rebuild;
    *rebuild = (Rebuild){rebuild->force, rebuild->force_label};
    store_lock(context->store, "repairs");
    if (!rebuild->force && !is_sound(context, rebuild->force_label.text, error))
        return false;
    store_clear_derived(context->store);
    store_clear_arrivals(context->store);
    rebuild->left_out = store_index_segments(context->store);
    Replay replay = {context, rebuild, matching_new(context, NULL), .error = error};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds) && !replay.failed; i++) {
        store_scan_time(context->store, kinds[i], ALL_TIME, EPOCH_WAITING, replay_batch, &replay);
        end_step(&replay);
    }
    matching_free(replay.matching);
    store_expire_fine_windows(context->store, 0);
    compare_renew_sums_version(context->store);
    audit(context, "usage.rebuilt", "count", decimal_format(rebuild->batches, 1, 0).text,
          "left_out", decimal_format(rebuild->left_out, 1, 0).text);
    return !replay.failed;
}

bool rebuild_usage(Context *context, Rebuild *rebuild, GError **error)
{
    return store_write(context->store, replay_all, &(Replay){context, rebuild}, error);
}
