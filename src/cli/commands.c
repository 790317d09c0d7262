#include "cli/commands.h"

#include "serve/server.h"

static bool run_server(Call *call, GError **error)
{
    Endpoint endpoint = {call_text(call, "listen"), call_text(call, "tls-cert"),
                         call_text(call, "tls-key"), call_is_on(call, "allow-plain-http")};
    if (!endpoint.certificate_file != !endpoint.key_file)
        return fail(error, ERROR_USAGE, "give both --tls-cert and --tls-key");
    return serve(call->location, &endpoint, error);
}

static const Parameter serve_parameters[] = {
    {"listen", PARAMETER_TEXT, "where to listen; port 0 takes a free one",
     .placeholder = "HOST:PORT", .default_text = "127.0.0.1:8480"},
    {"tls-cert", PARAMETER_TEXT, "the certificate and its chain, in PEM", .placeholder = "FILE"},
    {"tls-key", PARAMETER_TEXT, "its private key, in PEM", .placeholder = "FILE"},
    {"allow-plain-http", PARAMETER_SWITCH, "listen beyond loopback without TLS, as behind a proxy"},
    {0},
};

static const Operation serve_operation = {
    .command = "serve",
    .summary = "Take batches and events, answer the API and reconcile, until stopped",
    .store_use = STORE_UNOPENED,
    .parameters = serve_parameters,
    .handle = run_server,
};

const Operation *command_at(size_t position)
{
    static const Operation *const own[] = {&serve_operation, &completion_operation};
    size_t shared_count = 0;
    while (operations[shared_count])
        shared_count++;
    if (position < shared_count)
        return operations[position];
    return position - shared_count < G_N_ELEMENTS(own) ? own[position - shared_count] : NULL;
}
