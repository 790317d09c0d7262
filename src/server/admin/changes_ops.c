#include <inttypes.h>

#include "invoicing/reconcile/guard_call.h"
#include "metering/ingest/retraction_flow.h"
#include "metering/ingest/token_file.h"
#include "model/words.h"
#include "platform/kernel/call.h"
#include "platform/kernel/changes_sql.h"
#include "server/admin/undo_flow.h"

static const Column columns[] = {
    {"id", COLUMN_COUNT, .key_rank = 1},
    {"time", COLUMN_TIME},
    {"actor"},
    {"kind"},
    {"summary"},
    {"status"},
    {"undone", COLUMN_TIME, .programs_only = true},
    {"undo_reason", .programs_only = true},
    {0},
};

static bool add_row(Call *call, const Change *change)
{
    const Zone *zone = call->context->settings.zone;
    g_autofree char *summary = words_render(call_words(call), change->code, change->arguments);
    return call_cells(call, COUNT_CELL(change->id), TIME_CELL(change->time_ms, zone),
                      TEXT_CELL(change->actor), TEXT_CELL(change->kind), TEXT_CELL(summary),
                      TEXT_CELL(change->undone_ms    ? "undone"
                                : change->is_waiting ? "waiting"
                                                     : "in_force"),
                      change->undone_ms ? TIME_CELL(change->undone_ms, zone) : NO_CELL,
                      TEXT_CELL(change->undo_reason));
}

static bool list_change(const Change *change, void *call)
{
    return !call_selects(call, "kind", change->kind) || add_row(call, change);
}

static bool list_changes(Call *call, GError **error G_GNUC_UNUSED)
{
    store_visit_changes(call->context->store, call_first_number(call),
                        call_is_on(call, "newest-first"), list_change, call);
    return true;
}

static const char *const kinds[] = {
    CHANGE_PRICES,     CHANGE_CONTRACTS, CHANGE_ALIASES,       CHANGE_TENANTS,
    CHANGE_OWNERS,     CHANGE_JOBS,      CHANGE_TOKENS,        CHANGE_EVENTS,
    CHANGE_PROMETHEUS, CHANGE_AMENDMENT, CHANGE_ASSIGNMENT,    CHANGE_CLASS,
    CHANGE_RETRACTION, CHANGE_COSTS,     CHANGE_BILLING_START, NULL};

const Operation changes_list_operation = {
    .command = "changes list",
    .summary = "List each load, import, amendment, assignment and retraction, oldest first",
    .method = "GET",
    .route = "/api/v1/changes",
    .roles = FOR_READERS,
    .parameters =
        (const Parameter[]){{"kind", PARAMETER_CHOICE, "only changes of this kind", kinds},
                            NEWEST_FIRST,
                            IN_LANGUAGE,
                            {0}},
    .columns = columns,
    .handle = list_changes,
};

static void say_if_invoiced(Call *call, bool reaches_back)
{
    if (reaches_back)
        call_say(
            call,
            "This may change a month that is invoiced. Run `reconcile` to issue any correction.");
}

static bool undo_change(Call *call, GError **error)
{
    Undo undo = {call_argument(call, "id")->count};
    if (!change_undo(call->context, &undo, error))
        return false;
    g_autofree char *summary = words_render(english, undo.change.code, undo.change.arguments);
    call_say(call, "Change %" PRId64 " (%s, %s) %s undone.", undo.change.id, undo.change.kind,
             summary, undo.was_undone ? "was already" : "is");
    if (undo.removed_tenants > 0)
        call_say(call, "Removed %" PRId64 " tenant%s that nothing else refers to.",
                 undo.removed_tenants, plural(undo.removed_tenants));
    say_if_invoiced(call, undo.reaches_back);
    add_row(call, &undo.change);
    return true;
}

const Operation changes_undo_operation = {
    .command = "changes undo",
    .summary = "Take a change back, so that everyone is billed as if it had never been made",
    .method = "POST",
    .route = "/api/v1/changes/{id}/undo",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters =
        (const Parameter[]){{"id", PARAMETER_COUNT, "the change, as `changes list` shows it",
                             .placeholder = "ID", .required = true, .positional = true},
                            REQUIRED_REASON("why, for the audit log and the signed evidence"),
                            {0}},
    .columns = columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = undo_change,
};

static bool approve_change(Call *call, GError **error)
{
    Change change;
    if (!guard_approve_for_call(call, call_argument(call, "id")->count, &change, error))
        return false;
    add_row(call, &change);
    return true;
}

static const Parameter approve_parameters[] = {
    {"id", PARAMETER_COUNT, "the change, as `changes list` shows it", .placeholder = "ID",
     .required = true, .positional = true},
    {0},
};

const Operation changes_approve_operation = {
    .command = "changes approve",
    .summary = "Put in force prices, contracts or a billing start that wait for approval",
    .method = "POST",
    .route = "/api/v1/changes/{id}/approve",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = approve_parameters,
    .columns = columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = approve_change,
};

static bool retract_event(Call *call, GError **error)
{
    const char *source = call_text(call, "source");
    EventRetraction retraction = {source ? source : FILE_SOURCE, call_text(call, "id")};
    if (!event_retract(call->context, &retraction, error))
        return false;
    call_say(call,
             "The event \"%s\" (%s) %s retracted, by change %" PRId64
             ". It stays out if it is sent again, so send any corrected count under a new id.",
             retraction.id, retraction.description, retraction.was_retracted ? "was already" : "is",
             retraction.change_id);
    if (retraction.finding_id)
        call_warn(call,
                  "Finding %" PRId64
                  " is still open, so any freeze and the hold on the invoice go on. If this event "
                  "was its only cause, run `findings resolve %" PRId64
                  " --as dismissed --reason TEXT`.",
                  retraction.finding_id, retraction.finding_id);
    say_if_invoiced(call, retraction.reaches_back);
    return call_cells(call, COUNT_CELL(retraction.change_id), TEXT_CELL(retraction.source),
                      TEXT_CELL(retraction.id), TEXT_CELL(retraction.description));
}

static const Parameter retract_parameters[] = {
    {"id", PARAMETER_NAME, "the event's id, as `events list` shows it", .placeholder = "ID",
     .required = true},
    {"source", PARAMETER_NAME, "the event's source (default: the event is a row of a token file)",
     .placeholder = "SOURCE"},
    REQUIRED_REASON("why, for the audit log and the signed evidence"),
    {0},
};

const Operation events_retract_operation = {
    .command = "events retract",
    .summary = "Take one event out, so that it is not billed even if it is sent again",
    .method = "POST",
    .route = "/api/v1/retractions",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = retract_parameters,
    .columns = (const Column[]){{"change_id", COLUMN_COUNT}, {"source"}, {"id"}, {"content"}, {0}},
    .shown = SHOWN_AS_MESSAGE,
    .handle = retract_event,
};
