#include "server/api/routes.h"

#include "model/labels.h"
#include "platform/kernel/call.h"
#include "server/admin/registry.h"
#include "server/api/answer.h"
#include "server/api/arguments.h"
#include "server/api/identity.h"
#include "server/api/problem.h"
#include "server/api/services.h"
#include "server/api/shared.h"

enum {
    PARAMETERS_BYTES_MAX = 1 << 20,
    SERVICE_BODY_BYTES_MAX = 4 << 10,
    ANONYMOUS_REQUESTS_MAX = 32, /* at one time, from everybody */
};

/* What lasts from a request's head to its reply. */
typedef struct {
    Caller caller;
    Call *call; /* one of these two */
    const Service *service;
    Submission *submission;
    Api *counted_in; /* while it is among its tenant's requests */
} Visit;

/* Returns the new count. */
static int count_tenant_request(Api *api, const char *tenant, int change)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&api->lock);
    int count = GPOINTER_TO_INT(g_hash_table_lookup(api->tenant_requests, tenant)) + change;
    if (count > 0)
        g_hash_table_insert(api->tenant_requests, g_strdup(tenant), GINT_TO_POINTER(count));
    else
        g_hash_table_remove(api->tenant_requests, tenant);
    return count;
}

/* Requests with no credential count as those of one more tenant. */
static const char *counted_as(const Visit *visit)
{
    return visit->caller.tenant ? visit->caller.tenant : "";
}

static void visit_free(gpointer data)
{
    Visit *visit = data;
    if (visit->counted_in)
        count_tenant_request(visit->counted_in, counted_as(visit), -1);
    caller_clear(&visit->caller);
    g_clear_pointer(&visit->call, call_free);
    g_clear_pointer(&visit->submission, submission_free);
    g_free(visit);
}

/* On a match, gives the names and values of the route's {parameters} in turn. */
static GPtrArray *match_route(const char *route, char *const *segments)
{
    g_autoptr(GPtrArray) pairs = g_ptr_array_new_with_free_func(g_free);
    for (; *segments; segments++) {
        if (*route++ != '/')
            return NULL;
        size_t size = strcspn(route, "/");
        if (*route == '{') {
            g_ptr_array_add(pairs, g_strndup(route + 1, size - 2));
            g_ptr_array_add(pairs, g_strdup(*segments));
        } else if (strlen(*segments) != size || strncmp(route, *segments, size) != 0) {
            return NULL;
        }
        route += size;
    }
    return *route ? NULL : g_steal_pointer(&pairs);
}

/* The tenant of a request for ACCESS_ROUTE, which may be empty or have slashes; else NULL. */
static char *access_tenant(const Request *request)
{
    static const char start[] = "/api/v1/tenants/", end[] = "/access";
    const char *rest = g_str_has_prefix(request->path, start) ? request->path + strlen(start) : "";
    return text_equal(request->method, "GET") && g_str_has_suffix(rest, end)
               ? g_strndup(rest, strlen(rest) - strlen(end))
               : NULL;
}

static bool restrict_to_tenant(Call *call, const char *tenant, GError **error)
{
    if (!tenant)
        return true;
    if (!call_argument(call, "tenant"))
        return call_set(call, "tenant", tenant, error);
    return call_selects(call, "tenant", tenant) ||
           fail(error, ERROR_DENIED,
                "this credential is for another tenant; leave out the parameter tenant to read its "
                "own data");
}

static bool check_role(const Visit *visit, unsigned roles, GError **error)
{
    if (roles & 1U << visit->caller.role)
        return true;
    g_autoptr(GString) allowed = g_string_new(NULL);
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (roles & 1U << role)
            g_string_append_printf(allowed, "%s%s", allowed->len ? " or " : "", role_names[role]);
    return fail(error, ERROR_DENIED,
                "the role %s may not do this; use a credential with the role %s",
                role_names[visit->caller.role], allowed->str);
}

static bool check_project(const Visit *visit, bool honours_project, GError **error)
{
    return !visit->caller.project || honours_project ||
           fail(error, ERROR_DENIED,
                "this credential is limited to one project; use one for the whole tenant");
}

static bool complete(const Visit *visit, GBytes *parameters, GError **error)
{
    Call *call = visit->call;
    return (!parameters || g_bytes_get_size(parameters) == 0 ||
            arguments_from_json(call, parameters, error)) &&
           restrict_to_tenant(call, visit->caller.tenant, error) && call_is_complete(call, error);
}

static bool start_call(Request *request, const Operation *operation, GError **error)
{
    Visit *visit = request->data;
    request->route = operation->route;
    visit->call = call_new(operation);
    visit->call->caller = &visit->caller;
    return check_role(visit, operation->roles, error) &&
           check_project(visit, operation->honours_project, error);
}

/* Browsers and proxies rewrite a path with a value such as ".." or "a/b". The segment "-" therefore
 * stands for the query's parameter of that name, if the query has one. */
