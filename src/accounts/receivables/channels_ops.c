#include "accounts/receivables/hooks_flow.h"
#include "model/finding.h"
#include "platform/kernel/call.h"
#include "platform/notify/outbox_sql.h"

#define TWILIO_URL "https://api.twilio.com"

static int choice_or(const Call *call, const char *name, int otherwise)
{
    const Argument *argument = call_argument(call, name);
    return argument ? argument->choice : otherwise;
}

static bool check_channel(const Call *call, const Hook *channel, const char *secret, GError **error)
{
    const char *kind = hook_kind_names[channel->kind];
    bool is_command = channel->kind == HOOK_COMMAND, is_twilio = channel->kind == HOOK_TWILIO;
    if (is_command ? *channel->url || !*channel->command : !*channel->url || *channel->command)
        return fail(error, ERROR_USAGE,
                    "a channel of kind %s takes %s: give `%s` and leave out `%s`", kind,
                    is_command ? "a command" : "a url",
                    call_label(call, is_command ? "command" : "url").text,
                    call_label(call, is_command ? "url" : "command").text);
    if (hook_needs_recipient(channel) && !*channel->sender)
        return fail(error, ERROR_USAGE, "a channel of kind %s needs a sender: give `%s`", kind,
                    call_label(call, "sender").text);
    if (hook_needs_recipient(channel) && !*channel->recipients && !channel->tells_tenants)
        return fail(error, ERROR_USAGE, "a channel of kind %s needs recipients: give `%s`", kind,
                    call_label(call, "to").text);
    if (channel->kind >= HOOK_SLACK && (*channel->recipients || channel->tells_tenants))
        return fail(error, ERROR_USAGE,
                    "a channel of kind %s posts to its group, and takes no recipients: leave out "
                    "`%s` and `%s`",
                    kind, call_label(call, "to").text, call_label(call, "tenants").text);
    if ((is_twilio || *channel->login) && !is_command && !(*channel->login && *secret))
        return fail(error, ERROR_USAGE,
                    "this channel needs both a login and its secret: give `%s` and `%s`",
                    call_label(call, "login").text, call_label(call, "secret").text);
    if (*channel->account && !is_twilio)
        return fail(error, ERROR_USAGE, "a channel of kind %s has no account: leave out `%s`", kind,
                    call_label(call, "account").text);
    if (is_twilio && g_str_has_prefix(channel->login, "SK") && !*channel->account)
        return fail(error, ERROR_USAGE,
                    "the login %s is an API key, which does not name its account: give the account "
                    "SID, which starts with AC, as `%s`",
                    channel->login, call_label(call, "account").text);
    return true;
}

static char *path_of(const Call *call, const char *name)
{
    const char *path = call_text(call, name);
    return path ? g_canonicalize_filename(path, NULL) : g_strdup("");
}

static bool add_channel(Call *call, GError **error)
{
    g_autofree char *command = path_of(call, "command"), *certificates = path_of(call, "ca-file");
    g_autofree char *secret = call_read_secret(call, error);
    const Argument *language = call_argument(call, "language");
    Hook channel = hook_blank(call_text(call, "name"));
    channel.kind = call_argument(call, "kind")->choice;
    bool is_twilio = channel.kind == HOOK_TWILIO;
    channel.url =
        is_twilio && !call_text(call, "url") ? TWILIO_URL : call_text_or_empty(call, "url");
    channel.command = command;
    channel.severity = call_argument(call, "severity")
                           ? SEVERITY_MEDIUM + call_argument(call, "severity")->choice
                       : is_twilio ? SEVERITY_HIGH
                                   : SEVERITY_MEDIUM;
    channel.recipients = call_text_or_empty(call, "to");
    channel.sender = call_text_or_empty(call, "sender");
    channel.login = call_text_or_empty(call, "login");
    channel.language = language ? language->language->code : "";
    channel.tells_tenants = choice_or(call, "tenants",
                                      is_twilio                   ? TENANTS_BY_PHONE
                                      : channel.kind == HOOK_SMTP ? TENANTS_BY_EMAIL
                                                                  : TENANTS_UNTOLD);
    channel.is_plain = call_is_on(call, "no-tls");
    channel.certificates = certificates;
    channel.account = call_text_or_empty(call, "account");
    const Argument *limit = call_argument(call, "per-minute");
    channel.messages_per_minute = limit ? limit->count : 0;
    ShortText signing_secret = {""};
    bool was_known = false;
    if (!secret || !check_channel(call, &channel, secret, error) ||
        !hook_add(call->context, &channel, secret, &signing_secret, &was_known, error))
        return false;
    if (was_known)
        call_say(call, "Replaced the channel %s. Its waiting messages are kept.", channel.name);
    return call_cells(call, TEXT_CELL(channel.name), TEXT_CELL(signing_secret.text));
}

