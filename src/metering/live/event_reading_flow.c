#include "metering/live/event_reading_flow.h"

#include "metering/evidence/evidence_index_sql.h"
#include "metering/evidence/evidence_sql.h"
#include "metering/evidence/stored_evidence_flow.h"
#include "metering/live/arrivals_sql.h"
#include "metering/live/attribution.h"
#include "metering/live/event_part.h"
#include "metering/live/facts_flow.h"
#include "metering/live/owners_sql.h"
#include "model/name.h"
#include "platform/kernel/epochs_sql.h"

typedef struct {
    Facts *facts;
    const char *tenant, *subject; /* the subject is NULL where each event is seen only once */
    Range range;
    RecordVisitor visit;
    void *context;
} Search;

/* An event is indexed under several names, and counts under the one that decides its tenant. */
static void search_event(const Record *event, void *data)
{
    const Search *search = data;
    if (!record_is_event(event) || !range_contains(search->range, event->span.from_ms))
        return;
    EventPayer payer = facts_event_payer(search->facts, event);
    if ((search->subject && !text_equal(payer.subject, search->subject)) ||
        !payers_include((Payers){payer.tenant, payer.split}, search->tenant))
        return;
    Record own = *event;
    if (event_keep_part(&own, split_part_of(payer.split, search->tenant)))
        search->visit(&own, search->context);
}

static void search_batch(const Batch *batch, void *search)
{
    for (guint i = 0; i < batch->records->len; i++)
        search_event(&g_array_index(batch->records, Record, i), search);
}

void events_visit(Store *store, const char *tenant, Range range, RecordVisitor visit, void *context)
{
    if (range_is_empty(range))
        return;
    const char *own_name = owner_of_tenant(tenant);
    g_autoptr(GArray) subjects = store_list_owners_of(store, own_name);
    g_array_append_val(subjects, own_name);
    g_autoptr(Facts) facts = facts_new(store);
    for (guint i = 0; i < subjects->len; i++) {
        Search search = {facts, tenant, g_array_index(subjects, const char *, i),
                         range, visit,  context};
        store_visit_events(store, search.subject, range, search_batch, &search);
    }
}

bool events_are_waiting(Store *store, const Evidence *evidence)
{
    return evidence->epoch == EPOCH_WAITING && evidence->kind == BATCH_REQUESTS &&
           store_sums_late_batch(store, evidence->arrived_ms, evidence->covers);
}

typedef struct {
    Store *store;
    RecordVisitor visit;
    void *context;
} Waiting;

static bool visit_waiting_batch(const Evidence *evidence, void *data)
{
    const Waiting *waiting = data;
    if (!events_are_waiting(waiting->store, evidence))
        return true;
    g_auto(Batch) batch = {0};
    if (!evidence_decode_standing(waiting->store, evidence, &batch))
        return false;
    for (guint i = 0; i < batch.records->len; i++)
        waiting->visit(&g_array_index(batch.records, Record, i), waiting->context);
    return true;
}

void events_visit_waiting(Store *store, RecordVisitor visit, void *context)
{
    store_scan_epoch(store, EPOCH_WAITING, visit_waiting_batch, &(Waiting){store, visit, context});
}

void events_visit_arrived(Store *store, const char *tenant, Range range, RecordVisitor visit,
                          void *context)
{
    events_visit(store, tenant, range, visit, context);
    g_autoptr(Facts) facts = facts_new(store);
    events_visit_waiting(store, search_event,
                         &(Search){facts, tenant, NULL, range, visit, context});
}
