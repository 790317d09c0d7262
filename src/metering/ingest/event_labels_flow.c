#include "metering/ingest/event_labels_flow.h"

#include "base/interval_set.h"
#include "metering/evidence/attest_flow.h"
#include "metering/evidence/evidence_sql.h"
#include "metering/evidence/stored_evidence_flow.h"
#include "metering/ingest/retraction_flow.h"
#include "metering/live/events_sql.h"
#include "metering/live/matching_flow.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/closed_months_sql.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/kernel/expired_time_sql.h"

#define REASON "its labels were amended"

typedef struct {
    const Record *repeat;
    int64_t time_ms; /* as stored, since a repeat may give none */
    bool is_retracted;
} Wanted;

typedef struct {
    Context *context;
    GHashTable *wanted; /* a set of Wanted */
    Range range;        /* that is being read */
    Matching *matching;
    GPtrArray *revisions, *retractions; /* of Record */
    GStringChunk *strings;
    int64_t invoiced_until_ms, reaching_back;
    GError *error;
} Amending;

static void amending_clear(Amending *amending)
{
    g_hash_table_unref(amending->wanted);
    matching_free(amending->matching);
    g_ptr_array_unref(amending->revisions);
    g_ptr_array_unref(amending->retractions);
    g_string_chunk_free(amending->strings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Amending, amending_clear)

static guint wanted_hash(gconstpointer wanted)
{
    return g_str_hash(((const Wanted *)wanted)->repeat->session);
}

static gboolean wanted_equal(gconstpointer left_item, gconstpointer right_item)
{
    const Wanted *left = left_item, *right = right_item;
    return left->time_ms == right->time_ms &&
           text_equal(left->repeat->session, right->repeat->session) &&
           text_equal(event_source(left->repeat), event_source(right->repeat));
}

static void keep(Amending *amending, GPtrArray *records, const Record *record)
{
    Record kept = record_with_text_in(record, amending->strings);
    g_ptr_array_add(records, g_memdup2(&kept, sizeof kept));
}

static void amend(Amending *amending, const Evidence *evidence, const Record *event, Wanted *wanted)
{
    g_autofree char *labels = labels_merge(record_labels(wanted->repeat), record_labels(event));
    if (text_equal(labels, record_labels(event)))
        return;
    if (!labels_check_size(labels, &amending->error)) {
        g_prefix_error(&amending->error, "with those that \"%s\" has, the file ", event->session);
        return;
    }
    matching_subtract_event(amending->matching, evidence, event);
    Record revision = *event;
    event_set_labels(&revision, labels, event_revision(event) + 1);
    keep(amending, amending->revisions, &revision);
    if (wanted->is_retracted) /* An event that feeds several meters has several records. */
        return;
    wanted->is_retracted = true;
    Record retraction =
        retraction_record(amending->context, evidence->id.run, event_source(event), event->session);
    retraction.retraction.reason = REASON;
    keep(amending, amending->retractions, &retraction);
    amending->reaching_back += event->span.from_ms < amending->invoiced_until_ms;
}

static bool amend_batch(const Evidence *evidence, void *data)
{
    Amending *amending = data;
    g_auto(Batch) batch = {0};
    if (evidence->epoch == EPOCH_QUARANTINED)
        return true;
    if (!evidence_decode_standing(amending->context->store, evidence, &batch))
        return false;
    for (guint i = 0; i < batch.records->len && !amending->error; i++) {
        const Record *event = &g_array_index(batch.records, Record, i);
        Wanted *wanted =
            g_hash_table_lookup(amending->wanted, &(Wanted){event, event->span.from_ms});
        if (wanted && range_contains(amending->range, event->span.from_ms))
            amend(amending, evidence, event, wanted);
    }
    return !amending->error;
}

/* Returns the days of the wanted events, as an interval set. */
static GArray *take_wanted(Amending *amending, const GPtrArray *repeats)
{
    Store *store = amending->context->store;
    Month last_final = store_last_final_month(store);
    int64_t from_ms =
        last_final ? store_month_end_ms(store, last_final, amending->context->settings.zone) : 0;
    GArray *days = interval_set_new();
    for (guint i = 0; i < repeats->len; i++) {
        Wanted wanted = {repeats->pdata[i]};
        if (!*record_labels(wanted.repeat) ||
            !store_get_event_time(store, event_source(wanted.repeat), wanted.repeat->session,
                                  &wanted.time_ms) ||
            wanted.time_ms < from_ms)
            continue;
        g_hash_table_add(amending->wanted, g_memdup2(&wanted, sizeof wanted));
        interval_set_add(days, range_days_around((Range){wanted.time_ms, wanted.time_ms + 1}));
    }
    interval_set_normalize(days);
    return days;
}

bool events_relabel(Context *context, const GPtrArray *repeats, RelabelledEvents *relabelled,
                    GError **error)
{
    *relabelled = (RelabelledEvents){0};
    if (repeats->len == 0)
        return true;
    g_auto(Amending) amending = {context,
                                 g_hash_table_new_full(wanted_hash, wanted_equal, g_free, NULL),
                                 .matching = matching_new(context, CAUSE_AMENDMENT),
                                 g_ptr_array_new_with_free_func(g_free),
                                 g_ptr_array_new_with_free_func(g_free),
                                 g_string_chunk_new(65536),
                                 store_invoiced_until_ms(context->store, "")};
    counting_mark_as_live(matching_counting(amending.matching));
    g_autoptr(GArray) days = take_wanted(&amending, repeats);
    for (guint i = 0; i < days->len && !amending.error; i++) {
        amending.range = g_array_index(days, Range, i);
        store_scan_time(context->store, BATCH_REQUESTS, amending.range, EPOCH_WAITING, amend_batch,
                        &amending);
    }
    if (amending.error) {
        g_propagate_error(error, amending.error);
        return false;
    }
    *relabelled = (RelabelledEvents){amending.retractions->len, amending.reaching_back};
    retractions_sign(context, amending.retractions);
    attest(context, (Attestation){BATCH_REQUESTS, false, matching_add_batch, amending.matching},
           amending.revisions);
    if (relabelled->count > 0)
        audit(context, "events.relabelled", "count", decimal_format(relabelled->count, 1, 0).text);
    return matching_commit(amending.matching, error);
}
