#include "platform/access/access_flow.h"

#include "platform/access/ended_links_sql.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"

#define SECRET_PREFIX "gpm_"
#define LINK_SECRET_PREFIX SECRET_PREFIX "link_"

enum {
    CREDENTIAL_ID_DIGITS = 12,
    LOGINS_PER_HOLDER_MAX = 1000,
};

/* A secret is 256 random bits, so even a fast hash of it cannot be reversed by guessing. */
static Digest digest_of_secret(const char *secret)
{
    return digest_of(NO_KEY, blob_of_text(secret));
}

typedef struct {
    Context *context;
    Credential credential;
    const char *link_id; /* that it spends, or NULL */
    char *secret;
    bool is_link; /* as far as its secret shows */
} CredentialWork;

static bool refuse_link(LinkEnd end, GError **error)
{
    if (end == LINK_USED)
        return fail(error, ERROR_ANONYMOUS,
                    "This link has been used, and it works only once. Ask for a new one.");
    if (end == LINK_EXPIRED)
        return fail(error, ERROR_ANONYMOUS, "This link has expired. Ask for a new one.");
    if (end == LINK_REVOKED)
        return fail(error, ERROR_ANONYMOUS, "This link was revoked. Ask for a new one.");
    return fail(error, ERROR_ANONYMOUS,
                "This link is not known. Check that it was copied whole, or ask for a new one.");
}

static bool spend_link(Context *context, const char *id, GError **error)
{
    Credential link;
    store_lock(context->store, "token %s", id);
    if (!store_get_credential_by_id(context->store, id, &link) || link.uses_left == 0)
        return refuse_link(LINK_USED, error);
    link.uses_left = link.expires_ms = 0;
    store_put_credential(context->store, &link);
    store_add_ended_link(context->store, link.digest, LINK_USED, context->now_ms);
    return true;
}

/* A tenant's own logins are not audited, so that no tenant can swell the log. */
char *access_add_credential(Context *context, Credential credential)
{
    static const char *const codes[] = {"access_token.created", "link.created", "login.started"};
    char *secret =
        g_strconcat(credential.kind == CREDENTIAL_LINK ? LINK_SECRET_PREFIX : SECRET_PREFIX,
                    digest_format(random_secret()).text, NULL);
    credential.digest = digest_of_secret(secret);
    g_autofree char *id = g_strndup(digest_format(credential.digest).text, CREDENTIAL_ID_DIGITS);
    credential.id = id;
    credential.created_ms = context->now_ms;
    credential.project = credential.project ? credential.project : "";
    if (credential.kind == CREDENTIAL_BEARER) {
        credential.parent = "";
        credential.actor = context->actor;
    } else {
        store_note_expired_links(context->store, context->now_ms);
        store_prune_logins(context->store, &credential, LOGINS_PER_HOLDER_MAX - 1);
    }
    store_put_credential(context->store, &credential);
    if (credential.kind != CREDENTIAL_LOGIN || text_is_empty(credential.tenant))
        audit(context, codes[credential.kind], "id", credential.id, "role", credential.role,
              "tenant", text_is_empty(credential.tenant) ? "*" : credential.tenant, "user",
              credential.actor, "project", *credential.project ? credential.project : "*");
    return secret;
}

static bool store_credential(void *data, GError **error)
{
    CredentialWork *work = data;
    if (work->link_id && !spend_link(work->context, work->link_id, error))
        return false;
    g_free(work->secret);
    work->secret = access_add_credential(work->context, work->credential);
    return true;
}

static char *create(CredentialWork work, GError **error)
{
    if (!store_write(work.context->store, store_credential, &work, error))
        g_clear_pointer(&work.secret, g_free);
    return work.secret;
}

bool access_is_console_url(const char *url)
{
    return g_regex_match_simple("^https?://[^\\s?#]+$", url, 0, 0);
}

char *access_link_url(const char *console_url, const char *secret)
{
    return g_strconcat(console_url, g_str_has_suffix(console_url, "/") ? "" : "/",
                       "#/login?link=", secret, NULL);
}

char *access_create_credential(Context *context, Credential credential, GError **error)
{
    return create((CredentialWork){context, credential}, error);
}

char *access_start_login(Context *context, const Caller *caller, GError **error)
{
    Credential login = {.role = role_names[caller->role],
                        .tenant = caller->tenant ? caller->tenant : "",
                        .node = "",
                        .expires_ms = context->now_ms + LOGIN_LENGTH_MS,
                        .kind = CREDENTIAL_LOGIN,
                        .parent = caller->parent_id,
                        .actor = caller->actor,
                        .project = caller->project};
    context->actor = caller->actor;
    return create((CredentialWork){context, login,
                                   caller->kind == CREDENTIAL_LINK ? caller->credential_id : NULL},
                  error);
}

