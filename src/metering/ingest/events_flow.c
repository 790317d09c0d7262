#include "metering/ingest/events_flow.h"

#include "metering/evidence/attest_flow.h"
#include "metering/ingest/event_labels_flow.h"
#include "metering/ingest/miscounts_flow.h"
#include "metering/ingest/refusals_sql.h"
#include "metering/ingest/sender_clocks_flow.h"
#include "metering/live/events_sql.h"
#include "metering/live/matching_flow.h"
#include "model/document.h"
#include "model/name.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/change_flow.h"
#include "platform/notify/raise_finding_flow.h"
#include "platform/tenants/tenants_sql.h"

/* Whether the store has the event as the first release read it. That release made no request of an
 * event that fed a meter and had no counts that it knew. */
static bool is_stored_as_released(Store *store, const Event *records, guint count)
{
    int64_t digest = 0;
    for (guint i = 0; i < count; i++) {
        Record record = records[i].record;
        if (record.type == RECORD_REQUEST)
            released_counts_apply(&records[i].released, &record.request);
        if (record.type != RECORD_REQUEST || record.request.dialect != DIALECT_NONE || count == 1)
            digest += event_content_digest(&record);
    }
    return store_has_duplicate_key(store, &records->record, digest, records->has_time);
}

Seen event_take_duplicate_key(Context *context, const Event *records, guint count)
{
    const Record *event = &records->record;
    int64_t digest = 0;
    for (guint i = 0; i < count; i++)
        digest += event_content_digest(&records[i].record);
    Seen seen = store_add_duplicate_key(context->store, event, digest, records->has_time);
    if (seen == SEEN_OTHER && is_stored_as_released(context->store, records, count))
        return SEEN_SAME;
    g_autofree char *content = seen == SEEN_OTHER ? event_describe(event, records->has_time) : NULL;
    if (content)
        store_add_conflict(context->store, &(Conflict){event_source(event), event->session, content,
                                                       context->actor, 1, context->now_ms});
    return seen;
}

typedef struct {
    Context *context;
    Delivery *const *deliveries;
    size_t count;
} Storing;

static bool needs_mapping(Context *context, const Record *event)
{
    Tenant tenant;
    return context->settings.require_mapping &&
           !store_get_tenant(context->store, event->owner, &tenant);
}

static void take_fresh(Context *context, Delivery *delivery, GPtrArray *timely, GPtrArray *late,
                       GPtrArray *repeats)
{
    *delivery = (Delivery){delivery->events, delivery->sender, delivery->file_name,
                           delivery->with_quotes, delivery->amends};
    const GArray *quoted = delivery->with_quotes ? delivery->with_quotes->events : NULL;
    if (quoted && is_stored_as_released(context->store, (const Event *)quoted->data, quoted->len)) {
        delivery->known++;
        return;
    }
    g_autoptr(GPtrArray) dated = g_ptr_array_new();
    Event *all = (Event *)delivery->events->events->data;
    for (guint first = 0, end = 0; first < delivery->events->events->len; first = end) {
        while (end < delivery->events->events->len && all[end].number == all[first].number)
            end++;
        Seen seen = event_take_duplicate_key(context, &all[first], end - first);
        delivery->fresh += seen == SEEN_NEVER;
        delivery->known += seen == SEEN_SAME;
        delivery->conflicts += seen == SEEN_OTHER;
        bool is_amended = seen == SEEN_SAME && delivery->amends;
        if (is_amended)
            g_ptr_array_add(repeats, &all[first].record);
        if ((seen == SEEN_NEVER || is_amended) && all[first].label_flaw && !delivery->label_flaw) {
            delivery->label_flaw = all[first].label_flaw;
            raise_review(context, "review.labels", "source", event_source(&all[first].record),
                         "why", delivery->label_flaw);
        }
        for (guint i = first; seen == SEEN_NEVER && i < end; i++) {
            Record *record = &all[i].record;
            if (record->type == RECORD_REQUEST)
                record->request.needs_mapping = needs_mapping(context, record);
            else
                record->quantity.needs_mapping = needs_mapping(context, record);
            bool waits = !delivery->file_name &&
                         is_late(&context->settings, record->span.to_ms, delivery->events->now_ms);
            g_ptr_array_add(waits ? late : timely, record);
            if (!delivery->file_name && all[i].has_time)
                g_ptr_array_add(dated, record);
        }
    }
    sender_clocks_observe(context->store, dated, delivery->events->now_ms);
}

