/* Who may use the API: tokens, links to the console, and its logins. Only digests are stored. */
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

#define LOGIN_LENGTH_MS (12 * HOUR_MS)

typedef struct {
    Role role;
    CredentialKind kind;
    char *tenant; /* the only one that it may see, or NULL */
    char *token_id;
    char *parent_id; /* of the credential with which its links and logins end; or empty */
    char *actor;     /* for the audit log */
    int64_t expires_ms;
} Caller;

void caller_clear(Caller *caller);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Caller, caller_clear)

/* Takes the token's kind, its role and its limits. Both return the secret, which the caller frees.
 */
char *access_create_token(Context *context, AccessToken token, GError **error);

/* Takes the holder of a token, or of a link, which it spends. */
char *access_start_login(Context *context, const Caller *caller, GError **error);

bool access_revoke_token(Context *context, const char *id, GError **error);
bool access_end_login(Context *context, const Caller *caller, GError **error);

/* When it ends, by itself or with what it derives from. Inside a transaction. */
int64_t access_end_ms(Store *store, const AccessToken *token);

bool access_identify(Context *context, const char *secret, Caller *caller, GError **error);
