#include "senders.h"

#include "changes.h"
#include "check_usage.h"
#include "metering/ingest/events_flow.h"
#include "metering/ingest/retraction_flow.h"
#include "metering/live/events_sql.h"
#include "servers.h"

static int64_t conflict_count;

static Request roll_request(const GArray *known)
{
    Request request = {.id = (int)known->len};
    if (known->len > 0 && one_in(3)) {
        request = g_array_index(known, Request, roll((int)known->len));
        if (one_in(4)) /* which does not make it another event */
            request.labels = roll_labels();
        if (one_in(2))
            return request;
        if (one_in(2)) {
            request.time_ms += one_in(2);
            request.owner = roll(TENANTS);
            return request;
        }
    } else {
        int64_t age_ms = PICK(int64_t, 0, 20 * SECOND_MS, TOLERANCE_MS, TOLERANCE_MS + 1);
        request.time_ms = one_in(4) ? roll_past_ms() : server_now_ms() - age_ms;
        request.owner = roll(TENANTS);
        request.labels = roll_labels();
    }
    request.input_tokens = one_in(10) ? NOT_KNOWN : roll_between(1, 3000000);
    request.output_tokens = request.input_tokens == NOT_KNOWN ? NOT_KNOWN : roll_between(1, 90000);
    return request;
}

static void write_event(GString *body, const Request *request)
{
    g_string_append_printf(body,
                           "{\"specversion\":\"1.0\",\"type\":\"request\",\"source\":\"gateway\","
                           "\"id\":\"%d\",\"subject\":\"%s\",\"time\":\"%s\",\"data\":{",
                           request->id, owner_names[request->owner],
                           time_text(request->time_ms).text);
    if (request->input_tokens != NOT_KNOWN)
        g_string_append_printf(body,
                               "\"prompt_tokens\":%" PRId64 ",\"completion_tokens\":%" PRId64 ",",
                               request->input_tokens, request->output_tokens);
    g_string_append_printf(body, "\"labels\":{\"qos\":\"%s\",\"state\":\"%s\"},",
                           qos_text(request->labels), state_text(request->labels));
    g_string_append_printf(body, "\"model\":\"%s\"}}\n", sku_names[LLAMA]);
}

static bool has_retracted_event(int64_t change_id)
{
    FOR_EACH(Request, request, world.model.requests)
        if (request->import_id == change_id && request->retraction_id)
            return true;
    return false;
}

static void undo_import(int64_t change_id)
{
    FOR_EACH(Request, request, world.model.requests)
        request->is_removed |= request->import_id == change_id;
    count_occurrence(EVENT_UNDONE);
}

static void undo_retraction_of(int64_t change_id)
{
    FOR_EACH(Request, request, world.model.requests)
        request->retraction_id = request->retraction_id == change_id ? 0 : request->retraction_id;
}

static const ChangeKind imports = {CHANGE_EVENTS, has_retracted_event, undo_import},
                        retractions = {CHANGE_RETRACTION, NULL, undo_retraction_of};

/* Adds it to those that are known, if it is new. A request's id is its place among them. Until its
 * file is stored, its import's id is NOT_KNOWN. */
static void expect(Request request, GArray *known, Delivery *expected)
{
    bool has_place = request.id < (int)known->len;
    g_array_set_size(known, known->len + !has_place);
    Request *first = &g_array_index(known, Request, request.id);
    if (!has_place || first->is_removed) {
        *first = (Request){request.id,
                           request.owner,
                           request.time_ms,
                           request.input_tokens,
                           request.output_tokens,
                           request.labels,
                           .import_id = expected->file_name ? NOT_KNOWN : 0};
        first->waits = !expected->file_name && server_now_ms() - request.time_ms > TOLERANCE_MS;
        expected->fresh++;
        world.result->counts[EVENT_LATE] += first->waits;
    } else if (first->owner == request.owner && first->time_ms == request.time_ms &&
               first->input_tokens == request.input_tokens &&
               first->output_tokens == request.output_tokens) {
        expected->known++;
    } else {
        expected->conflicts++;
    }
}

