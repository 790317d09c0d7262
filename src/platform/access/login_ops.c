#include "model/name.h"
#include "platform/access/access_flow.h"
#include "platform/access/project_call.h"
#include "platform/db/transaction.h"
#include "platform/kernel/call.h"
#include "platform/kernel/credentials_sql.h"
#include "platform/tenants/tenants_call.h"

#define DEFAULT_CONSOLE_URL "http://" DEFAULT_ADDRESS
#define USER_PREFIX "console:"

enum {
    LINK_MINUTES_MAX = 24 * 60,
    /* Evidence names its sender, and a name there has a limit. */
    USER_BYTES_MAX = NAME_BYTES_MAX - (sizeof USER_PREFIX - 1),
};

static const char *const roles[] = {"admin", "viewer", "tenant", NULL};

static bool find_tenant(void *call, GError **error)
{
    Tenant tenant;
    return call_tenant(call, &tenant, error);
}

static const char *console_url(const Call *call)
{
    const char *given = call_text(call, "url"), *set = call->context->settings.console_url.text;
    return given ? given : *set ? set : call->origin ? call->origin : DEFAULT_CONSOLE_URL;
}

static bool check_link(Call *call, const char *role, GError **error)
{
    if (text_equal(role, role_names[ROLE_TENANT]) != (call_argument(call, "tenant") != NULL))
        return fail(error, ERROR_USAGE,
                    "`%s` goes with the role tenant, and with no other. Give both, or neither.",
                    call_label(call, "tenant").text);
    /* A site that fails to name its tenant must not thereby let a customer in as an admin. */
    if (call->caller && !call_argument(call, "tenant") && !call_argument(call, "role"))
        return fail(error, ERROR_USAGE,
                    "Missing `tenant` or `role`: give a tenant for a link to its portal, or a role "
                    "for a link to the operators' console.");
    if (call_argument(call, "minutes")->count > LINK_MINUTES_MAX)
        return fail(error, ERROR_USAGE, "%s: \"%s\" is above the limit of %d, which is one day",
                    call_label(call, "minutes").text, text_excerpt(call_text(call, "minutes")).text,
                    LINK_MINUTES_MAX);
    g_autoptr(GError) cause = NULL;
    if (!long_name_check(call_text_or_empty(call, "user"), USER_BYTES_MAX, &cause))
        return fail(error, ERROR_USAGE, "%s: \"%s\" %s", call_label(call, "user").text,
                    text_excerpt(call_text(call, "user")).text, cause->message);
    if (!access_is_console_url(console_url(call)))
        return fail(
            error, ERROR_USAGE,
            "the console's URL \"%s\" is not valid; write it like https://meter.example.com",
            text_excerpt(console_url(call)).text);
    return !call_argument(call, "tenant") ||
           store_read(call->context->store, find_tenant, call, error);
}

static bool make_link(Call *call, GError **error)
{
    const Argument *chosen = call_argument(call, "role");
    const char *tenant = call_text_or_empty(call, "tenant"), *user = call_text(call, "user");
    const char *role =
        chosen ? roles[chosen->choice] : role_names[*tenant ? ROLE_TENANT : ROLE_ADMIN];
    if (!project_check(call, error) || !check_link(call, role, error))
        return false;
    g_autofree char *actor = user ? g_strconcat(USER_PREFIX, user, NULL) : g_strdup(call->actor);
    Credential link = {.role = role,
                       .tenant = tenant,
                       .node = "",
                       .uses_left = 1,
                       .expires_ms =
                           call->now_ms + call_argument(call, "minutes")->count * MINUTE_MS,
                       .kind = CREDENTIAL_LINK,
                       .parent = call->caller ? call->caller->parent_id : "",
                       .actor = actor,
                       .project = call_text(call, "project")};
    g_autofree char *secret = access_create_credential(call->context, link, error);
    if (!secret)
        return false;
    g_autofree char *page = g_uri_escape_string(call_text_or_empty(call, "page"), "/", false);
    g_autofree char *start = access_link_url(console_url(call), secret),
                    *url = g_strconcat(start, *page ? "&page=" : "", page, NULL);
    return call_cells(call, TEXT_CELL(url),
                      TIME_CELL(link.expires_ms, call->context->settings.zone));
}

static const Parameter parameters[] = {
    {"tenant", PARAMETER_NAME, "link to this tenant's portal, instead of the operators' console"},
    PROJECT_PARAMETER,
    {"role", PARAMETER_CHOICE,
     "the login's role; by default tenant if a tenant is given, and otherwise, on the command "
     "line, admin",
     roles},
    {"user", PARAMETER_NAME, "the person's name in the audit log; by default your own"},
    {"minutes", PARAMETER_COUNT, "the minutes within which the link must be opened",
     .default_text = "10"},
    {"url", PARAMETER_NAME,
     "the URL at which browsers reach the server; by default the setting console_url"},
    {"page", PARAMETER_NAME, "the page to open first, such as /invoices"},
    {0},
};

const Operation login_operation = {
    .command = "login",
    .summary = "Create a link that logs one browser in to the console, or to a tenant's portal",
    .method = "POST",
    .route = "/api/v1/links",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_NONE,
    .parameters = parameters,
    .columns = (const Column[]){{"url"}, {"expires", COLUMN_TIME}, {0}},
    .shown = SHOWN_BARE,
    .handle = make_link,
};