static Refusal *refusal_for(GArray *refusals, const InvalidEvent *invalid)
{
    for (guint i = 0; i < refusals->len; i++) {
        Refusal *known = &g_array_index(refusals, Refusal, i);
        if (text_equal(known->problem, invalid->problem) &&
            text_equal(known->field, invalid->field))
            return known;
    }
    g_array_append_vals(refusals, &(Refusal){.problem = invalid->problem, .field = invalid->field},
                        1);
    return &g_array_index(refusals, Refusal, refusals->len - 1);
}

static void record_refusals(Store *store, const Delivery *delivery)
{
    const Events *events = delivery->events;
    g_autoptr(GArray) refusals = g_array_new(false, false, sizeof(Refusal));
    for (guint i = 0; i < events->invalid->len; i++) {
        const InvalidEvent *invalid = &g_array_index(events->invalid, InvalidEvent, i);
        Refusal *refusal = refusal_for(refusals, invalid);
        *refusal = (Refusal){.sender = delivery->sender,
                             .outcome = events_refusal_outcome(events),
                             .problem = invalid->problem,
                             .field = invalid->field,
                             .requests = 1,
                             .events = events->is_refused ? events->count : refusal->events + 1,
                             .first_ms = events->now_ms,
                             .last_ms = events->now_ms,
                             .position = invalid->number,
                             .source = invalid->source,
                             .id = invalid->id,
                             .subject = invalid->subject};
    }
    for (guint i = 0; i < refusals->len; i++)
        store_add_refusal(store, &g_array_index(refusals, Refusal, i));
}

static bool store_events(void *data, GError **error)
{
    const Storing *storing = data;
    Context *context = storing->context;
    g_autoptr(GPtrArray) timely = g_ptr_array_new(), late = g_ptr_array_new(),
                         repeats = g_ptr_array_new();
    for (size_t i = 0; i < storing->count; i++) {
        take_fresh(context, storing->deliveries[i], timely, late, repeats);
        if (!storing->deliveries[i]->file_name)
            record_refusals(context->store, storing->deliveries[i]);
    }
    Delivery *delivery = storing->deliveries[0];
    RelabelledEvents relabelled;
    if (!events_relabel(context, repeats, &relabelled, error))
        return false;
    delivery->known -= relabelled.count;
    delivery->changed = relabelled.count;
    g_autoptr(Matching) matching =
        matching_new(context, delivery->file_name ? CAUSE_IMPORT : CAUSE_LATE_DATA);
    delivery->miscounted = miscounts_report(context, timely) + miscounts_report(context, late);
    delivery->quarantined =
        attest(context, (Attestation){BATCH_REQUESTS, false, matching_add_batch, matching}, timely);
    delivery->quarantined += attest(
        context, (Attestation){BATCH_REQUESTS, true, matching_add_late_batch, matching}, late);
    if (delivery->file_name && delivery->fresh + delivery->changed > 0) {
        ShortText changed = decimal_format(delivery->changed, 1, 0);
        ShortText fresh = decimal_format(delivery->fresh, 1, 0);
        audit(context, "import.stored", "file", delivery->file_name, "new", fresh.text, "changed",
              changed.text);
        change_summarize(context, "change.file", "file", delivery->file_name, "new", fresh.text,
                         "changed", changed.text);
    }
    return matching_commit(matching, error);
}

bool events_store(Context *context, Delivery *const *deliveries, size_t count, GError **error)
{
    context->actor = deliveries[0]->sender;
    Storing storing = {context, deliveries, count};
    return deliveries[0]->file_name
               ? change_write(context, CHANGE_EVENTS, store_events, &storing, error)
               : store_write_alongside(context->store, store_events, &storing, error);
}
