#include "server/api/identity.h"

#include "platform/access/access_flow.h"
#include "platform/db/transaction.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenants_sql.h"
#include "server/api/problem.h"
#include "server/api/shared.h"

#include <sodium.h>

#define BEARER "Bearer "

static const SignOn *sign_on_of(const Request *request)
{
    return ((const Api *)request->server_data)->sign_on;
}

/* The person whom the sign-on proxy names, or NULL. */
static const char *signed_on_user(const Request *request)
{
    const SignOn *sign_on = sign_on_of(request);
    const char *user = sign_on ? request_header(request, sign_on->user_header) : NULL;
    return !text_is_empty(user) &&
                   sign_on_is_from_proxy(sign_on, request_header(request, SIGN_ON_SECRET_HEADER),
                                         request_header(request, "Authorization"))
               ? user
               : NULL;
}

/* The value of CSRF_HEADER for a login. Only a page that can read the server's replies learns it.
 */
static ShortText csrf_of(const char *login_secret)
{
    g_autofree char *labelled = g_strconcat("csrf ", login_secret, NULL);
    return digest_format(digest_of(NO_KEY, blob_of_text(labelled)));
}

/* For a signed-on person, the proxy's secret and the person's name serve as a login's secret. The
 * caller frees it. */
static char *sign_on_login_secret(const Request *request, const Caller *caller)
{
    return g_strconcat(sign_on_of(request)->secret, " ", caller->actor, NULL);
}

static bool check_csrf(const Request *request, const char *login_secret, GError **error)
{
    const char *given = request_header(request, CSRF_HEADER);
    ShortText wanted = csrf_of(login_secret);
    return text_equal(request->method, "GET") ||
           (given && strlen(given) == strlen(wanted.text) &&
            sodium_memcmp(given, wanted.text, strlen(given)) == 0) ||
           fail(error, ERROR_DENIED,
                "a change made with a login needs the header " CSRF_HEADER
                "; its value is the member csrf of GET " LOGIN_ROUTE);
}

static bool identify_browser(Context *context, const Request *request, const char *secret,
                             Caller *caller, GError **error)
{
    if (!access_identify(context, secret, caller, error))
        return false;
    if (caller->kind != CREDENTIAL_LOGIN)
        return fail(error, ERROR_ANONYMOUS, "the cookie is not a login; log in again");
    return check_csrf(request, secret, error);
}

/* A proxy that adds its header to the client's, and does not replace it, would let people choose
 * their own names and groups. */
static bool identify_signed_on(const Request *request, const char *user, Caller *caller,
                               GError **error)
{
    const SignOn *sign_on = sign_on_of(request);
    if (request_count_headers(request, sign_on->user_header) > 1 ||
        request_count_headers(request, sign_on->groups_header) > 1)
        return fail(error, ERROR_DENIED,
                    "the header %s or %s came twice; the sign-on proxy must send each once, in "
                    "place of the client's",
                    sign_on->user_header, sign_on->groups_header);
    if (!sign_on_identify(sign_on, user, request_header(request, sign_on->groups_header), caller,
                          error))
        return false;
    g_autofree char *secret = sign_on_login_secret(request, caller);
    return check_csrf(request, secret, error);
}

static bool refuse_anonymous(const Request *request, GError **error)
{
    const SignOn *sign_on = sign_on_of(request);
    if (sign_on && request_header(request, sign_on->user_header))
        return fail(error, ERROR_ANONYMOUS,
                    "the header %s is ignored, because it is empty or came without the sign-on "
                    "proxy's secret",
                    sign_on->user_header);
    return fail(error, ERROR_ANONYMOUS,
                "the request has no credential; send the header Authorization: Bearer "
                "CREDENTIAL, with one from `gpumeter credentials create`");
}

bool identity_find_caller(Context *context, const Request *request, Caller *caller, GError **error)
{
    const char *header = request_header(request, "Authorization"),
               *cookie = request_cookie(request, LOGIN_COOKIE), *user = signed_on_user(request);
    bool logs_in = text_equal(request->method, "POST") && text_equal(request->path, LOGIN_ROUTE);
    if (user && logs_in)
        return fail(error, ERROR_DENIED,
                    "This address is for single sign-on. Open the link at the address that "
                    "tenants use, which is the setting console_url.");
    if (!header || g_ascii_strncasecmp(header, BEARER, strlen(BEARER)) != 0)
        return user     ? identify_signed_on(request, user, caller, error)
               : cookie ? identify_browser(context, request, cookie, caller, error)
                        : refuse_anonymous(request, error);
    g_autofree char *secret = g_strstrip(g_strdup(header + strlen(BEARER)));
    if (!access_identify(context, secret, caller, error))
        return false;
    return caller->kind == CREDENTIAL_BEARER || (caller->kind == CREDENTIAL_LINK && logs_in) ||
           fail(error, ERROR_ANONYMOUS,
                "this secret is a browser's link or login; a program needs a credential from "
                "`gpumeter credentials create`");
}

