#include <inttypes.h>

#include "metering/ingest/events_call.h"
#include "metering/ingest/events_flow.h"
#include "metering/ingest/token_forms.h"
#include "metering/live/event_reading_flow.h"
#include "metering/live/events_sql.h"
#include "metering/live/label_finder_flow.h"
#include "platform/kernel/call.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/kernel/loading_call.h"
#include "platform/tenants/tenants_sql.h"

/* This serves the command line. The server commits events in groups; see
 * server/api/cloud_events.h. */
static bool import_events(Call *call, GError **error)
{
    g_auto(Events) events = {.keeps_valid = call_is_on(call, "keep-valid")};
    Delivery delivery = {&events, call->actor, call->file.name,
                         .amends = call_is_on(call, "amend")};
    if (!events_of_file(call->context, &call->file, &events, error) ||
        !events_store(call->context, (Delivery *[]){&delivery}, 1, error))
        return false;
    call_say(call, "%s: %" PRId64 " new, %" PRId64 " already known.", call->file.name,
             delivery.fresh, delivery.known);
    if (delivery.changed > 0)
        call_say(call, "Events whose labels were changed: %" PRId64 ".", delivery.changed);
    if (delivery.label_flaw)
        call_say(call, "Some labels were left out: %s.", delivery.label_flaw);
    call->needs_person = delivery.conflicts > 0;
    if (call->needs_person)
        call_say(call,
                 "Left out %" PRId64
                 " event%s whose id is already stored with other content. See `conflicts list`.",
                 delivery.conflicts, plural(delivery.conflicts));
    for (guint i = 0; i < events.invalid->len; i++)
        call_say(call, "Left out %s.", g_array_index(events.invalid, InvalidEvent, i).detail);
    call->needs_person |= events.invalid->len > 0;
    loading_say_miscounted(call, delivery.miscounted);
    loading_say_quarantined(call, delivery.quarantined);
    return true;
}

const Operation import_events_operation = {
    .command = "import events",
    .summary = "Import CloudEvents that count tokens or feed a meter",
    .method = "POST",
    .route = EVENTS_ROUTE,
    .roles = FOR_EVENT_SENDERS,
    .store_use = STORE_CHANGED,
    .parameters =
        (const Parameter[]){
            {"file", PARAMETER_FILE,
             "CloudEvents or LiteLLM's records, in JSON: one, a list, or one to a line",
             .required = true, .positional = true,
             .media_type = "application/cloudevents-batch+json"},
            {"keep-valid", PARAMETER_SWITCH,
             "store the valid events and name the invalid ones, instead of refusing all"},
            {"amend", PARAMETER_SWITCH,
             "let the file change the labels of events that are already known", .is_local = true},
            {0}},
    .urgency = URGENCY_INGEST,
    .handle = import_events,
};

static const Column event_columns[] = {
    {"time", COLUMN_TIME},
    {"tenant"},
    {"subject"},
    {"api_key"},
    {"source"},
    {"id"},
    {"sku"},
    {"form"},
    {"input_tokens", COLUMN_COUNT},
    {"output_tokens", COLUMN_COUNT},
    {"cache_read_tokens", COLUMN_COUNT},
    {"cache_write_tokens", COLUMN_COUNT},
    {"quantity", COLUMN_QUANTITY},
    {"unit", COLUMN_UNIT},
    {"reasoning_tokens", COLUMN_COUNT},
    {"audio_input_tokens", COLUMN_COUNT},
    {"audio_output_tokens", COLUMN_COUNT},
    {"cache_write_1h_tokens", COLUMN_COUNT},
    {"network"},
    {"problem"},
    {"stated_total", COLUMN_COUNT},
    {"labels"},
    {0},
};

typedef struct {
    Call *call;
    const char *tenant;
    const Zone *zone;
    const char *wanted_labels;
    LabelFinder *finder;
} Listing;

