#include "platform/access/sign_on.h"

#include "model/name.h"
#include "record/signing.h"

#include <sodium.h>

#define BASIC "Basic "

enum {
    /* Evidence names its sender, and a name there has a limit. */
    USER_BYTES_MAX = NAME_BYTES_MAX - (sizeof SIGN_ON_ACTOR_PREFIX - 1),
};

/* Without the spaces around each name, and without empty names. */
static GStrv split_groups(const char *groups)
{
    g_auto(GStrv) parts = g_strsplit(groups, ",", -1);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (char **part = parts; *part; part++)
        if (*g_strstrip(*part))
            g_strv_builder_add(names, *part);
    return g_strv_builder_end(names);
}

static bool share_a_group(const char *mapped, const char *groups)
{
    g_auto(GStrv) wanted = split_groups(mapped), given = split_groups(groups);
    for (char **name = wanted; *name; name++)
        if (g_strv_contains((const char *const *)given, *name))
            return true;
    return false;
}

static bool check_groups(const char *groups, GError **error)
{
    return !g_regex_match_simple("(^|,)\\s*(ou|dc)=", groups, G_REGEX_CASELESS, 0) ||
           fail(error, ERROR_USAGE,
                "\"%s\" looks like an LDAP name. Commas separate groups, so each of its parts "
                "would be a group. Give the group's short name, and have the provider send that.",
                text_excerpt(groups).text);
}

bool sign_on_check(const SignOn *sign_on, GError **error)
{
    if (strlen(sign_on->secret) < SIGN_ON_SECRET_BYTES_MIN ||
        !g_regex_match_simple("^[!-~]+$", sign_on->secret, 0, 0))
        return fail(error, ERROR_USAGE,
                    "The secret of single sign-on must be at least %d ASCII characters, with no "
                    "spaces. Make one with `openssl rand -hex 32`.",
                    SIGN_ON_SECRET_BYTES_MIN);
    g_autofree char *mapped = g_strconcat(sign_on->admin_groups, ",", sign_on->viewer_groups, NULL);
    g_auto(GStrv) names = split_groups(mapped);
    if (!*names)
        return fail(error, ERROR_USAGE,
                    "Missing `--admin-groups` or `--viewer-groups`: single sign-on lets in only "
                    "the members of those groups.");
    const char *scheme = g_uri_peek_scheme(sign_on->logout_url);
    if (!g_regex_match_simple("^[!-~]+$", sign_on->logout_url, 0, 0) ||
        (scheme && !text_equal(scheme, "http") && !text_equal(scheme, "https")))
        return fail(error, ERROR_USAGE,
                    "`--logout-url %s` is not valid. Give a path such as /oauth2/sign_out, or a "
                    "URL that starts with https://.",
                    text_excerpt(sign_on->logout_url).text);
    return check_groups(sign_on->admin_groups, error) &&
           check_groups(sign_on->viewer_groups, error);
}

/* Digests are compared, so the time taken shows neither the secret nor its length. */
static bool is_secret(const SignOn *sign_on, Blob given)
{
    Digest left = digest_of(NO_KEY, given),
           right = digest_of(NO_KEY, blob_of_text(sign_on->secret));
    return sodium_memcmp(&left, &right, sizeof left) == 0;
}

/* The user's name comes first and may have colons, so the password is found by its length. */
static bool has_secret_as_password(const SignOn *sign_on, const char *authorization)
{
    if (g_ascii_strncasecmp(authorization, BASIC, strlen(BASIC)) != 0)
        return false;
    gsize size = 0, secret_size = strlen(sign_on->secret);
    g_autofree guchar *pair = g_base64_decode(authorization + strlen(BASIC), &size);
    return size > secret_size && pair[size - secret_size - 1] == ':' &&
           is_secret(sign_on, (Blob){pair + size - secret_size, secret_size});
}

bool sign_on_is_from_proxy(const SignOn *sign_on, const char *secret_header,
                           const char *authorization)
{
    return (secret_header && is_secret(sign_on, blob_of_text(secret_header))) ||
           (authorization && has_secret_as_password(sign_on, authorization));
}

bool sign_on_identify(const SignOn *sign_on, const char *user, const char *groups, Caller *caller,
                      GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!long_name_check(user, USER_BYTES_MAX, &cause))
        return fail(error, ERROR_DENIED, "the name \"%s\" in the header %s %s",
                    text_excerpt(user).text, sign_on->user_header, cause->message);
    if (text_is_empty(groups))
        return fail(error, ERROR_DENIED,
                    "You are signed in as %s, but the sign-on proxy names none of your groups. "
                    "Ask an administrator to add you to a group that may use gpumeter.",
                    user);
    bool is_admin = share_a_group(sign_on->admin_groups, groups);
    if (!is_admin && !share_a_group(sign_on->viewer_groups, groups))
        return fail(error, ERROR_DENIED,
                    "You are signed in as %s, but none of your groups (%s) has a role here. Ask "
                    "an administrator to add you to a group that may use gpumeter.",
                    user, text_excerpt(groups).text);
    *caller = (Caller){is_admin ? ROLE_ADMIN : ROLE_VIEWER,
                       CREDENTIAL_SIGN_ON,
                       .credential_id = g_strdup(""),
                       .parent_id = g_strdup(""),
                       .actor = g_strconcat(SIGN_ON_ACTOR_PREFIX, user, NULL),
                       .expires_ms = NEVER_MS};
    return true;
}
