#include "flow/access.h"

#include "flow/journal.h"
#include "record/batch.h"
#include "store/credentials.h"

#define SECRET_PREFIX "gpm_"

enum {
    TOKEN_ID_DIGITS = 12
};

const char *const role_names[ROLE_COUNT + 1] = {
    [ROLE_ADMIN] = "admin",
    [ROLE_INGEST] = "ingest",
    [ROLE_VIEWER] = "viewer",
    [ROLE_TENANT] = "tenant",
};

void caller_clear(Caller *caller)
{
    g_clear_pointer(&caller->tenant, g_free);
    g_clear_pointer(&caller->actor, g_free);
}

/* A secret is 256 random bits, so a fast hash of it cannot be searched. */
static Digest digest_of_secret(const char *secret)
{
    return digest_of(NO_KEY, (Blob){(const uint8_t *)secret, strlen(secret)});
}

typedef struct {
    Context *context;
    AccessToken token;
} TokenWork;

static bool store_token(void *data, GError **error G_GNUC_UNUSED)
{
    const TokenWork *work = data;
    const AccessToken *token = &work->token;
    store_add_access_token(work->context->store, token);
    audit(work->context, "access_token.created", "id", token->id, "role", token->role, "tenant",
          text_is_empty(token->tenant) ? "*" : token->tenant);
    return true;
}

char *access_create_token(Context *context, Role role, const char *tenant, GError **error)
{
    g_autofree char *secret = g_strconcat(SECRET_PREFIX, digest_format(random_secret()).text, NULL);
    Digest digest = digest_of_secret(secret);
    g_autofree char *id = g_strndup(digest_format(digest).text, TOKEN_ID_DIGITS);
    TokenWork work = {context,
                      {digest, id, role_names[role], tenant ? tenant : "", context->now_ms}};
    return store_write(context->store, store_token, &work, error) ? g_steal_pointer(&secret) : NULL;
}

static bool find_token(void *data, GError **error)
{
    TokenWork *work = data;
    return store_get_access_token(work->context->store, work->token.digest, &work->token) ||
           fail(error, ERROR_ANONYMOUS, "the token is not known");
}

bool access_identify(Context *context, const char *secret, Caller *caller, GError **error)
{
    TokenWork work = {context, {.digest = digest_of_secret(secret)}};
    if (!store_read(context->store, find_token, &work, error))
        return false;
    for (Role role = 0; role < ROLE_COUNT; role++) {
        if (text_equal(role_names[role], work.token.role)) {
            *caller = (Caller){role, role == ROLE_TENANT ? g_strdup(work.token.tenant) : NULL,
                               g_strconcat("token:", work.token.id, NULL)};
            return true;
        }
    }
    return fail(error, ERROR_ANONYMOUS, "the token's role is not known");
}

typedef struct {
    Context *context;
    SigningKey key;
} NodeWork;

static bool store_node(void *data, GError **error G_GNUC_UNUSED)
{
    const NodeWork *work = data;
    if (store_add_signing_key(work->context->store, &work->key))
        audit(work->context, "node.added", "node", work->key.node, "key",
              public_key_format(&work->key.public_key).text);
    return true;
}

bool access_add_node(Context *context, const char *node, const PublicKey *key, GError **error)
{
    if (text_equal(node, SERVER_NODE))
        return fail(error, ERROR_INPUT, "the name " SERVER_NODE " is reserved");
    NodeWork work = {context, {public_key_id(key), node, *key, context->now_ms}};
    return store_write(context->store, store_node, &work, error);
}