static void list_event(const Record *event, void *data)
{
    const Listing *listing = data;
    bool is_counter = event->type == RECORD_COUNTER;
    const Meter *meter =
        event->type == RECORD_QUANTITY ? meter_of_key(event->quantity.meter) : NULL;
    RequestRecord request = event->type == RECORD_REQUEST ? event->request : (RequestRecord){0};
    TokenDialect dialect = (TokenDialect)request.dialect;
    int64_t total = request.stated_total;
    Cell tokens[TOKEN_KINDS] = {0}, parts[TOKEN_PARTS] = {0};
    for (int kind = 0; (is_counter || dialect != DIALECT_NONE) && kind < TOKEN_KINDS; kind++)
        tokens[kind] = COUNT_CELL(event_tokens(event, kind));
    for (int part = 0; dialect != DIALECT_NONE && part < TOKEN_PARTS; part++)
        parts[part] = COUNT_CELL(request.parts[part]);
    const char *labels = label_finder_of_event(listing->finder, event);
    if (labels_match(labels, listing->wanted_labels) &&
        call_selects(listing->call, "api-key", event_api_key(event)) &&
        (total || !call_is_on(listing->call, "problems")))
        call_cells(
            listing->call, TIME_CELL(event->span.from_ms, listing->zone),
            TEXT_CELL(listing->tenant), TEXT_CELL(event->owner), TEXT_CELL(event_api_key(event)),
            TEXT_CELL(event_source(event)), TEXT_CELL(event->session), TEXT_CELL(event->sku),
            TEXT_CELL(meter        ? meter->name
                      : is_counter ? "counter"
                                   : token_form_name(dialect)),
            tokens[TOKENS_INPUT], tokens[TOKENS_OUTPUT], tokens[TOKENS_CACHE_READ],
            tokens[TOKENS_CACHE_WRITE],
            meter ? QUANTITY_CELL(event->quantity.steps, meter) : NO_CELL,
            meter ? UNIT_CELL(meter) : NO_CELL, parts[PART_REASONING], parts[PART_AUDIO_INPUT],
            parts[PART_AUDIO_OUTPUT], parts[PART_CACHE_WRITE_1H], TEXT_CELL(event_network(event)),
            TEXT_CELL(total > 0          ? "total_differs"
                      : total == UNKNOWN ? "invalid_count"
                                         : ""),
            total > 0 ? COUNT_CELL(total) : NO_CELL, TEXT_CELL(labels));
}

static bool list_events(Call *call, GError **error)
{
    g_autofree char *wanted = call_labels(call, error);
    if (!wanted)
        return false;
    g_autoptr(GArray) tenants = store_list_tenants(call->context->store, "");
    for (guint i = 0; i < tenants->len; i++) {
        const Tenant *tenant = &g_array_index(tenants, Tenant, i);
        Listing listing = {call, tenant->id, context_zone(call->context, tenant->timezone), wanted};
        Range range;
        if (!call_range(call, listing.zone, &range, error))
            return false;
        if (!call_selects(call, "tenant", tenant->id))
            continue;
        g_autoptr(LabelFinder) finder =
            label_finder_new(call->context->store, tenant->id, EPOCH_LATEST);
        listing.finder = finder;
        events_visit(call->context->store, tenant->id, range, list_event, &listing);
    }
    return true;
}

const Operation events_list_operation = {
    .command = "events list",
    .summary = "List the billable events, each with its API key and token counts",
    .method = "GET",
    .route = EVENTS_ROUTE,
    .roles = FOR_READERS_AND_THE_TENANT,
    .honours_project = true,
    .parameters =
        (const Parameter[]){
            RANGE_FILTER,
            TENANT_FILTER,
            LABEL_FILTER,
            {"api-key", PARAMETER_NAME, "only the events of the API key with this id",
             .placeholder = "ID"},
            {"problems", PARAMETER_SWITCH,
             "only the requests whose counts did not add up, or could not all be read"},
            {0}},
    .columns = event_columns,
    .handle = list_events,
};

static bool list_conflicts(Call *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) conflicts = store_list_conflicts(call->context->store);
    for (guint i = 0; i < conflicts->len; i++) {
        const Conflict *conflict = &g_array_index(conflicts, Conflict, i);
        call_cells(call, TEXT_CELL(conflict->source), TEXT_CELL(conflict->id),
                   TEXT_CELL(conflict->content), COUNT_CELL(conflict->count),
                   TIME_CELL(conflict->last_ms, call->context->settings.zone),
                   TEXT_CELL(conflict->sender));
    }
    return true;
}

const Operation conflicts_list_operation = {
    .command = "conflicts list",
    .summary = "List the events that were left out, because their id is stored with other content",
    .method = "GET",
    .route = "/api/v1/conflicts",
    .roles = FOR_READERS,
    .columns = (const Column[]){{"source", .key_rank = 1},
                                {"id", .key_rank = 2},
                                {"left_out", .key_rank = 3},
                                {"count", COLUMN_COUNT},
                                {"last", COLUMN_TIME},
                                {"sender"},
                                {0}},
    .handle = list_conflicts,
};
