#include "api/routes.h"

#include "api/cloud_events.h"
#include "api/openapi.h"
#include "api/problem.h"

#include <errno.h>

#define BEARER "Bearer "

enum {
    UPLOAD_BYTES_MAX = 64 << 20,
    PARAMETERS_BYTES_MAX = 1 << 20
};

/* What lasts from a request's head to its body. */
typedef struct {
    Caller caller;
    Call *call;
} Admission;

static void admission_free(gpointer data)
{
    Admission *admission = data;
    caller_clear(&admission->caller);
    g_clear_pointer(&admission->call, call_free);
    g_free(admission);
}

static bool identify(Context *context, const Request *request, Caller *caller, GError **error)
{
    const char *header = request_header(request, "Authorization");
    if (!header || g_ascii_strncasecmp(header, BEARER, strlen(BEARER)) != 0)
        return fail(error, ERROR_ANONYMOUS, "this needs the header Authorization: Bearer TOKEN");
    g_autofree char *secret = g_strstrip(g_strdup(header + strlen(BEARER)));
    return access_identify(context, secret, caller, error);
}

/* On a match, gives the names and values of the route's {parameters} in turn. */
static GPtrArray *match_route(const char *route, const char *path)
{
    g_auto(GStrv) wanted = g_strsplit(route, "/", -1);
    g_auto(GStrv) given = g_strsplit(path, "/", -1);
    g_autoptr(GPtrArray) pairs = g_ptr_array_new_with_free_func(g_free);
    if (g_strv_length(wanted) != g_strv_length(given))
        return NULL;
    for (size_t i = 0; wanted[i]; i++) {
        if (wanted[i][0] == '{') {
            g_ptr_array_add(pairs, g_strndup(wanted[i] + 1, strlen(wanted[i]) - 2));
            g_ptr_array_add(pairs, g_strdup(given[i]));
        } else if (!text_equal(wanted[i], given[i])) {
            return NULL;
        }
    }
    return g_steal_pointer(&pairs);
}

char *routes_access_tenant(const Request *request)
{
    static const char start[] = "/api/v1/tenants/", end[] = "/access";
    const char *rest = g_str_has_prefix(request->path, start) ? request->path + strlen(start) : "";
    return text_equal(request->method, "GET") && g_str_has_suffix(rest, end)
               ? g_strndup(rest, strlen(rest) - strlen(end))
               : NULL;
}

static bool set_all(Call *call, const GPtrArray *pairs, GError **error)
{
    for (guint i = 0; i < pairs->len; i += 2) {
        g_autofree char *name = g_strdelimit(g_strdup(pairs->pdata[i]), "_", '-');
        if (!call_set(call, name, pairs->pdata[i + 1], error))
            return false;
    }
    return true;
}

static bool hold_to_tenant(Call *call, const char *tenant, GError **error)
{
    if (!tenant)
        return true;
    if (!call_argument(call, "tenant"))
        return call_set(call, "tenant", tenant, error);
    return call_selects(call, "tenant", tenant) ||
           fail(error, ERROR_DENIED, "this token is for another tenant");
}

static bool check_role(const Admission *admission, GError **error)
{
    return admission->call->operation->roles & 1U << admission->caller.role ||
           fail(error, ERROR_DENIED, "the role %s may not do this",
                role_names[admission->caller.role]);
}

static bool admit(const Admission *admission, const GPtrArray *path_pairs, const Request *request,
                  GError **error)
{
    Call *call = admission->call;
    return check_role(admission, error) &&
           (!operation_takes_file(call->operation) || call_set(call, "file", "body", error)) &&
           set_all(call, path_pairs, error) && set_all(call, request->query, error);
}

/* The caller frees the value as a flag would spell it. A list of strings is joined by commas. */
static char *json_spelling(const json_t *value)
{
    if (json_is_string(value))
        return g_strdup(json_string_value(value));
    if (!json_is_array(value)) /* Fifteen digits give back the decimal that was written. */
        return json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(value); i++) {
        g_autofree char *item = json_dumps(json_array_get(value, i), JSON_ENCODE_ANY);
        const char *text = json_string_value(json_array_get(value, i));
        g_string_append_printf(list, "%s%s", i ? "," : "", text ? text : item);
    }
    return g_string_free(list, false);
}

static bool set_from_json(Call *call, GBytes *body, GError **error)
{
    json_error_t fault;
    json_auto_t *object = json_loadb(g_bytes_get_data(body, NULL), g_bytes_get_size(body),
                                     JSON_REJECT_DUPLICATES, &fault);
    if (!json_is_object(object))
        return fail(error, ERROR_USAGE, "the body must be a JSON object of parameters%s%s",
                    object ? "" : ": ", object ? "" : text_excerpt(fault.text).text);
    g_autoptr(GPtrArray) pairs = g_ptr_array_new_with_free_func(g_free);
    for (void *next = json_object_iter(object); next; next = json_object_iter_next(object, next)) {
        const json_t *value = json_object_iter_value(next);
        if (json_is_object(value))
            return fail(error, ERROR_USAGE, "%s is an object",
                        text_excerpt(json_object_iter_key(next)).text);
        if (json_is_null(value) || (json_is_array(value) && json_array_size(value) == 0))
            continue;
        g_ptr_array_add(pairs, g_strdup(json_object_iter_key(next)));
        g_ptr_array_add(pairs, json_spelling(value));
    }
    return set_all(call, pairs, error);
}

