/* The server: its threads, and the way of a request through them. */
#pragma once

#include "api/listener.h"

/* Runs until SIGINT or SIGTERM, and then finishes what it has taken. */
bool serve(const char *location, const Endpoint *endpoint, GError **error);
