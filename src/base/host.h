/* The names of hosts. */
#pragma once

#include <stdbool.h>

/* Whether it is `localhost` or a loopback address. It looks up nothing. */
bool host_is_loopback(const char *host);
