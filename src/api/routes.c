#include "api/routes.h"

#include "api/openapi.h"
#include "api/problem.h"

#include <errno.h>

#define BEARER "Bearer "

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
    const char *header = request->authorization;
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

static bool admit(const Admission *admission, const GPtrArray *path_pairs, const Request *request,
                  GError **error)
{
    Call *call = admission->call;
    if (!(call->operation->roles & 1U << admission->caller.role))
        return fail(error, ERROR_DENIED, "the role %s may not do this",
                    role_names[admission->caller.role]);
    return (!operation_takes_file(call->operation) || call_set(call, "file", "body", error)) &&
           set_all(call, path_pairs, error) && set_all(call, request->query, error) &&
           hold_to_tenant(call, admission->caller.tenant, error) && call_is_complete(call, error);
}

static Reply refuse_route(const Request *request, const GString *methods)
{
    if (methods->len == 0)
        return problem(404, "there is no such route; " OPENAPI_ROUTE " lists them");
    Reply reply = problem(405, "this route takes %s, not %s", methods->str,
                          text_excerpt(request->method).text);
    reply.header = "Allow";
    reply.header_value = g_intern_string(methods->str);
    return reply;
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
        if (!admit(admission, pairs, request, &error))
            return problem_of_error(error);
        return operation_takes_file(operation) ? (Reply){0} : routes_finish(context, request);
    }
    return refuse_route(request, methods);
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
    call->format = FORMAT_JSON;
    call->actor = admission->caller.actor;
    call->now_ms = context->now_ms;
    call->context = context;
    call->file = (InputFile){.name = "the body", .content = request->body};
    call->out = tmpfile();
    g_autoptr(GError) error = NULL;
    if (call->out && call_run(call, &error) && fflush(call->out) == 0 && !ferror(call->out)) {
        const char *cursor = page_next_cursor(call->page);
        return (Reply){200, media_types[call->format], .file = call->out,
                       .header = cursor ? "Gpumeter-Next" : NULL, .header_value = cursor};
    }
    if (!error)
        g_set_error(&error, ERROR_DOMAIN, ERROR_SYSTEM, "cannot write a temporary file: %s",
                    g_strerror(errno));
    if (call->out)
        fclose(call->out);
    return problem_of_error(error);
}