void send_events(void)
{
    g_autoptr(GArray) known = g_array_copy(world.model.requests);
    Delivery expected = {.file_name = one_in(5) ? "events.json" : NULL};
    g_autoptr(GString) body = g_string_new(NULL);
    for (int count = 1 + roll(4); count > 0; count--) {
        Request request = roll_request(known);
        trace("event %d of %s is %s: %" PRId64 " and %" PRId64
              " tokens at %s, with qos=%s,state=%s",
              request.id, owner_names[request.owner], expected.file_name ? "imported" : "sent",
              request.input_tokens, request.output_tokens, time_text(request.time_ms).text,
              qos_text(request.labels), state_text(request.labels));
        write_event(body, &request);
        expect(request, known, &expected);
    }
    g_autoptr(GBytes) content = g_bytes_new(body->str, body->len);
    g_autoptr(GArray) feeds = NEW_ARRAY(MeterFeed);
    g_auto(Events) events = {feeds, server_now_ms()};
    must(event_file_read, &events, (&(InputFile){"events", content, .zone = zone_utc()}));

    Delivery delivery = {&events, "gateway", expected.file_name};
    Attempt attempt = {0};
    attempt_begin(&attempt, 1);
    if (!attempt_end(&attempt,
                     events_store(attempt.context, (Delivery *[]){&delivery}, 1, &attempt.error))) {
        check_usage_at_times(ACKNOWLEDGED_IS_STORED);
        return;
    }
    require(delivery.fresh == expected.fresh && delivery.known == expected.known &&
                delivery.conflicts == expected.conflicts,
            ONCE_ONLY,
            "events are taken as %" PRId64 " new and %" PRId64 " known, and not as %" PRId64
            " and %" PRId64,
            delivery.fresh, delivery.known, expected.fresh, expected.known);
    conflict_count += expected.conflicts;
    world.result->counts[EVENT_REPEATED] += expected.known;
    world.result->counts[EVENT_CONFLICTING] += expected.conflicts;
    int64_t import_id =
        expected.file_name && expected.fresh > 0 ? changes_add(&imports, IN_FORCE) : 0;
    FOR_EACH(Request, request, known)
        request->import_id = request->import_id == NOT_KNOWN ? import_id : request->import_id;
    g_array_append_vals(g_array_set_size(world.model.requests, 0), known->data, known->len);
    check_usage_at_times(expected.fresh > 0 ? ACKNOWLEDGED_IS_STORED : ONCE_ONLY);
}

void retract_event(void)
{
    GArray *known = world.model.requests;
    if (known->len == 0)
        return;
    Request *request = &g_array_index(known, Request, roll((int)known->len));
    g_autofree char *id = g_strdup_printf("%d", request->id);
    trace("event %s is retracted", id);
    Attempt attempt = {0};
    attempt_begin(&attempt, 1);
    EventRetraction retraction = {"gateway", id};
    bool is_done = event_retract(attempt.context, &retraction, &attempt.error);
    bool is_unknown = attempt_was_refused(&attempt, ERROR_NOT_FOUND);
    require(is_unknown == request->is_removed, INPUT_CAN_BE_UNDONE, "event %s is %s", id,
            is_unknown ? "not found" : "still there");
    if (attempt_end(&attempt, is_done || is_unknown) && !is_unknown) {
        world.result->counts[EVENT_RETRACTED] += !request->retraction_id;
        request->retraction_id =
            request->retraction_id ? request->retraction_id : changes_add(&retractions, IN_FORCE);
        require(retraction.change_id == request->retraction_id, ONCE_ONLY,
                "the retraction of event %s is change %" PRId64, id, retraction.change_id);
    }
    check_usage_at_times(INPUT_CAN_BE_UNDONE);
}

static bool check_conflicts(void *store, GError **error G_GNUC_UNUSED)
{
    int64_t count = 0;
    g_autoptr(GArray) conflicts = store_list_conflicts(store);
    FOR_EACH(Conflict, conflict, conflicts)
        count += conflict->count;
    require(count == conflict_count, ONCE_ONLY, "%" PRId64 " of %" PRId64 " conflicts are listed",
            count, conflict_count);
    return true;
}

void senders_check_conflicts(void)
{
    Store *store = server_numbered(0)->store;
    must(store_read, store, check_conflicts, store);
}
