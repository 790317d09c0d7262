#include "server/cli/commands.h"

#include "base/log.h"
#include "platform/kernel/call.h"
#include "server/admin/registry.h"
#include "server/serve/server.h"

enum {
    CLIENT_SECONDS_MAX = 3600
};

/* In the order of LogFormat. */
static const char *const log_formats[] = {"text", "json", NULL};

/* Gives the secret, which the caller frees. */
static bool read_sign_on(const Call *call, SignOn *sign_on, char **secret, GError **error)
{
    const char *path = call_text(call, "sign-on-secret-file");
    if (!path)
        return !(call_argument(call, "admin-groups") || call_argument(call, "viewer-groups")) ||
               fail(error, ERROR_USAGE,
                    "Missing `--sign-on-secret-file`: groups are believed only from a proxy that "
                    "sends this secret.");
    if (!g_file_get_contents(path, secret, NULL, error))
        return false;
    *sign_on = (SignOn){g_strstrip(*secret),
                        call_text_or_empty(call, "admin-groups"),
                        call_text_or_empty(call, "viewer-groups"),
                        call_text(call, "user-header"),
                        call_text(call, "groups-header"),
                        call_text(call, "logout-url")};
    return sign_on_check(sign_on, error);
}

static bool run_server(Call *call, GError **error)
{
    ServerOptions options = {
        call->location,
        {call_text(call, "listen"), call_text(call, "tls-cert"), call_text(call, "tls-key"),
         call_is_on(call, "allow-plain-http")},
        {call_argument(call, "connections")->count, call_argument(call, "client-seconds")->count},
        call_is_on(call, "log-requests")};
    if (!options.endpoint.certificate_file != !options.endpoint.key_file)
        return fail(error, ERROR_USAGE,
                    "Missing `--%s`: give both --tls-cert and --tls-key to serve TLS.",
                    options.endpoint.key_file ? "tls-cert" : "tls-key");
    if (options.limits.patience_seconds > CLIENT_SECONDS_MAX)
        return fail(error, ERROR_USAGE,
                    "`--client-seconds %s` is too long: the limit is %d seconds.",
                    call_text(call, "client-seconds"), CLIENT_SECONDS_MAX);
    SignOn sign_on;
    g_autofree char *secret = NULL;
    if (!read_sign_on(call, &sign_on, &secret, error))
        return false;
    options.sign_on = secret ? &sign_on : NULL;
    log_set_format((LogFormat)call_argument(call, "log-format")->choice);
    return serve(&options, error);
}

static const Parameter serve_parameters[] = {
    {"listen", PARAMETER_TEXT, "the address to listen on; port 0 picks a free port",
     .placeholder = "HOST:PORT", .default_text = DEFAULT_ADDRESS},
    {"tls-cert", PARAMETER_TEXT, "the TLS certificate and its chain, in PEM",
     .placeholder = "FILE"},
    {"tls-key", PARAMETER_TEXT, "the certificate's private key, in PEM", .placeholder = "FILE"},
    {"allow-plain-http", PARAMETER_SWITCH,
     "allow plain HTTP on an address other than loopback, such as behind a TLS proxy"},
    {"connections", PARAMETER_COUNT, "the most connections that may be open at once",
     .default_text = "20000"},
    {"client-seconds", PARAMETER_COUNT,
     "how many seconds a client may take to send a request's headers", .default_text = "20"},
    {"log-format", PARAMETER_CHOICE, "the format of the log; json writes one object on each line",
     log_formats, "text"},
    {"log-requests", PARAMETER_SWITCH, "log every request"},
    {"sign-on-secret-file", PARAMETER_TEXT,
     "turn single sign-on on, for requests from a proxy that sends the secret in this file",
     .placeholder = "FILE"},
    {"admin-groups", PARAMETER_TEXT, "the groups whose members sign on as admins",
     .placeholder = "A,B"},
    {"viewer-groups", PARAMETER_TEXT, "the groups whose members sign on as viewers",
     .placeholder = "A,B"},
    {"user-header", PARAMETER_TEXT, "the header in which the sign-on proxy names the person",
     .placeholder = "NAME", .default_text = "X-Forwarded-Email"},
    {"groups-header", PARAMETER_TEXT, "the header in which the sign-on proxy lists the groups",
     .placeholder = "NAME", .default_text = "X-Forwarded-Groups"},
    {"logout-url", PARAMETER_TEXT,
     "the sign-on proxy's page for logging out; a relative URL starts at the console",
     .placeholder = "URL", .default_text = "oauth2/sign_out"},
    {0},
};

static const Operation serve_operation = {
    .command = "serve",
    .summary = "Run the server, which receives usage and serves the API and the console",
    .store_use = STORE_UNOPENED,
    .parameters = serve_parameters,
    .handle = run_server,
};

static const RegistryRow terminal_rows[] = {
    {.heading = "The server and the shell"},
    {.operation = &serve_operation},
    {.operation = &completion_operation},
};

const RegistryRow *command_row_at(size_t position)
{
    size_t shared_count = 0;
    while (registry_rows[shared_count].heading || registry_rows[shared_count].operation)
        shared_count++;
    if (position < shared_count)
        return &registry_rows[position];
    position -= shared_count;
    return position < G_N_ELEMENTS(terminal_rows) ? &terminal_rows[position] : NULL;
}

const Operation *command_at(size_t position)
{
    const RegistryRow *row;
    for (size_t i = 0; (row = command_row_at(i)); i++)
        if (row->operation && position-- == 0)
            return row->operation;
    return NULL;
}

const Operation *command_find(const char *name)
{
    const RegistryRow *row;
    for (size_t i = 0; (row = command_row_at(i)); i++)
        if (row->operation && (text_equal(row->operation->command, name) ||
                               g_strcmp0(row->operation->former_command, name) == 0))
            return row->operation;
    return NULL;
}

static bool starts_with_word(const char *name, const char *word)
{
    return name && g_str_has_prefix(name, word) && name[strlen(word)] == ' ';
}

bool command_has_noun(const Operation *operation, const char *noun)
{
    return starts_with_word(operation->command, noun) ||
           starts_with_word(operation->former_command, noun);
}
