#include "server/api/answer_links.h"

#include "detection/findings/answers_flow.h"
#include "platform/db/transaction.h"
#include "server/api/problem.h"
#include "server/api/request_body.h"

typedef struct {
    Context *context;
    const char *secret;
    const Language *language; /* NULL for the tenant's */
    json_t *page;
} Preview;

static bool read_page(void *data, GError **error)
{
    Preview *preview = data;
    Context *context = preview->context;
    AskedFinding asked;
    Answer answer;
    if (!answers_load_link(context, preview->secret, &asked, &answer, error))
        return false;
    const Language *own = status_message_language(&context->settings, &asked.tenant),
                   *language = preview->language ? preview->language : own;
    QuestionFacts facts = answers_facts(context, &asked);
    StatusReader reader = {&context->settings, asked.tenant.id, language->catalogue,
                           context_zone(context, asked.tenant.timezone)};
    g_autoptr(GError) cause = NULL;
    bool is_allowed = question_allows(&asked.question, &asked.finding, answer, ANSWERED_BY_LINK,
                                      context->now_ms, &cause);
    g_autofree char *title = question_message_title(facts, reader),
                    *text = question_message_state(facts, reader),
                    *effect = question_message_effect(facts, reader, answer),
                    *help = status_message_help(reader, false),
                    *refusal = is_allowed
                                   ? NULL
                                   : message_translate(cause->message, language_wording(language));
    /* A link that has expired no longer shows the tenant's spending. */
    bool has_expired = context->now_ms >= asked.question.expires_ms;
    json_decref(preview->page);
    preview->page =
        json_pack("{ss ss ss ss ss ss ss}", "answer", answer_names[answer], "tenant_language",
                  own->code, "title", title, "text", has_expired ? "" : text, "effect",
                  is_allowed ? effect : "", "refusal", is_allowed ? "" : refusal, "help", help);
    return true;
}

static Reply respond(Context *context, const Request *request, bool confirms)
{
    json_auto_t *body = request_body_json(request);
    const char *secret = json_string_value(json_object_get(body, "link")),
               *accepted = request_header(request, "Accept-Language");
    if (!secret)
        return problem(
            400, "the body must be application/json, with the link's secret as its member link");
    g_autoptr(GError) error = NULL;
    Preview preview = {context, secret, accepted ? language_choose(accepted) : NULL};
    bool is_done = (!confirms || answers_give_by_link(context, secret, &error)) &&
                   store_read(context->store, read_page, &preview, &error);
    json_auto_t *page = preview.page;
    return is_done ? (Reply){200, "application/json", .text = json_dumps(page, 0)}
                   : problem_of_error(error);
}

Reply answer_links_preview(Context *context, const Request *request,
                           const Caller *caller G_GNUC_UNUSED)
{
    return respond(context, request, false);
}

Reply answer_links_confirm(Context *context, const Request *request,
                           const Caller *caller G_GNUC_UNUSED)
{
    return respond(context, request, true);
}
