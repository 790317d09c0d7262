/* Who may use the API and send batches. */
#pragma once

#include "flow/context.h"

typedef enum {
    ROLE_ADMIN,
    ROLE_INGEST,
    ROLE_VIEWER,
    ROLE_TENANT,
    ROLE_COUNT,
} Role;

/* Ends with NULL. */
extern const char *const role_names[ROLE_COUNT + 1];

typedef struct {
    Role role;
    char *tenant; /* the only one that it may see, or NULL */
    char *actor;  /* for the audit log */
} Caller;

void caller_clear(Caller *caller);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Caller, caller_clear)

/* Returns the secret, which the caller frees. Only its digest is stored. */
char *access_create_token(Context *context, Role role, const char *tenant, GError **error);
bool access_identify(Context *context, const char *secret, Caller *caller, GError **error);

/* Lets this key sign readings in the node's name. Repeating it changes nothing. */
bool access_add_node(Context *context, const char *node, const PublicKey *key, GError **error);
