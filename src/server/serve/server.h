/* The server: its threads, and the path of a request through them. */
#pragma once

#include "platform/access/sign_on.h"
#include "server/api/clients.h"
#include "server/api/listener.h"

typedef struct {
    const char *location;
    Endpoint endpoint;
    ClientLimits limits;
    bool logs_requests;
    const SignOn *sign_on; /* NULL if it is off */
} ServerOptions;

/* Runs until SIGINT or SIGTERM, and then finishes what it has taken. */
MUST_USE bool serve(const ServerOptions *options, GError **error);
