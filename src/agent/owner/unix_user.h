/* The names of the host's users. */
#pragma once

#include "agent/options.h"

typedef struct UnixUsers UnixUsers;

UnixUsers *unix_users_new(const Options *options);
void unix_users_free(UnixUsers *users);

/* NULL if the uid has no name. The text lasts as long as `users`. */
const char *unix_user_name(UnixUsers *users, int64_t uid);
