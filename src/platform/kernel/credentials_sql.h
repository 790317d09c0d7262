/* Who may talk to the store: the public signing keys of nodes, and the digests of credentials. */
#pragma once

#include "platform/db/store.h"
#include "record/signing.h"

typedef enum {
    SIGNING_KEY_ACTIVE,
    SIGNING_KEY_REPLACED,
    SIGNING_KEY_REVOKED,
} SigningKeyState;

extern const char *const signing_key_state_names[SIGNING_KEY_REVOKED + 1];

/* A signing key is never removed, so what it signed can always be verified. */
typedef struct {
    int64_t key_id;
    const char *node;
    PublicKey public_key;
    int64_t added_ms;
    int64_t state, ended_ms;
} SigningKey;

bool store_get_signing_key(Store *store, int64_t key_id, SigningKey *key);
void store_put_signing_key(Store *store, const SigningKey *key);

/* An array of SigningKey in order of node and age: one node's, or all if `node` is NULL. */
GArray *store_list_signing_keys(Store *store, const char *node);

#define USES_UNLIMITED INT64_C(-1)

typedef struct {
    Digest digest;
    const char *id; /* names the credential in the audit log, and is no secret */
    const char *role;
    const char *tenant; /* empty unless the role is bound to one */
    const char *node;   /* the only one that it may enrol, or empty */
    int64_t uses_left;  /* enrolments, or logins by a link */
    int64_t created_ms, expires_ms;
    int64_t kind;
    const char *parent; /* the id of the credential whose end also ends this link or login */
    /* Whom a link or a login acts as, or who created any other credential; may be empty. */
    const char *actor;
    const char *project; /* the only one of its tenant's that it may see; or empty, or NULL */
} Credential;

bool store_get_credential(Store *store, Digest digest, Credential *credential);
bool store_get_credential_by_id(Store *store, const char *id, Credential *credential);
void store_put_credential(Store *store, const Credential *credential);

/* An array of Credential in order of age. */
GArray *store_list_credentials(Store *store);

/* Removes the links and logins that have ended, and all but the newest `kept` of those that have
 * this one's parent and tenant. */
void store_prune_logins(Store *store, const Credential *newest, int64_t kept);
