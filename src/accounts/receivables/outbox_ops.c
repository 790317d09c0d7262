#include <inttypes.h>

#include "accounts/receivables/account_status_flow.h"
#include "accounts/receivables/hooks_flow.h"
#include "platform/kernel/call.h"
#include "platform/notify/outbox_sql.h"
#include "platform/notify/sending_flow.h"

#define SEND_WAIT_MAX_MS (30 * SECOND_MS)

static const Column sent_columns[] = {{"delivered", COLUMN_COUNT}, {"failed", COLUMN_COUNT}, {0}};

static bool send_due(Call *call, GError **error)
{
    Sending sending = {true, INT64_MAX, .wait_max_ms = SEND_WAIT_MAX_MS};
    if (!account_status_update_all(call->context, error) ||
        !outbox_send(call->context, &sending, error))
        return false;
    call->needs_person = sending.failed > 0;
    call_say(call, "Messages delivered: %" PRId64 ". Failed: %" PRId64 ".", sending.delivered,
             sending.failed);
    if (sending.failed > sending.given_up)
        call_say(call,
                 "Of those that failed, to be tried again: %" PRId64
                 ". See why in `outbox list --waiting`.",
                 sending.failed - sending.given_up);
    if (sending.given_up > 0)
        call_say(call,
                 "Of those that failed, given up: %" PRId64
                 ". See why in `outbox list --given-up`.",
                 sending.given_up);
    if (sending.has_paused_messages)
        call_warn(call, "More messages wait for their receiver's rate limit. See when they are due "
                        "in `outbox list --waiting`.");
    return call_cells(call, COUNT_CELL(sending.delivered), COUNT_CELL(sending.failed));
}

const Operation outbox_send_operation = {
    .command = "outbox send",
    .summary = "Check all balances and budgets and send the waiting messages now, as a server does",
    .method = "POST",
    .route = "/api/v1/outbox/send",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_NONE,
    .columns = sent_columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = send_due,
};

static const Column message_columns[] = {
    {"position", COLUMN_COUNT, .key_rank = 1},
    {"id", .programs_only = true},
    {"time", COLUMN_TIME},
    {"hook"},
    {"type"},
    {"tenant"},
    {"recipient"},
    {"state"},
    {"attempts", COLUMN_COUNT},
    {"delivered", COLUMN_TIME, .programs_only = true},
    {"next_attempt", COLUMN_TIME},
    {"body", .programs_only = true},
    {"failure", .is_message = true},
    {0},
};

typedef struct {
    Call *call;
    GArray *hooks;
} Listing;

static int64_t next_attempt_ms(const Message *message, const GArray *hooks)
{
    for (guint i = 0; i < hooks->len; i++)
        if (text_equal(g_array_index(hooks, Hook, i).name, message->hook))
            return MAX(message->next_ms, g_array_index(hooks, Hook, i).paused_until_ms);
    return message->next_ms;
}

static bool list_message(const Message *message, void *data)
{
    const Listing *listing = data;
    Call *call = listing->call;
    const Zone *zone = call->context->settings.zone;
    bool waits = message->delivered_ms == 0, is_delivered = message->delivered_ms > 0;
    bool wants_waiting = call_is_on(call, "waiting"), wants_given_up = call_is_on(call, "given-up");
    bool is_wanted = (!wants_waiting && !wants_given_up) ||
                     (waits ? wants_waiting : !is_delivered && wants_given_up);
    return !is_wanted || !call_selects(call, "tenant", message->tenant) ||
           call_cells(call, COUNT_CELL(message->position), TEXT_CELL(message->id),
                      TIME_CELL(message->made_ms, zone), TEXT_CELL(message->hook),
                      TEXT_CELL(message->type), TEXT_CELL(message->tenant),
                      TEXT_CELL(message->recipient),
                      TEXT_CELL(waits          ? "waiting"
                                : is_delivered ? "delivered"
                                               : "given_up"),
                      COUNT_CELL(message->attempts),
                      is_delivered ? TIME_CELL(message->delivered_ms, zone) : NO_CELL,
                      waits ? TIME_CELL(next_attempt_ms(message, listing->hooks), zone) : NO_CELL,
                      TEXT_CELL(message->body), TEXT_CELL(message->failure));
}

static bool list_messages(Call *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) hooks = store_list_hooks(call->context->store);
    store_visit_messages(call->context->store, call_first_number(call), list_message,
                         &(Listing){call, hooks});
    return true;
}

const Operation outbox_list_operation = {
    .command = "outbox list",
    .summary = "List the messages for hooks and channels, with the state of their delivery",
    .method = "GET",
    .route = "/api/v1/outbox",
    .roles = FOR_READERS,
    .parameters =
        (const Parameter[]){
            TENANT_FILTER,
            {"waiting", PARAMETER_SWITCH, "only the messages that are still waiting for delivery"},
            {"given-up", PARAMETER_SWITCH, "only the messages that were given up"},
            {0}},
    .columns = message_columns,
    .handle = list_messages,
};

static bool retry_messages(Call *call, GError **error)
{
    const Argument *position = call_argument(call, "position");
    Requeued requeued = {0};
    if (!hook_requeue(call->context, call_text(call, "hook"), position ? &position->count : NULL,
                      &requeued, error))
        return false;
    call_say(call, "Messages that wait to be sent again: %" PRId64 ".", requeued.waiting);
    if (requeued.superseded > 0)
        call_say(call,
                 "Left out, because the tenant's status has changed again since: %" PRId64 ".",
                 requeued.superseded);
    return call_cells(call, COUNT_CELL(requeued.waiting), COUNT_CELL(requeued.superseded));
}

const Operation outbox_retry_operation = {
    .command = "outbox retry",
    .summary = "Queue the messages of a hook or a channel that were given up, to be sent again",
    .method = "POST",
    .route = "/api/v1/outbox/retry",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_ON_REQUEST,
    .parameters =
        (const Parameter[]){{"hook", PARAMETER_NAME, "the name of the hook or the channel",
                             .required = true, .positional = true},
                            {"position", PARAMETER_COUNT, "only this message, from `outbox list`"},
                            {0}},
    .columns = (const Column[]){{"waiting", COLUMN_COUNT}, {"superseded", COLUMN_COUNT}, {0}},
    .shown = SHOWN_AS_MESSAGE,
    .handle = retry_messages,
};
