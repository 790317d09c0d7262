/* The names of hosts. */
#pragma once

#include <stdbool.h>

/* Whether it is `localhost` or a loopback address. It looks up nothing. */
bool host_is_loopback(const char *host);

/* For a message: with no user, password or query. Text that is no URL stays. The caller frees it.
 */
char *url_without_secrets(const char *url);
