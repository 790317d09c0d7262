#include "cli/commands.h"

#include "serve/server.h"

static bool run_server(Call *call, GError **error)
{
    return serve(call->location, call_text(call, "listen"), error);
}

static const Parameter serve_parameters[] = {
    {"listen", PARAMETER_TEXT, "where to listen; port 0 takes a free one",
     .placeholder = "HOST:PORT", .default_text = "127.0.0.1:8480"},
    {0},
};

static const Operation serve_operation = {
    .command = "serve",
    .summary = "Take agents' batches and answer the API, until stopped",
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
