#include "server/api/services.h"

#include "platform/kernel/operation.h"
#include "server/api/answer_links.h"
#include "server/api/declarations.h"
#include "server/api/identity.h"
#include "server/api/link_requests.h"
#include "server/api/openapi.h"
#include "server/api/problem.h"
#include "server/api/progress.h"
#include "server/api/shared.h"

static Reply describe_api(Context *context G_GNUC_UNUSED, const Request *request G_GNUC_UNUSED,
                          const Caller *caller G_GNUC_UNUSED)
{
    return (Reply){200, "application/json", .text = openapi_document(services)};
}

static Reply give_metrics(Context *context, const Request *request,
                          const Caller *caller G_GNUC_UNUSED)
{
    const Api *api = request->server_data;
    int64_t start_ms = clock_monotonic_ms();
    g_autofree char *of_store = recent_get(api->recent, METRICS_ROUTE);
    if (!of_store) {
        g_autoptr(GError) error = NULL;
        of_store = metrics_of_store(context, &error);
        if (!of_store)
            return problem_of_error(error);
        recent_put(api->recent, METRICS_ROUTE, of_store, start_ms);
    }
    g_autofree char *of_server = metrics_of_server(api->metrics);
    return (Reply){200, METRICS_MEDIA_TYPE, .text = g_strconcat(of_server, of_store, NULL)};
}

const Service services[] = {
    {"GET", OPENAPI_ROUTE, "Describe every route", (1U << ROLE_COUNT) - 1, "application/json", NULL,
     describe_api, .honours_project = true},
    {"GET", DECLARATIONS_ROUTE, "Describe each operation's parameters, for the console's forms",
     FOR_READERS_AND_THE_TENANT, "application/json", "data:array", declarations_answer,
     .honours_project = true},
    {"GET", PROGRESS_ROUTE,
     "Show how far the import with the same header " PROGRESS_HEADER " has come", FOR_READERS,
     "application/json", PROGRESS_MEMBERS, progress_answer},
    {"GET", METRICS_ROUTE, "Give metrics to Prometheus", FOR_READERS, METRICS_MEDIA_TYPE, NULL,
     give_metrics},
    {"POST", LOGIN_ROUTE, "Log a browser in, with a credential or the secret of a link",
     FOR_READERS_AND_THE_TENANT, "application/json", LOGIN_MEMBERS, identity_start_login,
     .honours_project = true},
    {"GET", LOGIN_ROUTE, "Show the caller's role, tenant and currency, and the store's time zone",
     FOR_READERS_AND_THE_TENANT, "application/json", LOGIN_MEMBERS, identity_show_login,
     .honours_project = true},
    {"DELETE", LOGIN_ROUTE, "Log a browser out", FOR_READERS_AND_THE_TENANT, NULL, NULL,
     identity_end_login, .honours_project = true},
    {"GET", LOGIN_OPTIONS_ROUTE, "Say whether a tenant can ask for a login link by email", 0,
     "application/json", "links_by_email:boolean link_minutes:integer", link_requests_show_options},
    {"POST", LINK_REQUESTS_ROUTE, "Email a login link to an address, if a tenant has that address",
     0, NULL, NULL, link_requests_take, "email:string"},
    {"POST", ANSWER_PREVIEW_ROUTE, "Show what the link of an answer would do, and change nothing",
     0, "application/json", ANSWER_LINK_MEMBERS, answer_links_preview, ANSWER_LINK_BODY},
    {"POST", ANSWER_CONFIRM_ROUTE, "Give the answer that a link stands for", 0, "application/json",
     ANSWER_LINK_MEMBERS, answer_links_confirm, ANSWER_LINK_BODY},
    {0},
};
