#include "metering/ingest/retraction_flow.h"

#include <inttypes.h>

#include "metering/evidence/attest_flow.h"
#include "metering/evidence/evidence_sql.h"
#include "metering/evidence/retractions_sql.h"
#include "metering/evidence/stored_evidence_flow.h"
#include "metering/ingest/event.h"
#include "metering/ingest/token_file.h"
#include "metering/live/events_sql.h"
#include "metering/live/facts_flow.h"
#include "metering/live/matching_flow.h"
#include "model/document.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/change_flow.h"
#include "platform/kernel/changes_sql.h"
#include "platform/kernel/closed_months_sql.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/kernel/expired_time_sql.h"
#include "platform/notify/findings_sql.h"

static void remember_retractions(const Batch *batch, void *store)
{
    for (guint i = 0; i < batch->records->len; i++)
        store_add_retraction(store, &g_array_index(batch->records, Record, i).retraction,
                             batch->header.run);
}

Record retraction_record(const Context *context, int64_t run, const char *source, const char *id)
{
    Record record = record_at(RECORD_RETRACTION, "", context->now_ms);
    record.session = id;
    record.retraction.source = source;
    record.retraction.run = run;
    record.retraction.reason = context->reason;
    return record;
}

void retractions_sign(Context *context, GPtrArray *records)
{
    attest(context, (Attestation){BATCH_RETRACTIONS, false, remember_retractions, context->store},
           records);
}

void retraction_sign(Context *context, int64_t run, const char *source, const char *id)
{
    Record record = retraction_record(context, run, source, id);
    g_autoptr(GPtrArray) records = g_ptr_array_new();
    g_ptr_array_add(records, &record);
    retractions_sign(context, records);
}

bool retraction_check_not_final(Context *context, Range span, Month after, GError **error)
{
    const Zone *zone = context->settings.zone;
    Month last = store_last_final_month(context->store);
    if (last <= after ||
        !range_touches(span, (Range){after ? store_month_end_ms(context->store, after, zone) : 0,
                                     store_month_end_ms(context->store, last, zone)}))
        return true;
    return fail(error, ERROR_CONFLICT,
                "it reaches into %s or before, which is final: that evidence has expired, and the "
                "month is never rated again. Correct a later month with `adjustments add`",
                month_format(last).text);
}

/* A search for stored events: all of a run, or one by its id. */
typedef struct Search Search;
struct Search {
    Store *store;
    const int64_t *run;      /* or NULL for any that stands */
    const char *source, *id; /* or NULL for any */
    void (*take)(Search *search, const Evidence *evidence, const Record *event);
    Matching *matching;

    /* Of the event that was chosen. */
    const char *description, *tenant;
    int64_t found_run, by_run;
    bool was_retracted;
    int rank;
    Range span;
};

static bool search_batch(const Evidence *evidence, void *data)
{
    Search *search = data;
    if (search->run && evidence->id.run != *search->run)
        return true;
    g_auto(Batch) batch = {0};
    if (!evidence_decode(search->store, evidence, &batch))
        return false;
    if (store_is_run_retracted(search->store, &batch.header))
        return true;
    for (guint i = 0; i < batch.records->len; i++) {
        const Record *event = &g_array_index(batch.records, Record, i);
        if (!search->id || (text_equal(event->session, search->id) &&
                            text_equal(event_source(event), search->source)))
            search->take(search, evidence, event);
    }
    return true;
}

static void search_time(Search *search, Range range)
{
    store_scan_time(search->store, BATCH_REQUESTS, range, EPOCH_WAITING, search_batch, search);
}

/* Late and quarantined events are not in the live usage yet. */
static bool is_counted(const Evidence *evidence)
{
    return evidence->epoch <= EPOCH_LATEST;
}

static void take_out(Search *search, const Evidence *evidence, const Record *event)
{
    matching_subtract_event(search->matching, evidence, event);
}

static void put_back(Search *search, const Evidence *evidence, const Record *event)
{
    matching_add_event(search->matching, evidence, event);
}

static void take_out_with_key(Search *search, const Evidence *evidence, const Record *event)
{
    if (event_revision(event) > 0)
        return;
    take_out(search, evidence, event);
    store_drop_duplicate_key(search->store, event);
}

/* An event that was sent again after its duplicate key had expired is stored twice. The copy that
 * is billed is chosen before one in quarantine, and that before one that is retracted already. */
static void choose_copy(Search *search, const Evidence *evidence, const Record *event)
{
    int64_t by_run = 0;
    bool was_retracted = store_find_retraction(search->store, evidence->id.run, event, &by_run);
    int rank = was_retracted ? 0 : 1 + is_counted(evidence);
    if (search->description &&
        (rank <= search->rank || event->span.from_ms != search->span.from_ms))
        return;
    g_autofree char *description = event_describe(event, true);
    search->description = store_keep_text(search->store, description);
    g_autoptr(Facts) facts = facts_new(search->store);
    search->tenant = store_keep_text(search->store, facts_event_payer(facts, event).tenant);
    search->found_run = evidence->id.run;
    search->by_run = by_run;
    search->was_retracted = was_retracted;
    search->rank = rank;
    search->span = record_covers(event);
}