static void drop_values_in_query(GPtrArray *path_pairs, const GPtrArray *query)
{
    for (guint end = path_pairs->len; end > 0; end -= 2)
        for (guint i = 0; i < query->len; i += 2)
            if (text_equal(path_pairs->pdata[end - 1], "-") &&
                text_equal(path_pairs->pdata[end - 2], query->pdata[i])) {
                g_ptr_array_remove_range(path_pairs, end - 2, 2);
                break;
            }
}

static Reply admit_call(Request *request, const Operation *operation, GPtrArray *path_pairs)
{
    drop_values_in_query(path_pairs, request->query);
    const Visit *visit = request->data;
    bool takes_file = operation_takes_file(operation);
    g_autoptr(GError) error = NULL;
    return start_call(request, operation, &error) &&
                   (!takes_file || call_set(visit->call, "file", "body", &error)) &&
                   arguments_from_pairs(visit->call, path_pairs, &error) &&
                   arguments_from_pairs(visit->call, request->query, &error) &&
                   (!takes_file || complete(visit, NULL, &error))
               ? (Reply){0}
               : answer_refusal(visit->call, error);
}

static bool names_api_key(const char *parameter)
{
    return g_ascii_strcasecmp(parameter, "api-key") == 0 ||
           g_ascii_strcasecmp(parameter, "api_key") == 0 ||
           g_ascii_strcasecmp(parameter, "apikey") == 0;
}

/* The labels that a parameter gives, which the caller frees; NULL if it gives none. A label may be
 * a parameter by itself, under the heading that it has in a file. */
static char *labels_of_parameter(const char *name, const char *value)
{
    if (text_equal(name, "label"))
        return g_strdup(value);
    if (g_ascii_strcasecmp(name, LABEL_USER) == 0 || g_ascii_strcasecmp(name, LABEL_PROJECT) == 0)
        return labels_of_one(name, value);
    return g_str_has_prefix(name, LABEL_PREFIX) ? labels_of_one(name + strlen(LABEL_PREFIX), value)
                                                : NULL;
}

static bool read_access_label(Call *call, GString *labels, const char *text, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (labels_parse(labels, text, &cause))
        return call_set(call, "label", text, error);
    return fail(error, ERROR_USAGE, "%s: \"%s\" %s", call_label(call, "label").text,
                text_excerpt(text).text, cause->message);
}

static bool read_access_key(Call *call, const char *api_key, GError **error)
{
    const char *earlier = call_text(call, "api-key");
    if (!earlier)
        return call_set(call, "api-key", api_key, error);
    return text_equal(earlier, api_key) ||
           fail(error, ERROR_USAGE, "the check names two API keys; give one");
}

/* An empty value names nothing, since that is what a gateway's variable gives where it is unset. */
static bool read_access_query(Call *call, const GPtrArray *query, GError **error)
{
    g_autoptr(GString) labels = g_string_new(NULL);
    for (guint i = 0; i < query->len; i += 2) {
        const char *name = query->pdata[i], *value = query->pdata[i + 1];
        if (!*value)
            continue;
        g_autofree char *label = labels_of_parameter(name, value);
        if ((label && !read_access_label(call, labels, label, error)) ||
            (names_api_key(name) && !read_access_key(call, value, error)))
            return false;
    }
    return true;
}

/* A gateway takes any status but 200, 401 and 403 for a fault of its own, and may send other
 * parameters and headers along. So only the key and the labels are read, and what is wrong is
 * refused.
 */
static Reply admit_access(Request *request, const char *tenant)
{
    const Visit *visit = request->data;
    g_autoptr(GError) error = NULL;
    return start_call(request, &tenants_access_operation, &error) &&
                   call_set(visit->call, "tenant", tenant, &error) &&
                   read_access_query(visit->call, request->query, &error) &&
                   restrict_to_tenant(visit->call, visit->caller.tenant, &error)
               ? (Reply){0}
               : problem(403, "%s", error->message);
}

static Reply admit_service(Request *request, const Service *service)
{
    Visit *visit = request->data;
    visit->service = service;
    request->route = service->route;
    g_autoptr(GError) error = NULL;
    return check_role(visit, service->roles, &error) &&
                   check_project(visit, service->honours_project, &error)
               ? (Reply){0}
               : problem_of_error(error);
}

/* Whether the request has this method. If not, the method is added to `others`, for a 405 reply. */
static bool has_method(const Request *request, const char *method, GString *others)
{
    if (text_equal(method, request->method))
        return true;
    g_string_append_printf(others, "%s%s", others->len ? ", " : "", method);
    return false;
}