static const Parameter add_parameters[] = {
    {"name", PARAMETER_NAME, "a name for the channel; an existing channel of that name is replaced",
     .required = true, .positional = true},
    {"kind", PARAMETER_CHOICE, "the way in which the channel sends its messages", hook_kind_names,
     .required = true},
    {"url", PARAMETER_LONG_NAME, "the URL of the mail server, the bot or the webhook"},
    {"command", PARAMETER_LONG_NAME, "a program that the server runs for each message",
     .placeholder = "FILE", .is_local = true},
    {"to", PARAMETER_LONG_NAME, "the operators' email addresses or phone numbers",
     .placeholder = "A,B,..."},
    {"tenants", PARAMETER_CHOICE,
     "where a tenant is told that it is frozen (default: email for smtp, phone for twilio)",
     tenant_address_names},
    {"severity", PARAMETER_CHOICE,
     "the lowest severity to send (default: medium, or high for twilio)",
     severity_names + SEVERITY_MEDIUM},
    {"language", PARAMETER_LANGUAGE, "the language of messages to operators (default: the store's)",
     .placeholder = "en|zh"},
    {"sender", PARAMETER_NAME, "the email address or phone number to send from"},
    {"login", PARAMETER_NAME,
     "the user name at the mail server, or Twilio's account SID or API key SID"},
    {"account", PARAMETER_NAME, "Twilio's account SID, if the login is an API key",
     .placeholder = "SID"},
    {"secret", PARAMETER_SECRET,
     "the login's password, Twilio auth token or API key secret, or a chat bot's signing secret"},
    {"secret-file", PARAMETER_LONG_NAME,
     "a file that contains the secret, which keeps it out of the process list",
     .placeholder = "FILE", .is_local = true},
    {"per-minute", PARAMETER_COUNT,
     "the most messages to send in a minute (default: the limit of Twilio or the chat service)"},
    {"no-tls", PARAMETER_SWITCH, "send mail without TLS, to a relay that has none"},
    {"ca-file", PARAMETER_LONG_NAME, "a file of CA certificates to trust for this channel",
     .placeholder = "FILE", .is_local = true},
    {0},
};

const Operation notify_add_operation = {
    .command = "notify add",
    .summary = "Add a channel that sends findings by email, SMS, chat, webhook or command",
    .method = "POST",
    .route = "/api/v1/channels",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_NONE,
    .parameters = add_parameters,
    .columns = (const Column[]){{"name"}, {"secret"}, {0}},
    .handle = add_channel,
};

static bool list_channels(Call *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) hooks = store_list_hooks(call->context->store);
    for (guint i = 0; i < hooks->len; i++) {
        const Hook *hook = &g_array_index(hooks, Hook, i);
        g_autofree char *target = hook_target(hook);
        if (hook_is_channel(hook))
            call_cells(call, TEXT_CELL(hook->name), TEXT_CELL(NAME_IN(hook_kind_names, hook->kind)),
                       TEXT_CELL(target), TEXT_CELL(NAME_IN(severity_names, hook->severity)),
                       TEXT_CELL(hook->recipients),
                       TEXT_CELL(NAME_IN(tenant_address_names, hook->tells_tenants)),
                       TEXT_CELL(*hook->language ? hook->language
                                                 : call->context->settings.language->code),
                       hook_messages_per_minute(hook) ? COUNT_CELL(hook_messages_per_minute(hook))
                                                      : NO_CELL);
    }
    return true;
}

const Operation notify_list_operation = {
    .command = "notify list",
    .summary = "List the channels that findings are sent to",
    .method = "GET",
    .route = "/api/v1/channels",
    .roles = FOR_READERS,
    .columns = (const Column[]){{"name"},
                                {"kind"},
                                {"target"},
                                {"severity"},
                                {"to"},
                                {"tenants"},
                                {"language"},
                                {"per_minute", COLUMN_COUNT},
                                {0}},
    .handle = list_channels,
};

static void give_result(const char *recipient, const GError *failure, void *data)
{
    Call *call = data;
    call->needs_person |= failure != NULL;
    g_autofree char *cause = failure ? call_translate(call, failure->message) : NULL;
    call_cells(call, TEXT_CELL(call_text(call, "name")), TEXT_CELL(recipient),
               TEXT_CELL(failure ? cause : "confirmed"));
}

static bool test_channel(Call *call, GError **error)
{
    return hook_test(call->context, call_text(call, "name"), call_text(call, "to"), give_result,
                     call, error);
}

const Operation notify_test_operation = {
    .command = "notify test",
    .summary = "Send a test message through a notification channel",
    .method = "POST",
    .route = "/api/v1/channels/{name}/test",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_NONE,
    .parameters =
        (const Parameter[]){{"name", PARAMETER_NAME, "the channel's name, from `notify list`",
                             .required = true, .positional = true},
                            {"to", PARAMETER_LONG_NAME,
                             "the recipients of the test (default: the channel's own)",
                             .placeholder = "A,B,..."},
                            {0}},
    .columns = (const Column[]){{"name"}, {"recipient"}, {"result"}, {0}},
    .handle = test_channel,
};

static bool remove_channel(Call *call, GError **error)
{
    return hook_remove(call->context, call_text(call, "name"), true, error) &&
           call_cells(call, TEXT_CELL(call_text(call, "name")));
}

const Operation notify_remove_operation = {
    .command = "notify remove",
    .summary = "Remove a notification channel and its undelivered messages",
    .method = "POST",
    .route = "/api/v1/channels/{name}/remove",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_NONE,
    .parameters =
        (const Parameter[]){{"name", PARAMETER_NAME, "the channel's name, from `notify list`",
                             .required = true, .positional = true},
                            {0}},
    .columns = (const Column[]){{"removed"}, {0}},
    .handle = remove_channel,
};