static bool end_credential(void *data, GError **error)
{
    const CredentialWork *work = data;
    Context *context = work->context;
    Credential credential;
    store_lock(context->store, "token %s", work->credential.id);
    if (!store_get_credential_by_id(context->store, work->credential.id, &credential))
        return fail(
            error, ERROR_NOT_FOUND,
            "there is no credential with this id; `gpumeter credentials list` shows the ids");
    if (credential.expires_ms <= context->now_ms)
        return true;
    credential.expires_ms = context->now_ms;
    store_put_credential(context->store, &credential);
    if (credential.kind == CREDENTIAL_LINK)
        store_add_ended_link(context->store, credential.digest, LINK_REVOKED, context->now_ms);
    if (work->credential.kind != CREDENTIAL_LOGIN)
        audit(context, "access_token.revoked", "id", credential.id, "before", "active", "after",
              "revoked");
    return true;
}

bool access_revoke_credential(Context *context, const char *id, GError **error)
{
    return store_write(context->store, end_credential, &(CredentialWork){context, {.id = id}},
                       error);
}

bool access_end_login(Context *context, const Caller *caller, GError **error)
{
    CredentialWork work = {context, {.id = caller->credential_id, .kind = CREDENTIAL_LOGIN}};
    return caller->kind != CREDENTIAL_LOGIN ||
           store_write(context->store, end_credential, &work, error);
}

int64_t access_end_ms(Store *store, const Credential *credential)
{
    int64_t end_ms = credential->expires_ms;
    for (Credential next = *credential; *next.parent; end_ms = MIN(end_ms, next.expires_ms))
        if (!store_get_credential_by_id(store, next.parent, &next))
            return credential->created_ms;
    return end_ms;
}

bool access_stems_from_tenant_credential(Store *store, const Caller *caller)
{
    for (Credential next = {.parent = caller->credential_id};
         *next.parent && store_get_credential_by_id(store, next.parent, &next);)
        if (next.kind == CREDENTIAL_BEARER && text_equal(next.role, role_names[ROLE_TENANT]))
            return true;
    return false;
}

static bool refuse_unknown(const CredentialWork *work, GError **error)
{
    LinkEnd end = store_get_link_end(work->context->store, work->credential.digest);
    return work->is_link || end != LINK_UNKNOWN
               ? refuse_link(end, error)
               : fail(error, ERROR_ANONYMOUS,
                      "the credential is not known; check that it was copied whole, or create one "
                      "with `gpumeter credentials create`");
}

/* A link that has ended before its own time went with the credential that created it. */
static bool refuse_ended_link(const Context *context, const Credential *link, GError **error)
{
    LinkEnd end = store_get_link_end(context->store, link->digest);
    if (end == LINK_UNKNOWN)
        end = link->expires_ms <= context->now_ms ? LINK_EXPIRED : LINK_REVOKED;
    return refuse_link(end, error);
}

static bool find_credential(void *data, GError **error)
{
    CredentialWork *work = data;
    Store *store = work->context->store;
    Credential *credential = &work->credential;
    if (!store_get_credential(store, credential->digest, credential))
        return refuse_unknown(work, error);
    int64_t end_ms = access_end_ms(store, credential);
    if (credential->kind == CREDENTIAL_LINK && end_ms <= work->context->now_ms)
        return refuse_ended_link(work->context, credential, error);
    credential->expires_ms = end_ms;
    return work->context->now_ms < credential->expires_ms ||
           fail(error, ERROR_ANONYMOUS,
                "the credential has expired or was revoked; ask for a new one");
}

bool access_identify(Context *context, const char *secret, Caller *caller, GError **error)
{
    CredentialWork work = {context,
                           {.digest = digest_of_secret(secret)},
                           .is_link = g_str_has_prefix(secret, LINK_SECRET_PREFIX)};
    if (!store_read(context->store, find_credential, &work, error))
        return false;
    const Credential *credential = &work.credential;
    int role = text_choose(credential->role, role_names);
    if (role < 0)
        return fail(error, ERROR_ANONYMOUS,
                    "the credential's role is not known; create a new credential");
    bool is_bearer = credential->kind == CREDENTIAL_BEARER;
    *caller = (Caller){
        (Role)role,
        (CredentialKind)credential->kind,
        role == ROLE_TENANT ? g_strdup(credential->tenant) : NULL,
        g_strdup(credential->id),
        g_strdup(credential->kind == CREDENTIAL_LINK ? credential->parent : credential->id),
        is_bearer ? g_strconcat(CREDENTIAL_ACTOR_PREFIX, credential->id, NULL)
                  : g_strdup(credential->actor),
        credential->expires_ms,
        *credential->project ? g_strdup(credential->project) : NULL};
    return true;
}
