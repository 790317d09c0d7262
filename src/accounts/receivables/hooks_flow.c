#include "accounts/receivables/hooks_flow.h"

#include <inttypes.h>

#include "accounts/receivables/account_status_flow.h"
#include "accounts/receivables/label_suspensions_flow.h"
#include "model/notice.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "platform/notify/delivery.h"
#include "platform/notify/notices_flow.h"
#include "platform/notify/outbox_flow.h"
#include "platform/notify/outbox_sql.h"

typedef struct {
    Context *context;
    Hook *hook;
    const char *password;
    bool is_channel;
    bool was_known;
} HookChange;

char *hook_target(const Hook *hook)
{
    g_autoptr(GUri) uri = g_uri_parse(hook->url, G_URI_FLAGS_NONE, NULL);
    return uri ? g_uri_join(G_URI_FLAGS_NONE, g_uri_get_scheme(uri), NULL, g_uri_get_host(uri),
                            g_uri_get_port(uri), "", NULL, NULL)
               : g_strdup(hook->command);
}

static bool is_of_kind(const Hook *known, bool is_channel, GError **error)
{
    return hook_is_channel(known) == is_channel ||
           fail(error, ERROR_CONFLICT, "\"%s\" is the name of a %s; see `%s list`", known->name,
                is_channel ? "hook" : "channel", is_channel ? "hooks" : "notify");
}

static bool add(void *data, GError **error)
{
    HookChange *change = data;
    Context *context = change->context;
    store_lock(context->store, "outbox");
    Hook known = hook_blank("");
    bool is_known = store_get_hook(context->store, change->hook->name, &known);
    if (is_known && !is_of_kind(&known, hook_is_channel(change->hook), error))
        return false;
    change->was_known = is_known;
    change->hook->salt = is_known ? known.salt : random_id();
    Hook hook = *change->hook;
    g_autofree char *encrypted = delivery_encrypt_secret(&hook, &context->signer, change->password);
    hook.encrypted_secret = encrypted;
    store_put_hook(context->store, &hook);
    g_autofree char *before = hook_target(&known), *after = hook_target(&hook);
    audit(context, "hook.added", "hook", hook.name, "before", before, "after", after);
    if (hook.takes_keys && !known.takes_keys)
        label_suspensions_send(context, &hook);
    if (!hook_is_channel(&hook))
        account_status_send_suspensions(context, &hook);
    return true;
}

bool hook_add(Context *context, Hook *hook, const char *password, ShortText *secret,
              bool *was_known, GError **error)
{
    g_auto(GStrv) recipients = notices_split_recipients(hook->recipients);
    for (char **each = recipients; *each; each++)
        if (!delivery_check_recipient(hook, *each, error))
            return false;
    HookChange change = {context, hook, password};
    if (!delivery_check_hook(hook, error) || !store_write(context->store, add, &change, error))
        return false;
    *was_known = change.was_known;
    if (hook->kind == HOOK_WEBHOOK)
        *secret = delivery_secret(hook, &context->signer);
    return true;
}

static bool find(void *data, GError **error)
{
    const HookChange *change = data;
    return store_get_hook(change->context->store, change->hook->name, change->hook) ||
           fail(error, ERROR_NOT_FOUND,
                "there is no hook or channel \"%s\"; see `hooks list` and `notify list`",
                change->hook->name);
}

static void test_once(Context *context, const Hook *hook, const char *recipient, TestResult give,
                      void *data)
{
    const char *type = hook_is_channel(hook) ? NOTICE_TEST : EVENT_TEST;
    Notice notice = {.code = NOTICE_TEST, .arguments = "{\"message\": \"finding.test\"}"};
    g_autofree char *body = outbox_message_body(
        context, type,
        hook_is_channel(hook) ? notice_data(context, &notice, hook->language, recipient)
                              : json_object());
    ShortText id = outbox_new_message_id();
    g_autoptr(GError) failure = NULL;
    bool is_confirmed = delivery_attempt(
        hook, &(Message){0, id.text, hook->name, type, "", .body = body, context->now_ms},
        &context->signer, context->now_ms, &(Refusal){0}, &failure);
    give(recipient, is_confirmed ? NULL : failure, data);
}

bool hook_test(Context *context, const char *name, const char *recipients, TestResult give,
               void *data, GError **error)
{
    Hook hook = {name};
    if (!store_read(context->store, find, &(HookChange){context, &hook}, error))
        return false;
    g_auto(GStrv) all = notices_split_recipients(recipients ? recipients : hook.recipients);
    if (!*all && hook.tells_tenants)
        return fail(
            error, ERROR_USAGE,
            "the channel \"%s\" sends only to tenants; give a recipient for the test with `to`",
            name);
    if (!*all)
        test_once(context, &hook, "", give, data);
    for (char **each = all; *each; each++)
        test_once(context, &hook, *each, give, data);
    return true;
}

typedef struct {
    Context *context;
    const char *name;
    const int64_t *position;
    Requeued *requeued;
} Requeuing;

static bool requeue(void *data, GError **error)
{
    const Requeuing *work = data;
    Store *store = work->context->store;
    store_lock(store, "outbox");
    if (!find(&(HookChange){work->context, &(Hook){work->name}}, error))
        return false;
    Requeued counts = {0};
    g_autoptr(GArray) messages = store_list_given_up_messages(store, work->name);
    for (guint i = 0; i < messages->len; i++) {
        const Message *message = &g_array_index(messages, Message, i);
        if (work->position && message->position != *work->position)
            continue;
        if (message->is_ordered && store_has_later_ordered_message(store, message)) {
            counts.superseded++;
        } else {
            store_requeue_message(store, message->position, work->context->now_ms);
            counts.waiting++;
        }
    }
    if (work->position && counts.waiting + counts.superseded == 0)
        return fail(error, ERROR_NOT_FOUND,
                    "\"%s\" has no given-up message at position %" PRId64
                    "; see `outbox list --given-up`",
                    work->name, *work->position);
    if (counts.waiting > 0)
        audit(work->context, "hook.retried", "hook", work->name, "count",
              decimal_format(counts.waiting, 1, 0).text);
    *work->requeued = counts;
    return true;
}

bool hook_requeue(Context *context, const char *name, const int64_t *position, Requeued *requeued,
                  GError **error)
{
    return store_write(context->store, requeue, &(Requeuing){context, name, position, requeued},
                       error);
}

static bool drop(void *data, GError **error)
{
    Context *context = ((HookChange *)data)->context;
    Hook known = *((HookChange *)data)->hook;
    store_lock(context->store, "outbox");
    if (!find(&(HookChange){context, &known}, error) ||
        !is_of_kind(&known, ((HookChange *)data)->is_channel, error))
        return false;
    g_autofree char *before = hook_target(&known);
    audit(context, "hook.removed", "hook", known.name, "before", before, "count",
          decimal_format(store_drop_hook(context->store, known.name), 1, 0).text);
    return true;
}

bool hook_remove(Context *context, const char *name, bool is_channel, GError **error)
{
    return store_write(context->store, drop,
                       &(HookChange){context, &(Hook){name}, .is_channel = is_channel}, error);
}
