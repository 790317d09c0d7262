/* The socket on which the server listens. */
#pragma once

#include "base/error.h"

/* Takes HOST:PORT, [IPV6]:PORT or :PORT for every address. Returns the socket, or -1. */
int listener_open(const char *address, unsigned *port, GError **error);
