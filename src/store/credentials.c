#include "store/credentials.h"

#include "store/sql.h"

static const StoredField key_shape[] = {
    COLUMN(SigningKey, key_id),
    COLUMN(SigningKey, node),
    COLUMN(SigningKey, public_key),
    COLUMN(SigningKey, added_ms),
    {0},
};

static const StoredField token_shape[] = {
    COLUMN(AccessToken, digest), COLUMN(AccessToken, id),         COLUMN(AccessToken, role),
    COLUMN(AccessToken, tenant), COLUMN(AccessToken, created_ms), {0},
};

STATEMENT(select_key, key_shape,
          "SELECT {columns} FROM signing_keys WHERE node = $1 AND key_id = $2");
STATEMENT(select_keys, key_shape, "SELECT {columns} FROM signing_keys ORDER BY node, key_id");
STATEMENT(insert_key, key_shape,
          "INSERT INTO signing_keys ({columns}) VALUES ({values})"
          " ON CONFLICT (node, key_id) DO NOTHING");
STATEMENT(select_token, token_shape, "SELECT {columns} FROM access_tokens WHERE digest = $1");
STATEMENT(insert_token, token_shape, "INSERT INTO access_tokens ({columns}) VALUES ({values})");

bool store_get_signing_key(Store *store, const char *node, int64_t key_id, SigningKey *key)
{
    return sql_get(store, &select_key, WITH(TEXT(node), INTEGER(key_id)), key);
}

bool store_add_signing_key(Store *store, const SigningKey *key)
{
    return sql_put(store, &insert_key, key) > 0;
}

GArray *store_list_signing_keys(Store *store)
{
    return sql_list(store, &select_keys, WITH_NOTHING, sizeof(SigningKey));
}

bool store_get_access_token(Store *store, Digest digest, AccessToken *token)
{
    return sql_get(store, &select_token, WITH(BLOB(BLOB_OF(digest))), token);
}

void store_add_access_token(Store *store, const AccessToken *token)
{
    sql_put(store, &insert_token, token);
}
