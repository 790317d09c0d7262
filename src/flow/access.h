/* Who may use the API. */
#pragma once

#include "flow/context.h"
#include "store/credentials.h"

typedef enum {
    ROLE_ADMIN,
    ROLE_INGEST,
    ROLE_VIEWER,
    ROLE_TENANT,
    ROLE_ENROL,
    ROLE_COUNT,
} Role;

/* Ends with NULL. */
extern const char *const role_names[ROLE_COUNT + 1];

typedef struct {
    Role role;
    char *tenant; /* the only one that it may see, or NULL */
    char *token_id;
    char *actor; /* for the audit log */
} Caller;

void caller_clear(Caller *caller);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Caller, caller_clear)

/* Takes the token's role and its limits. Returns the secret, which the caller frees. Only its
 * digest is stored. */
char *access_create_token(Context *context, AccessToken token, GError **error);
bool access_revoke_token(Context *context, const char *id, GError **error);
bool access_identify(Context *context, const char *secret, Caller *caller, GError **error);
