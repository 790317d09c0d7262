#include "accounts/receivables/hooks_flow.h"
#include "platform/kernel/call.h"
#include "platform/notify/outbox_sql.h"

static bool add_hook(Call *call, GError **error)
{
    const char *command = call_text(call, "command");
    if (!command == !call_argument(call, "url"))
        return fail(
            error, ERROR_USAGE,
            "a hook is a webhook or a command: give either `%s` or `--command`, and not both",
            call_label(call, "url").text);
    g_autofree char *path = command ? g_canonicalize_filename(command, NULL) : NULL;
    Hook hook = hook_blank(call_text(call, "name"));
    hook.kind = path ? HOOK_COMMAND : HOOK_WEBHOOK;
    hook.url = call_text_or_empty(call, "url");
    hook.command = path ? path : "";
    hook.cluster = call_text_or_empty(call, "cluster");
    hook.takes_keys = call_is_on(call, "api-keys");
    ShortText secret = {""};
    bool was_known = false;
    if (!hook_add(call->context, &hook, "", &secret, &was_known, error))
        return false;
    if (was_known)
        call_say(call, "Replaced the hook %s. Its secret and its waiting messages are kept.",
                 hook.name);
    return call_cells(call, TEXT_CELL(hook.name), TEXT_CELL(secret.text));
}

static const Parameter add_parameters[] = {
    {"name", PARAMETER_NAME, "a name for the hook; an existing hook of that name is updated",
     .required = true, .positional = true},
    {"url", PARAMETER_LONG_NAME, "the URL that gets each message as a signed POST"},
    {"command", PARAMETER_LONG_NAME, "a program that the server runs for each message",
     .placeholder = "FILE", .is_local = true},
    {"cluster", PARAMETER_NAME,
     "the cluster whose owners, such as Slurm accounts, the messages list"},
    {"api-keys", PARAMETER_SWITCH,
     "the hook can stop one API key: send it the messages about keys, and do not have it suspend a "
     "tenant for a leaked key"},
    {0},
};

const Operation hooks_add_operation = {
    .command = "hooks add",
    .summary =
        "Add a webhook or a command that is called when a tenant is suspended, resumed or warned",
    .method = "POST",
    .route = "/api/v1/hooks",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_NONE,
    .parameters = add_parameters,
    .columns = (const Column[]){{"name"}, {"secret"}, {0}},
    .handle = add_hook,
};

static bool list_hooks(Call *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) hooks = store_list_hooks(call->context->store);
    for (guint i = 0; i < hooks->len; i++) {
        const Hook *hook = &g_array_index(hooks, Hook, i);
        g_autofree char *target = hook_target(hook);
        if (!hook_is_channel(hook))
            call_cells(call, TEXT_CELL(hook->name), TEXT_CELL(target), TEXT_CELL(hook->cluster),
                       TEXT_CELL(hook->takes_keys ? "yes" : "no"));
    }
    return true;
}

const Operation hooks_list_operation = {
    .command = "hooks list",
    .summary = "List the hooks that are called when a tenant is suspended, resumed or warned",
    .method = "GET",
    .route = "/api/v1/hooks",
    .roles = FOR_READERS,
    .columns = (const Column[]){{"name"}, {"target"}, {"cluster"}, {"api_keys"}, {0}},
    .handle = list_hooks,
};

static const Parameter name_parameters[] = {{"name", PARAMETER_NAME,
                                             "the hook's name, from `hooks list`", .required = true,
                                             .positional = true},
                                            {0}};

static bool remove_hook(Call *call, GError **error)
{
    return hook_remove(call->context, call_text(call, "name"), false, error) &&
           call_cells(call, TEXT_CELL(call_text(call, "name")));
}

const Operation hooks_remove_operation = {
    .command = "hooks remove",
    .summary = "Remove a hook and its undelivered messages",
    .method = "POST",
    .route = "/api/v1/hooks/{name}/remove",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_NONE,
    .parameters = name_parameters,
    .columns = (const Column[]){{"removed"}, {0}},
    .handle = remove_hook,
};

static void give_result(const char *recipient G_GNUC_UNUSED, const GError *failure, void *data)
{
    Call *call = data;
    call->needs_person |= failure != NULL;
    g_autofree char *cause = failure ? call_translate(call, failure->message) : NULL;
    call_cells(call, TEXT_CELL(call_text(call, "name")), TEXT_CELL(failure ? cause : "confirmed"));
}

static bool test_hook(Call *call, GError **error)
{
    return hook_test(call->context, call_text(call, "name"), NULL, give_result, call, error);
}

const Operation hooks_test_operation = {
    .command = "hooks test",
    .summary = "Send a test message to a hook",
    .method = "POST",
    .route = "/api/v1/hooks/{name}/test",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_NONE,
    .parameters = name_parameters,
    .columns = (const Column[]){{"name"}, {"result"}, {0}},
    .handle = test_hook,
};
