/* Who may speak to the store: the public keys of signers, and the digests of access tokens. */
#pragma once

#include "record/signing.h"
#include "store/store.h"

typedef struct {
    int64_t key_id;
    const char *node;
    PublicKey public_key;
    int64_t added_ms;
} SigningKey;

bool store_get_signing_key(Store *store, const char *node, int64_t key_id, SigningKey *key);

/* False if the node had this key. */
bool store_add_signing_key(Store *store, const SigningKey *key);

/* An array of SigningKey in order of node and id. */
GArray *store_list_signing_keys(Store *store);

typedef struct {
    Digest digest;
    const char *id; /* names the token in the audit log, and is no secret */
    const char *role;
    const char *tenant; /* empty unless the role is bound to one */
    int64_t created_ms;
} AccessToken;

bool store_get_access_token(Store *store, Digest digest, AccessToken *token);
void store_add_access_token(Store *store, const AccessToken *token);