static bool complete(const Admission *admission, GBytes *parameters, GError **error)
{
    Call *call = admission->call;
    return (!parameters || g_bytes_get_size(parameters) == 0 ||
            set_from_json(call, parameters, error)) &&
           hold_to_tenant(call, admission->caller.tenant, error) && call_is_complete(call, error);
}

static Reply refuse_route(const Request *request, const GString *methods)
{
    if (methods->len == 0)
        return problem(404, "there is no such route; " OPENAPI_ROUTE " lists them");
    Reply reply = problem(405, "this route takes %s, not %s", methods->str,
                          text_excerpt(request->method).text);
    reply_add_header(&reply, "Allow", methods->str);
    return reply;
}

/* A gateway takes any status but 200, 401 and 403 for a fault of its own, and sends its client's
 * query and headers along. So those are not read, and what cannot be a tenant is refused. */
static Reply answer_access(Context *context, Request *request, const char *tenant)
{
    Admission *admission = request->data;
    g_autoptr(GError) error = NULL;
    admission->call = call_new(&tenants_access_operation);
    admission->call->caller = &admission->caller;
    if (!check_role(admission, &error) || !call_set(admission->call, "tenant", tenant, &error))
        return problem(403, "%s", error->message);
    return routes_finish(context, request);
}

Reply routes_start(Context *context, Request *request)
{
    Admission *admission = g_new0(Admission, 1);
    request->data = admission;
    request->free_data = admission_free;
    g_autoptr(GError) error = NULL;
    if (!identify(context, request, &admission->caller, &error))
        return problem_of_error(error);
    if (text_equal(request->path, OPENAPI_ROUTE) && text_equal(request->method, "GET"))
        return (Reply){200, "application/json", .text = openapi_document()};

    g_autofree char *tenant = routes_access_tenant(request);
    if (tenant)
        return answer_access(context, request, tenant);

    g_autoptr(GString) methods = g_string_new(NULL);
    for (const Operation *const *next = operations; *next; next++) {
        const Operation *operation = *next;
        g_autoptr(GPtrArray) pairs =
            operation->route ? match_route(operation->route, request->path) : NULL;
        if (!pairs)
            continue;
        if (!text_equal(operation->method, request->method)) {
            g_string_append_printf(methods, "%s%s", methods->len ? ", " : "", operation->method);
            continue;
        }
        admission->call = call_new(operation);
        admission->call->caller = &admission->caller;
        bool takes_file = operation_takes_file(operation);
        if (!admit(admission, pairs, request, &error) ||
            (takes_file && !complete(admission, NULL, &error)))
            return problem_of_error(error);
        return takes_file || request->has_body ? (Reply){0} : routes_finish(context, request);
    }
    return refuse_route(request, methods);
}

size_t routes_body_limit(const Request *request)
{
    const Admission *admission = request->data;
    return operation_takes_file(admission->call->operation) ? UPLOAD_BYTES_MAX
                                                            : PARAMETERS_BYTES_MAX;
}

static Reply take_events(Call *call, const Request *request)
{
    g_autoptr(GBytes) events = events_of_request(request);
    g_autoptr(GError) error = NULL;
    call->file = (InputFile){.name = "the body", .content = events};
    return call_run(call, &error) ? (Reply){204, .text = g_strdup("")} : problem_of_error(error);
}

/* Rows go to a file: memory stays flat, a slow client holds no snapshot open, and a failure part
 * of the way through can still be told by its status. */
Reply routes_finish(Context *context, Request *request)
{
    static const char *const media_types[] = {[FORMAT_TABLE] = "text/plain; charset=utf-8",
                                              [FORMAT_CSV] = "text/csv; charset=utf-8",
                                              [FORMAT_JSON] = "application/json"};
    const Admission *admission = request->data;
    Call *call = admission->call;
    g_autoptr(GError) error = NULL;
    if (!operation_takes_file(call->operation) && !complete(admission, request->body, &error))
        return problem_of_error(error);
    call->format = FORMAT_JSON;
    call->actor = admission->caller.actor;
    call->now_ms = context->now_ms;
    call->context = context;
    if (call->operation == &import_events_operation)
        return take_events(call, request);
    call->file = (InputFile){.name = "the body", .content = request->body};
    call->out = tmpfile();
    if (call->out && call_run(call, &error) && fflush(call->out) == 0 && !ferror(call->out)) {
        if (call->operation == &tenants_access_operation && call->needs_person) {
            fclose(call->out);
            return problem_with(problem(403, "%s", words_argument(call->extras, "reason")),
                                call->extras);
        }
        const char *own_type = call->operation->media_type;
        Reply reply = {200, own_type ? own_type : media_types[call->format], .file = call->out};
        if (call->page && page_next_cursor(call->page))
            reply_add_header(&reply, "Gpumeter-Next", page_next_cursor(call->page));
        return reply;
    }
    if (!error)
        g_set_error(&error, ERROR_DOMAIN, ERROR_SYSTEM, "cannot write a temporary file: %s",
                    g_strerror(errno));
    if (call->out)
        fclose(call->out);
    return problem_of_error(error);
}
