#include "flow/access.h"

#include "flow/journal.h"

#define SECRET_PREFIX "gpm_"

enum {
    TOKEN_ID_DIGITS = 12
};

const char *const role_names[ROLE_COUNT + 1] = {
    [ROLE_ADMIN] = "admin",   [ROLE_INGEST] = "ingest", [ROLE_VIEWER] = "viewer",
    [ROLE_TENANT] = "tenant", [ROLE_ENROL] = "enrol",
};

void caller_clear(Caller *caller)
{
    g_clear_pointer(&caller->tenant, g_free);
    g_clear_pointer(&caller->token_id, g_free);
    g_clear_pointer(&caller->actor, g_free);
}

/* A secret is 256 random bits, so a fast hash of it cannot be searched. */
static Digest digest_of_secret(const char *secret)
{
    return digest_of(NO_KEY, blob_of_text(secret));
}

typedef struct {
    Context *context;
    AccessToken token;
} TokenWork;

static bool store_token(void *data, GError **error G_GNUC_UNUSED)
{
    const TokenWork *work = data;
    const AccessToken *token = &work->token;
    store_put_access_token(work->context->store, token);
    audit(work->context, "access_token.created", "id", token->id, "role", token->role, "tenant",
          text_is_empty(token->tenant) ? "*" : token->tenant);
    return true;
}

char *access_create_token(Context *context, AccessToken token, GError **error)
{
    g_autofree char *secret = g_strconcat(SECRET_PREFIX, digest_format(random_secret()).text, NULL);
    token.digest = digest_of_secret(secret);
    g_autofree char *id = g_strndup(digest_format(token.digest).text, TOKEN_ID_DIGITS);
    token.id = id;
    token.created_ms = context->now_ms;
    return store_write(context->store, store_token, &(TokenWork){context, token}, error)
               ? g_steal_pointer(&secret)
               : NULL;
}

static bool end_token(void *data, GError **error)
{
    const TokenWork *work = data;
    Context *context = work->context;
    AccessToken token;
    if (!store_get_access_token_by_id(context->store, work->token.id, &token))
        return fail(error, ERROR_NOT_FOUND, "no token has this id; `tokens list` shows them");
    if (token.expires_ms <= context->now_ms)
        return true;
    token.expires_ms = context->now_ms;
    store_put_access_token(context->store, &token);
    audit(context, "access_token.revoked", "id", token.id, "before", "active", "after", "revoked");
    return true;
}

bool access_revoke_token(Context *context, const char *id, GError **error)
{
    return store_write(context->store, end_token, &(TokenWork){context, {.id = id}}, error);
}

static bool find_token(void *data, GError **error)
{
    TokenWork *work = data;
    if (!store_get_access_token(work->context->store, work->token.digest, &work->token))
        return fail(error, ERROR_ANONYMOUS, "the token is not known");
    return work->context->now_ms < work->token.expires_ms ||
           fail(error, ERROR_ANONYMOUS, "the token has expired, or was revoked");
}

bool access_identify(Context *context, const char *secret, Caller *caller, GError **error)
{
    TokenWork work = {context, {.digest = digest_of_secret(secret)}};
    if (!store_read(context->store, find_token, &work, error))
        return false;
    for (Role role = 0; role < ROLE_COUNT; role++) {
        if (text_equal(role_names[role], work.token.role)) {
            *caller = (Caller){role, role == ROLE_TENANT ? g_strdup(work.token.tenant) : NULL,
                               g_strdup(work.token.id), g_strconcat("token:", work.token.id, NULL)};
            return true;
        }
    }
    return fail(error, ERROR_ANONYMOUS, "the token's role is not known");
}