static bool fail_as_unknown(const EventRetraction *retraction, GError **error)
{
    if (text_equal(retraction->source, FILE_SOURCE))
        return fail(error, ERROR_NOT_FOUND,
                    "no imported token file has the id \"%s\"; for a CloudEvent, also give its "
                    "source. `events list` shows both",
                    retraction->id);
    return fail(error, ERROR_NOT_FOUND,
                "the source \"%s\" has no event \"%s\"; `events list` shows sources and ids",
                retraction->source, retraction->id);
}

static int64_t high_finding_at(Store *store, const char *tenant, Range span)
{
    g_autoptr(GArray) findings = store_list_open_findings(store, tenant);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        if (finding->severity == SEVERITY_HIGH && range_touches(finding->span, span))
            return finding->id;
    }
    return 0;
}

typedef struct {
    Context *context;
    EventRetraction *retraction;
} Retracting;

static bool retract(void *data, GError **error)
{
    Context *context = ((Retracting *)data)->context;
    EventRetraction *retraction = ((Retracting *)data)->retraction;
    Store *store = context->store;
    g_autoptr(Matching) matching = matching_new(context, CAUSE_RETRACTION);
    Search search = {store, NULL, retraction->source, retraction->id, choose_copy, matching};
    int64_t time_ms;
    search_time(&search, store_get_event_time(store, retraction->source, retraction->id, &time_ms)
                             ? (Range){time_ms, time_ms + 1}
                             : (Range){0, store_duplicate_keys_from_ms(store)});
    if (!search.description)
        return fail_as_unknown(retraction, error);
    retraction->description = search.description;
    retraction->finding_id = high_finding_at(store, search.tenant, search.span);
    retraction->was_retracted = search.was_retracted;
    if (search.was_retracted) {
        Change earlier = {0};
        store_get_change_of_run(store, search.by_run, &earlier);
        retraction->change_id = earlier.id;
        return true;
    }
    if (!retraction_check_not_final(context, search.span, 0, error))
        return fail_within(error, "\"%s\" cannot be retracted, because ", retraction->id);
    retraction->change_id = context->change->id;
    retraction->reaches_back = search.span.from_ms < store_invoiced_until_ms(store, "");
    search.run = &search.found_run;
    search.take = take_out;
    search_time(&search, search.span);
    retraction_sign(context, search.found_run, retraction->source, retraction->id);
    change_reach(context, search.span);
    change_summarize(context, "event.retracted", "id", retraction->id, "source", retraction->source,
                     "content", search.description);
    audit(context, "event.retracted", "id", retraction->id, "source", retraction->source, "content",
          search.description);
    return matching_commit(matching, error);
}

bool event_retract(Context *context, EventRetraction *retraction, GError **error)
{
    return change_write(context, CHANGE_RETRACTION, retract, &(Retracting){context, retraction},
                        error);
}

/* Takes out the revisions that the change signed, and puts back the events that it retracted. */
static void take_back_retraction(Search *search, const Evidence *evidence, const Record *event)
{
    int64_t by_run;
    if (evidence->id.run == search->by_run && event_revision(event) > 0)
        take_out(search, evidence, event);
    else if (store_find_retraction(search->store, evidence->id.run, event, &by_run) &&
             by_run == search->by_run)
        put_back(search, evidence, event);
}

bool undo_retraction(Context *context, const Change *change, GError **error)
{
    g_autoptr(Matching) matching = matching_new(context, CAUSE_RETRACTION);
    if (!text_equal(change->kind, CHANGE_RETRACTION))
        counting_mark_as_live(matching_counting(matching));
    search_time(
        &(Search){context->store, .take = take_back_retraction, matching, .by_run = change->run},
        change->span);
    return matching_commit(matching, error);
}

bool undo_events(Context *context, const Change *change, GError **error)
{
    int64_t by_run;
    Change later;
    if (store_find_any_retraction(context->store, change->run, &by_run) &&
        store_get_change_of_run(context->store, by_run, &later))
        return fail(error, ERROR_CONFLICT,
                    "change %" PRId64 " %s one of its events; undo that change first", later.id,
                    text_equal(later.kind, CHANGE_RETRACTION) ? "retracted" : "amended");
    if (store_has_retractions_by(context->store, change->run) &&
        !undo_retraction(context, change, error))
        return false;
    g_autoptr(Matching) matching = matching_new(context, CAUSE_RETRACTION);
    counting_mark_as_unloading(matching_counting(matching));
    search_time(&(Search){context->store, &change->run, .take = take_out_with_key, matching},
                change->span);
    return matching_commit(matching, error);
}