Reply identity_refusal(const Request *request, const GError *error)
{
    if (!signed_on_user(request))
        return problem_of_error(error);
    json_auto_t *members = json_pack("{ss}", "logout_url", sign_on_of(request)->logout_url);
    return problem_with(problem_of_error(error), members);
}

/* A client that lies here harms only itself. */
static bool came_over_tls(const Request *request)
{
    const char *forwarded = request_header(request, "X-Forwarded-Proto"),
               *origin = request_header(request, "Origin");
    return request->has_tls || (forwarded && g_str_has_prefix(forwarded, "https")) ||
           (origin && g_str_has_prefix(origin, "https:"));
}

char *identity_origin(const Request *request)
{
    const char *host = request_header(request, "Host");
    return host && g_str_is_ascii(host)
               ? g_strconcat(came_over_tls(request) ? "https://" : "http://", host, NULL)
               : NULL;
}

typedef struct {
    Store *store;
    const char *id;
    const Language *language;
} TenantLanguage;

static bool read_language(void *data, GError **error G_GNUC_UNUSED)
{
    TenantLanguage *own = data;
    Tenant tenant;
    if (store_get_tenant(own->store, own->id, &tenant))
        own->language = language_find(tenant.language, NULL);
    return true;
}

/* Null for an operator, or for a tenant with no language of its own. It is only a default, so it is
 * also null if it cannot be read. */
static json_t *tenant_language(Context *context, const Caller *caller)
{
    TenantLanguage own = {context->store, caller->tenant};
    return caller->tenant && store_read(context->store, read_language, &own, NULL) && own.language
               ? json_string(own.language->code)
               : json_null();
}

static Reply describe(Context *context, const Request *request, const Caller *caller,
                      const char *login_secret)
{
    const Settings *settings = &context->settings;
    const Currency *currency =
        caller->tenant ? tenant_currency(context, caller->tenant) : &settings->store_currency;
    json_auto_t *body = json_pack(
        "{ss ss? ss? ss? ss si ss ss sb ss}", "role", role_names[caller->role], "tenant",
        caller->tenant, "csrf", login_secret ? csrf_of(login_secret).text : NULL, "expires",
        caller->kind == CREDENTIAL_LOGIN ? instant_format(caller->expires_ms, settings->zone).text
                                         : NULL,
        "currency", currency->code, "minor_places", currency->minor_places, "timezone",
        zone_name(settings->zone), "language", settings->language->code, "simulated",
        settings->simulated, "version", VERSION);
    json_object_set_new(body, "has_sign", json_boolean(currency->sign));
    json_object_set_new(body, "is_unit", json_boolean(currency->is_unit));
    json_object_set_new(body, "tenant_language", tenant_language(context, caller));
    json_object_update_new(body, json_pack("{ss?}", "project", caller->project));
    bool is_signed_on = caller->kind == CREDENTIAL_SIGN_ON;
    json_object_update_new(
        body,
        json_pack("{ss? ss? ss?}", "user",
                  is_signed_on ? caller->actor + strlen(SIGN_ON_ACTOR_PREFIX) : NULL, "logout_url",
                  is_signed_on ? sign_on_of(request)->logout_url : NULL, "console_url",
                  *settings->console_url.text ? settings->console_url.text : NULL));
    return (Reply){200, "application/json", .text = json_dumps(body, 0)};
}

static Reply with_cookie(Reply reply, const Request *request, const char *secret)
{
    g_autofree char *cookie = g_strdup_printf(
        LOGIN_COOKIE "=%s; Path=/; Max-Age=%d; HttpOnly; SameSite=Strict%s", secret,
        *secret ? (int)(LOGIN_LENGTH_MS / SECOND_MS) : 0, came_over_tls(request) ? "; Secure" : "");
    reply_add_header(&reply, "Set-Cookie", cookie);
    return reply;
}

Reply identity_start_login(Context *context, const Request *request, const Caller *caller)
{
    if (caller->kind == CREDENTIAL_LOGIN)
        return problem(403, "a login cannot prolong itself; log in with a credential or a link");
    g_autoptr(GError) error = NULL;
    g_autofree char *secret = access_start_login(context, caller, &error);
    g_auto(Caller) login = {0};
    return secret && access_identify(context, secret, &login, &error)
               ? with_cookie(describe(context, request, &login, secret), request, secret)
               : problem_of_error(error);
}

Reply identity_show_login(Context *context, const Request *request, const Caller *caller)
{
    g_autofree char *secret =
        caller->kind == CREDENTIAL_SIGN_ON ? sign_on_login_secret(request, caller)
        : caller->kind == CREDENTIAL_LOGIN ? g_strdup(request_cookie(request, LOGIN_COOKIE))
                                           : NULL;
    return describe(context, request, caller, secret);
}

Reply identity_end_login(Context *context, const Request *request, const Caller *caller)
{
    g_autoptr(GError) error = NULL;
    return access_end_login(context, caller, &error)
               ? with_cookie((Reply){204, .constant = ""}, request, "")
               : problem_of_error(error);
}
