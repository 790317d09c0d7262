#include "server/api/problem.h"

#include "base/log.h"
#include "model/messages.h"

static void set_message(json_t *body, const char *english_text, const Language *language)
{
    json_auto_t *message = message_describe(english_text, language_wording(language));
    json_object_set(body, "detail", json_object_get(message, "text"));
    json_object_del(message, "text");
    json_object_update(body, message);
}

Reply problem(unsigned status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_auto_t *body = json_pack("{ss ss si}", "type", "about:blank", "title",
                                  http_status_name(status), "status", status);
    set_message(body, detail, NULL);
    return (Reply){status, PROBLEM_MEDIA_TYPE, .text = json_dumps(body, 0)};
}

Reply problem_with(Reply reply, json_t *members)
{
    json_auto_t *body = json_loads(reply.text, 0, NULL);
    json_object_update_missing(body, members);
    g_free(reply.text);
    reply.text = json_dumps(body, 0);
    return reply;
}

void problem_translate(Reply *reply, const Language *language)
{
    if (!language || g_strcmp0(reply->content_type, PROBLEM_MEDIA_TYPE) != 0)
        return;
    json_auto_t *body = json_loads(reply->text, 0, NULL);
    g_autofree char *detail = g_strdup(words_argument(body, "detail"));
    set_message(body, detail, language);
    g_free(reply->text);
    reply->text = json_dumps(body, 0);
}

Reply problem_of_error(const GError *error)
{
    static const unsigned status_of[] = {
        [ERROR_USAGE] = 400,     [ERROR_INPUT] = 422,    [ERROR_LIMIT] = 422,
        [ERROR_NOT_FOUND] = 404, [ERROR_CONFLICT] = 409, [ERROR_ANONYMOUS] = 401,
        [ERROR_DENIED] = 403,    [ERROR_BUSY] = 503,
    };
    if (g_error_matches(error, ERROR_DOMAIN, ERROR_UNAVAILABLE)) {
        log_outage(error->message);
        return problem(503, "the server's storage is down or full, as its log says; try again");
    }
    if (error->domain == ERROR_DOMAIN && error->code != ERROR_SYSTEM)
        return problem(status_of[error->code], "%s", error->message);
    log_error("%s", error->message);
    return problem(500, "the server failed; its log says why");
}

Reply problem_busy(void)
{
    return problem(
        503,
        "the server is too busy for this request; nothing was stored, so try again in a second");
}
