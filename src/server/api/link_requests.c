#include "server/api/link_requests.h"

#include "platform/notify/link_request.h"
#include "platform/notify/link_requests_flow.h"
#include "server/api/problem.h"
#include "server/api/request_body.h"

#define FORWARDED_FOR "X-Forwarded-For"

Reply link_requests_show_options(Context *context, const Request *request G_GNUC_UNUSED,
                                 const Caller *caller G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;
    bool are_offered = false;
    if (!link_requests_are_offered(context, &are_offered, &error))
        return problem_of_error(error);
    json_auto_t *body =
        json_pack("{sb si}", "links_by_email", are_offered, "link_minutes", EMAILED_LINK_MINUTES);
    return (Reply){200, "application/json", .text = json_dumps(body, 0)};
}

/* If the header came twice, the first may be the client's own. */
static ShortText client_of(const Context *context, const Request *request)
{
    bool is_single = request_count_headers(request, FORWARDED_FOR) == 1;
    return link_request_client(request_client(request).text,
                               is_single ? request_header(request, FORWARDED_FOR) : NULL,
                               context->settings.proxy_count);
}

Reply link_requests_take(Context *context, const Request *request,
                         const Caller *caller G_GNUC_UNUSED)
{
    json_auto_t *body = request_body_json(request);
    const char *address = json_string_value(json_object_get(body, "email"));
    if (!address)
        return problem(400,
                       "the body must be application/json, with the address as its member email");
    g_autoptr(GError) error = NULL;
    if (link_requests_add(context, address, client_of(context, request).text, &error))
        return (Reply){204, .constant = ""};
    if (!g_error_matches(error, ERROR_DOMAIN, ERROR_LIMIT))
        return problem_of_error(error);
    Reply reply = problem(429, "%s", error->message);
    reply.retry_after_seconds = LINK_REQUESTS_WINDOW_MS / SECOND_MS;
    return reply;
}