static Reply admit_route(Request *request)
{
    g_autofree char *tenant = access_tenant(request);
    if (tenant)
        return admit_access(request, tenant);
    g_autoptr(GString) methods = g_string_new(NULL);
    for (const Service *service = services; service->method; service++)
        if (text_equal(service->route, request->path) &&
            has_method(request, service->method, methods))
            return admit_service(request, service);
    for (const Operation *const *next = operations; *next; next++) {
        g_autoptr(GPtrArray) pairs =
            (*next)->route ? match_route((*next)->route, request->segments) : NULL;
        if (pairs && has_method(request, (*next)->method, methods))
            return admit_call(request, *next, pairs);
    }
    if (methods->len == 0)
        return problem(404, "there is no such route; " OPENAPI_ROUTE " lists them");
    Reply reply = problem(405, "this route takes %s, not %s", methods->str,
                          text_excerpt(request->method).text);
    reply_add_header(&reply, "Allow", methods->str);
    return reply;
}

static const Service *find_open_service(const Request *request)
{
    for (const Service *service = services; service->method; service++)
        if (!service->roles && text_equal(service->route, request->path) &&
            text_equal(service->method, request->method))
            return service;
    return NULL;
}

static Reply admit_anonymous(Request *request)
{
    Visit *visit = request->data;
    request->route = visit->service->route;
    visit->counted_in = request->server_data;
    return count_tenant_request(visit->counted_in, counted_as(visit), 1) > ANONYMOUS_REQUESTS_MAX
               ? problem_busy()
               : (Reply){0};
}

Reply routes_admit(Context *context, Request *request)
{
    Visit *visit = g_new0(Visit, 1);
    request->data = visit;
    request->free_data = visit_free;
    visit->service = find_open_service(request);
    if (visit->service)
        return admit_anonymous(request);
    g_autoptr(GError) error = NULL;
    if (!identity_find_caller(context, request, &visit->caller, &error))
        return identity_refusal(request, error);
    request->actor = visit->caller.actor;
    Reply refusal = admit_route(request);
    if (refusal.status || routes_lane(request) != LANE_PORTAL)
        return refusal;
    visit->counted_in = request->server_data;
    return count_tenant_request(visit->counted_in, visit->caller.tenant, 1) > TENANT_REQUESTS_MAX
               ? problem(429, "a tenant may have %d requests under way at once; try again",
                         TENANT_REQUESTS_MAX)
               : (Reply){0};
}

Lane routes_lane(const Request *request)
{
    const Visit *visit = request->data;
    const Operation *operation = visit->call ? visit->call->operation : NULL;
    if (operation == &tenants_access_operation)
        return LANE_ACCESS;
    if (visit->caller.tenant || (visit->service && !visit->service->roles))
        return LANE_PORTAL;
    if (!operation)
        return text_equal(request->method, "GET") ? LANE_REPORTS : LANE_CHANGES;
    if (call_is_on(visit->call, "dry-run"))
        return LANE_CHANGES;
    return operation->urgency == URGENCY_INGEST   ? LANE_INGEST
           : operation->store_use == STORE_READ   ? LANE_REPORTS
           : operation->roles & 1U << ROLE_VIEWER ? LANE_REPORTS
                                                  : LANE_CHANGES;
}

const char *routes_checked_tenant(const void *request)
{
    const Visit *visit = ((const Request *)request)->data;
    return call_text(visit->call, "tenant");
}

size_t routes_body_limit(const Request *request)
{
    const Visit *visit = request->data;
    const Call *call = visit->call;
    if (visit->service && visit->service->body_members && request->has_body)
        return SERVICE_BODY_BYTES_MAX;
    if (!call || call->operation == &tenants_access_operation)
        return 0;
    return operation_takes_file(call->operation) ? UPLOAD_BYTES_MAX
           : request->has_body                   ? PARAMETERS_BYTES_MAX
                                                 : 0;
}

Reply routes_answer(Context *context, Request *request)
{
    Visit *visit = request->data;
    if (visit->service)
        return visit->service->answer(context, request, &visit->caller);
    if (visit->call->operation == &import_events_operation && !call_is_on(visit->call, "dry-run")) {
        visit->submission = submission_read(context, request);
        return visit->submission->reply.status ? visit->submission->reply
                                               : answer_log_reason(context, visit->call);
    }
    g_autoptr(GError) error = NULL;
    return operation_takes_file(visit->call->operation) || complete(visit, request->body, &error)
               ? answer_call(context, request, visit->call)
               : answer_refusal(visit->call, error);
}

void routes_answer_access(Context *context, Request *const *requests, size_t count, Reply *replies)
{
    Fetched shared = {0};
    g_autoptr(GHashTable) answered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < count; i++) {
        Call *call = ((Visit *)requests[i]->data)->call;
        char *question = g_strconcat(call_text_or_empty(call, "api-key"), "\n",
                                     call_text_or_empty(call, "label"), NULL);
        const Reply *same = g_hash_table_lookup(answered, question);
        call->shared = &shared;
        replies[i] = same ? (Reply){same->status, same->content_type, .text = g_strdup(same->text)}
                          : routes_answer(context, requests[i]);
        call->shared = NULL;
        g_hash_table_insert(answered, question, &replies[i]);
    }
    if (shared.data)
        shared.free(shared.data);
}

Submission *routes_submission(const Request *request)
{
    return ((const Visit *)request->data)->submission;
}
