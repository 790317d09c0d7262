#include "detection/findings/questions_flow.h"

#include "detection/findings/answer_link.h"
#include "detection/findings/question_message.h"
#include "detection/findings/questions_sql.h"
#include "platform/access/access_flow.h"
#include "platform/kernel/audit_flow.h"
#include "platform/notify/findings_sql.h"
#include "platform/notify/notices_flow.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenants_sql.h"

static void append_item(GString *list, const char *separator, const char *item)
{
    g_string_append_printf(list, "%s%s", list->len ? separator : "", item);
}

/* The link of each answer, or NULL with the reason among the obstacles. */
static GStrv make_links(const Context *context, const Question *question, GString *obstacles)
{
    const char *console_url = context->settings.console_url.text;
    if (!access_is_console_url(console_url) || context->settings.answer_link_hours == 0) {
        append_item(obstacles, " ",
                    access_is_console_url(console_url) ? "links_off" : "no_console_url");
        return NULL;
    }
    GStrv links = g_new0(char *, ANSWER_NONE + 1);
    for (Answer answer = 0; answer < ANSWER_NONE; answer++)
        links[answer] =
            answer_link_url(console_url, answer_link_secret(&context->signer, question, answer));
    return links;
}

static void send_question(Context *context, const Finding *finding, Question question)
{
    const Settings *settings = &context->settings;
    Tenant tenant = tenant_default(finding->tenant);
    store_get_tenant(context->store, finding->tenant, &tenant);
    QuestionFacts facts = {&question, finding, &tenant, tenant_currency(context, tenant.id),
                           settings};
    StatusReader reader = {settings, tenant.id,
                           status_message_language(settings, &tenant)->catalogue,
                           context_zone(context, tenant.timezone)};
    g_autofree char *arguments = question_message_arguments(facts);
    Notice notice = {
        0, tenant.id, context->now_ms, finding->id, SEVERITY_HIGH, NOTICE_QUESTION, arguments};
    store_add_notice(context->store, &notice);

    g_autoptr(GString) recipients = g_string_new(NULL), obstacles = g_string_new(NULL);
    g_auto(GStrv) links = make_links(context, &question, obstacles);
    for (TenantAddress way = TENANTS_BY_EMAIL; way <= TENANTS_BY_PHONE; way++) {
        bool is_email = way == TENANTS_BY_EMAIL;
        const char *addresses = is_email ? tenant.email : tenant.phone;
        g_autofree char *text =
            (is_email ? question_message_email : question_message_sms)(facts, reader, links);
        if (!*addresses)
            append_item(obstacles, " ", is_email ? "no_email" : "no_phone");
        else if (!notices_send_secret(context, &tenant, &notice, way, text))
            append_item(obstacles, " ", is_email ? "no_email_channel" : "no_sms_channel");
        else
            append_item(recipients, ", ", addresses);
    }
    question.recipients = recipients->str;
    question.obstacles = obstacles->str;
    store_put_question(context->store, &question);
    audit(context, "question.asked", "id", decimal_format(finding->id, 1, 0).text, "tenant",
          tenant.id, "api_key", finding->api_key, "amount",
          money_format(facts.currency, finding->amount_at_risk).text, "currency",
          facts.currency->code, "recipients", question.recipients, "obstacles", question.obstacles);
}

/* A question that still waits keeps its links. Otherwise a new salt ends those of the earlier one.
 */
static void ask(Context *context, const Finding *finding, bool is_frozen_at_limit)
{
    Question earlier;
    bool is_waiting = store_get_question(context->store, finding->id, &earlier) &&
                      earlier.answer == ANSWER_NONE && context->now_ms < earlier.expires_ms;
    send_question(
        context, finding,
        (Question){finding->id, finding->tenant, is_waiting ? earlier.salt : random_id(),
                   context->now_ms, context->now_ms + context->settings.answer_link_hours * HOUR_MS,
                   context->settings.mine_answer_days, .is_frozen_at_limit = is_frozen_at_limit,
                   .answer = ANSWER_NONE, .answered_by = ""});
}

void question_ask(Context *context, const Finding *finding)
{
    ask(context, finding, false);
}

void question_note_freeze(Context *context, const Finding *finding, bool is_at_limit)
{
    Question question;
    bool was_asked = store_get_question(context->store, finding->id, &question);
    if (is_at_limit && !(was_asked && question.answer == ANSWER_STOP)) {
        ask(context, finding, true);
    } else if (was_asked) {
        question.is_frozen_at_limit = false;
        store_put_question(context->store, &question);
    }
}
