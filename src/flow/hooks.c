#include "flow/hooks.h"

#include "flow/journal.h"
#include "flow/outbox.h"
#include "flow/standing.h"
#include "notify/hook_call.h"
#include "store/outbox.h"

typedef struct {
    Context *context;
    Hook *hook;
} Work;

char *hook_target(const Hook *hook)
{
    g_autoptr(GUri) uri = g_uri_parse(hook->url, G_URI_FLAGS_NONE, NULL);
    return uri ? g_uri_join(G_URI_FLAGS_NONE, g_uri_get_scheme(uri), NULL, g_uri_get_host(uri),
                            g_uri_get_port(uri), "", NULL, NULL)
               : g_strdup(hook->command);
}

static bool add(void *data, GError **error G_GNUC_UNUSED)
{
    Context *context = ((Work *)data)->context;
    Hook *hook = ((Work *)data)->hook;
    store_lock(context->store, "outbox");
    Hook known = {.url = "", .command = "", .salt = random_id()};
    bool is_known = store_get_hook(context->store, hook->name, &known);
    hook->salt = known.salt;
    store_put_hook(context->store, hook);
    g_autofree char *before = hook_target(&known), *after = hook_target(hook);
    audit(context, "hook.added", "hook", hook->name, "before", before, "after", after);
    if (!is_known)
        standings_tell_suspensions(context, hook);
    return true;
}

bool hook_add(Context *context, Hook *hook, ShortText *secret, GError **error)
{
    if (!hook_check(hook, error) ||
        !store_write(context->store, add, &(Work){context, hook}, error))
        return false;
    if (*hook->url)
        *secret = hook_secret(hook, &context->signer);
    return true;
}

static bool find(void *data, GError **error)
{
    const Work *work = data;
    return store_get_hook(work->context->store, work->hook->name, work->hook) ||
           fail(error, ERROR_NOT_FOUND, "there is no hook \"%s\"", work->hook->name);
}

bool hook_test(Context *context, const char *name, GError **failure, GError **error)
{
    Hook hook = {name};
    if (!store_read(context->store, find, &(Work){context, &hook}, error))
        return false;
    g_autofree char *body = message_body(context, EVENT_TEST, json_object());
    ShortText id = message_new_id();
    hook_call(&hook, &(Message){0, id.text, name, EVENT_TEST, "", .body = body}, &context->signer,
              context->now_ms, failure);
    return true;
}

static bool drop(void *data, GError **error)
{
    Context *context = ((Work *)data)->context;
    Hook known = *((Work *)data)->hook;
    store_lock(context->store, "outbox");
    if (!find(&(Work){context, &known}, error))
        return false;
    g_autofree char *before = hook_target(&known);
    audit(context, "hook.removed", "hook", known.name, "before", before, "count",
          decimal_format(store_drop_hook(context->store, known.name), 1, 0).text);
    return true;
}

bool hook_remove(Context *context, const char *name, GError **error)
{
    return store_write(context->store, drop, &(Work){context, &(Hook){name}}, error);
}
