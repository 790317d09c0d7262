#include "server/api/answer.h"

#include "format/input_file.h"
#include "format/table_writer.h"
#include "invoicing/reconcile/dispatch_call.h"
#include "platform/kernel/call.h"
#include "server/api/identity.h"
#include "server/api/problem.h"
#include "server/api/progress.h"
#include "server/api/request_body.h"
#include "server/api/shared.h"

#include <errno.h>

#include "server/admin/registry.h"
#include "server/api/event_body.h"

enum {
    CACHED_ROWS_MAX = 100
};

Reply answer_refusal(const Call *call, const GError *error)
{
    json_auto_t *members = json_pack("{ss*}", "parameter", call_wrong_parameter(call));
    return problem_with(problem_of_error(error), members);
}

/* Rows go to a file: memory stays flat, a slow client holds no snapshot open, and a failure part
 * of the way through can still be reported in the status. */
static Reply answer_from_file(Call *call)
{
    static const char *const media_types[] = {[FORMAT_TABLE] = "text/plain; charset=utf-8",
                                              [FORMAT_CSV] = "text/csv; charset=utf-8",
                                              [FORMAT_JSON] = "application/json"};
    g_autoptr(GError) error = NULL;
    call->out = tmpfile();
    if (call->out && dispatch_call(call, &error) && fflush(call->out) == 0 && !ferror(call->out)) {
        const char *own_type = call->operation->media_type;
        Reply reply = {200, own_type ? own_type : media_types[call->format], .file = call->out};
        if (call->page && page_next_cursor(call->page))
            reply_add_header(&reply, "Gpumeter-Next", page_next_cursor(call->page));
        const json_t *matching = json_object_get(call->extras, "matching");
        if (matching)
            reply_add_header(&reply, "Gpumeter-Matching",
                             decimal_format(json_integer_value(matching), 1, 0).text);
        if (call->audit_position)
            reply_add_header(&reply, POSITION_HEADER,
                             decimal_format(call->audit_position, 1, 0).text);
        return reply;
    }
    if (!error)
        g_set_error(&error, ERROR_DOMAIN, ERROR_SYSTEM, "cannot write a temporary file: %s",
                    g_strerror(errno));
    if (call->out)
        fclose(call->out);
    return answer_refusal(call, error);
}

/* For a reply that is small, and JSON. */
static Reply answer_from_memory(Call *call)
{
    Reply reply = {200, "application/json"};
    size_t size;
    g_autoptr(GError) error = NULL;
    call->out = open_memstream(&reply.text, &size);
    bool is_done = dispatch_call(call, &error);
    fclose(call->out);
    if (is_done)
        return reply;
    g_free(reply.text);
    return problem_of_error(error);
}

static Reply answer_access(Call *call)
{
    Reply reply = answer_from_memory(call);
    if (reply.status != 200 || !call->needs_person)
        return reply;
    g_free(reply.text);
    return problem_with(problem(403, "%s", words_argument(call->extras, "reason")), call->extras);
}

/* Only a short first page with no other argument is cached, so that the cache stays small. NULL
 * for any other call. */
static char *cache_key(const Call *call)
{
    const Argument *limit = call_argument(call, "limit");
    if (call->operation->urgency != URGENCY_LOW || !limit || limit->count > CACHED_ROWS_MAX)
        return NULL;
    for (guint i = 0; i < call->arguments->len; i++) {
        const Argument *argument = &g_array_index(call->arguments, Argument, i);
        if (argument != limit && argument->text && !argument->is_default)
            return NULL;
    }
    return g_strdup_printf("%s %d %s", call->operation->route, (int)limit->count,
                           call->language ? call->language->code : "");
}

static Reply answer_through_cache(Call *call, RecentReplies *recent, const char *key)
{
    int64_t start_ms = clock_monotonic_ms();
    Reply reply = {200, "application/json", .text = recent_get(recent, key)};
    if (reply.text)
        return reply;
    reply = answer_from_memory(call);
    if (reply.status == 200)
        recent_put(recent, key, reply.text, start_ms);
    return reply;
}

static bool read_basis(const Request *request, Call *call, GError **error)
{
    const char *position = request_header(request, BASED_ON_HEADER);
    call->only_adds = g_strcmp0(request_header(request, "If-None-Match"), "*") == 0;
    call->editor = request_header(request, EDITOR_HEADER);
    if (call->editor && !g_regex_match_simple(EDITOR_PATTERN, call->editor, 0, 0))
        return fail(error, ERROR_USAGE,
                    "the header " EDITOR_HEADER
                    " is \"%s\"; give up to 36 letters, digits and hyphens",
                    text_excerpt(call->editor).text);
    return !position ||
           (decimal_parse(position, 0, INT64_MAX, &call->based_on, NULL) && call->based_on > 0) ||
           fail(error, ERROR_USAGE,
                "the header " BASED_ON_HEADER
                " is \"%s\"; give the number that a read has sent in " POSITION_HEADER,
                text_excerpt(position).text);
}

static ShortText read_file_name(const Request *request)
{
    g_autofree char *name = g_uri_unescape_string(request_header(request, FILE_NAME_HEADER), NULL);
    return text_excerpt(name ? name : "");
}

static void enter_context(Call *call, Context *context)
{
    call->actor = call->caller->actor;
    call->now_ms = context->now_ms;
    call->context = context;
    call->location = context->location;
}

Reply answer_log_reason(Context *context, Call *call)
{
    enter_context(call, context);
    g_autoptr(GError) error = NULL;
    return !call_text(call, "reason") || call_log_reason(call, &error) ? (Reply){0}
                                                                       : problem_of_error(error);
}

Reply answer_call(Context *context, const Request *request, Call *call)
{
    call->language = request_language(request);
    g_autofree char *origin = identity_origin(request), *key = cache_key(call);
    g_autoptr(Watch) watch = watch_start(request, call->caller);
    call->progress = watch_progress(watch);
    call->origin = origin;
    call->format = FORMAT_JSON;
    enter_context(call, context);
    g_autoptr(GBytes) content = NULL;
    g_autoptr(GError) error = NULL;
    if (call->operation->store_use == STORE_CHANGED && !read_basis(request, call, &error))
        return problem_of_error(error);
    if (call->operation == &import_events_operation) {
        g_autoptr(GBytes) body = event_body_unpack(request, &error);
        if (!body)
            return problem(400, "%s", error->message);
        content = event_body_structured(request, body, true);
    } else if (operation_takes_file(call->operation) &&
               !(content = request_body_unpack(request, &error))) {
        return problem_of_error(error);
    }
    call->file = (InputFile){"the body", content, .title = read_file_name(request)};
    if (call->operation == &tenants_access_operation)
        return answer_access(call);
    return key ? answer_through_cache(call, ((Api *)request->server_data)->recent, key)
               : answer_from_file(call);
}
