/* The owner of a bare process is its Unix user, and the process is its own session. */
#pragma once

#include "agent/reading.h"

typedef struct UnixUsers UnixUsers;

/* `host_root` is where the host's proc and etc are: "/", except in a container. */
UnixUsers *unix_users_new(const char *host_root, const char *node, GError **error);
void unix_users_free(UnixUsers *users);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UnixUsers, unix_users_free)

/* Gives every holder a session, and an owner if its process can be found. */
void unix_users_attribute(UnixUsers *users, Reading *reading);
