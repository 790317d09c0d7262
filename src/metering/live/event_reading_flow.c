#include "metering/live/event_reading_flow.h"

#include "metering/evidence/evidence_index_sql.h"
#include "metering/live/attribution.h"
#include "metering/live/event_part.h"
#include "metering/live/facts_flow.h"
#include "metering/live/owners_sql.h"
#include "model/name.h"

typedef struct {
    Facts *facts;
    const char *tenant, *subject;
    Range range;
    RecordVisitor visit;
    void *context;
} Search;

/* An event is indexed under several names, and counts under the one that decides its tenant. */
static void search_batch(const Batch *batch, void *data)
{
    const Search *search = data;
    for (guint i = 0; i < batch->records->len; i++) {
        const Record *event = &g_array_index(batch->records, Record, i);
        if (!record_is_event(event) || !range_contains(search->range, event->span.from_ms))
            continue;
        EventPayer payer = facts_event_payer(search->facts, event);
        if (!text_equal(payer.subject, search->subject) ||
            !payers_include((Payers){payer.tenant, payer.split}, search->tenant))
            continue;
        Record own = *event;
        if (event_keep_part(&own, split_part_of(payer.split, search->tenant)))
            search->visit(&own, search->context);
    }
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
