#include "platform/kernel/credentials_sql.h"

#include "platform/db/sql.h"
#include "platform/kernel/caller.h"

static const StoredField key_shape[] = {
    COLUMN(SigningKey, key_id),
    COLUMN(SigningKey, node),
    COLUMN(SigningKey, public_key),
    COLUMN(SigningKey, added_ms),
    COLUMN(SigningKey, state),
    COLUMN(SigningKey, ended_ms),
    {0},
};

static const StoredField credential_shape[] = {
    COLUMN(Credential, digest),
    COLUMN(Credential, id),
    COLUMN(Credential, role),
    COLUMN(Credential, tenant),
    COLUMN(Credential, node),
    COLUMN(Credential, uses_left),
    COLUMN(Credential, created_ms),
    COLUMN(Credential, expires_ms),
    COLUMN(Credential, kind),
    COLUMN(Credential, parent),
    COLUMN(Credential, actor),
    COLUMN(Credential, project),
    {0},
};

QUERY(select_key, key_shape, "SELECT {columns} FROM signing_keys WHERE key_id = $1");
QUERY(select_keys, key_shape, "SELECT {columns} FROM signing_keys ORDER BY node, added_ms");
QUERY(select_keys_of, key_shape,
      "SELECT {columns} FROM signing_keys WHERE node = $1 ORDER BY added_ms");
QUERY(upsert_key, key_shape,
      "INSERT INTO signing_keys ({columns}) VALUES ({values})"
      " ON CONFLICT (key_id) DO UPDATE SET state = excluded.state, ended_ms = excluded.ended_ms");
QUERY(select_credential, credential_shape, "SELECT {columns} FROM access_tokens WHERE digest = $1");
QUERY(select_credential_by_id, credential_shape,
      "SELECT {columns} FROM access_tokens WHERE id = $1");
QUERY(select_credentials, credential_shape,
      "SELECT {columns} FROM access_tokens ORDER BY created_ms");
QUERY(upsert_credential, credential_shape,
      "INSERT INTO access_tokens ({columns}) VALUES ({values}) ON CONFLICT (digest)"
      " DO UPDATE SET uses_left = excluded.uses_left, expires_ms = excluded.expires_ms");
G_STATIC_ASSERT(CREDENTIAL_BEARER == 0);
QUERY(delete_ended, NULL, "DELETE FROM access_tokens WHERE kind > 0 AND expires_ms <= $1");
#define OF_HOLDER " FROM access_tokens WHERE kind > 0 AND parent = $1 AND tenant = $2"
QUERY(delete_oldest, NULL,
      "DELETE" OF_HOLDER " AND id NOT IN (SELECT id" OF_HOLDER
      " ORDER BY created_ms DESC LIMIT $3)");

const char *const signing_key_state_names[] = {[SIGNING_KEY_ACTIVE] = "active",
                                               [SIGNING_KEY_REPLACED] = "replaced",
                                               [SIGNING_KEY_REVOKED] = "revoked"};

bool store_get_signing_key(Store *store, int64_t key_id, SigningKey *key)
{
    return sql_get(store, &select_key, WITH(INTEGER(key_id)), key);
}

void store_put_signing_key(Store *store, const SigningKey *key)
{
    sql_put(store, &upsert_key, key);
}

GArray *store_list_signing_keys(Store *store, const char *node)
{
    return node ? sql_list(store, &select_keys_of, WITH(TEXT(node)), sizeof(SigningKey))
                : sql_list(store, &select_keys, WITH_NOTHING, sizeof(SigningKey));
}

bool store_get_credential(Store *store, Digest digest, Credential *credential)
{
    return sql_get(store, &select_credential, WITH(BLOB(BLOB_OF(digest))), credential);
}

bool store_get_credential_by_id(Store *store, const char *id, Credential *credential)
{
    return sql_get(store, &select_credential_by_id, WITH(TEXT(id)), credential);
}

void store_put_credential(Store *store, const Credential *credential)
{
    sql_put(store, &upsert_credential, credential);
}

GArray *store_list_credentials(Store *store)
{
    return sql_list(store, &select_credentials, WITH_NOTHING, sizeof(Credential));
}

void store_prune_logins(Store *store, const Credential *newest, int64_t kept)
{
    sql_run(store, &delete_ended, WITH(INTEGER(newest->created_ms)));
    sql_run(store, &delete_oldest, WITH(TEXT(newest->parent), TEXT(newest->tenant), INTEGER(kept)));
}
