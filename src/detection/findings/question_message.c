#include "detection/findings/question_message.h"

#include "model/notice.h"

enum {
    SMS_NAME_CHARACTERS_MAX = 20,
    SMS_NAME_END_CHARACTERS = 4,
};

/* API keys often differ only in their ends. Three dots, unlike an ellipsis, are in the alphabet
 * that makes an SMS cheap. */
static char *shorten(const char *name)
{
    glong length = g_utf8_strlen(name, -1);
    if (length <= SMS_NAME_CHARACTERS_MAX)
        return g_strdup(name);
    g_autofree char *start = g_utf8_substring(
        name, 0, SMS_NAME_CHARACTERS_MAX - SMS_NAME_END_CHARACTERS - (glong)strlen("..."));
    return g_strconcat(start, "...",
                       g_utf8_offset_to_pointer(name, length - SMS_NAME_END_CHARACTERS), NULL);
}

static char *arguments_with(QuestionFacts facts, const char *lines, char *const *links)
{
    const Finding *finding = facts.finding;
    const char *name = *facts.tenant->name ? facts.tenant->name : facts.tenant->id;
    g_autofree char *short_name = shorten(name), *short_key = shorten(finding->api_key);
    return words_arguments(
        "lines", lines, "tenant", finding->tenant, "name", name, "short_name", short_name,
        "api_key", finding->api_key, "short_key", short_key, "target",
        *finding->api_key ? "the_key" : "the_account", "currency", facts.currency->code, "amount",
        money_format(facts.currency, finding->amount_at_risk).text, "limit",
        money_format(facts.currency, finding->exposure_limit).text, "days",
        decimal_format(facts.question->accepted_days, 1, 0).text, "from_ms",
        decimal_format(finding->span.from_ms, 1, 0).text, "expires_ms",
        decimal_format(facts.question->expires_ms, 1, 0).text, "accepted_until_ms",
        decimal_format(finding->accepted_until_ms, 1, 0).text, "mine_url",
        links ? links[ANSWER_MINE] : "", "stop_url", links ? links[ANSWER_STOP] : "");
}

static char *render(QuestionFacts facts, StatusReader reader, const char *lines, char *const *links)
{
    g_autofree char *arguments = arguments_with(facts, lines, links);
    return status_message_facts(reader, arguments);
}

/* The end of the code of the sentence that says how things stand. */
static const char *state_of(QuestionFacts facts)
{
    const Finding *finding = facts.finding;
    if (facts.question->answer == ANSWER_STOP)
        return "stopped";
    if (facts.question->answer == ANSWER_MINE)
        return finding->accepted_until_ms ? "accepted" : "passed_on";
    if (finding->state != FINDING_OPEN)
        return "closed";
    if (finding->response == RESPONSE_FREEZE)
        return facts.question->is_frozen_at_limit ? "frozen_at_limit" : "frozen";
    bool is_spared = *finding->spared || facts.tenant->is_exempt || facts.settings->notify_only;
    return is_spared || finding->exposure_limit <= 0 ? "goes_on" : "will_freeze";
}

static const char *effect_of(QuestionFacts facts, Answer answer)
{
    if (answer == ANSWER_STOP)
        return "question.stop_freezes";
    if (!question_trusts_mine(facts.question, facts.finding))
        return "question.mine_is_passed_on";
    return facts.question->is_frozen_at_limit ? "question.mine_lifts" : "question.mine_accepts";
}

/* The codes of the two sentences with which every form starts, and then any others. */
static char *lines_of(QuestionFacts facts, const char *prefix, const char *rest)
{
    g_autofree char *spent = g_strjoin(
                        ".", prefix, *facts.finding->api_key ? "key_spent" : "account_spent", NULL),
                    *state = g_strjoin(".", prefix, state_of(facts), NULL);
    return g_strjoin(" ", spent, state, rest, NULL);
}

static char *lines_with_choices(QuestionFacts facts, bool has_links)
{
    const char *mine = effect_of(facts, ANSWER_MINE), *stop = effect_of(facts, ANSWER_STOP);
    g_autofree char *choices = has_links
                                   ? g_strjoin(" ", mine, "question.mine_link", stop,
                                               "question.stop_link", "question.links", NULL)
                                   : g_strjoin(" ", mine, stop, "question.answer_in_portal", NULL);
    return lines_of(facts, "question", choices);
}

char *question_message_arguments(QuestionFacts facts)
{
    g_autofree char *lines = lines_with_choices(facts, false);
    return arguments_with(facts, lines, NULL);
}

char *question_message_title(QuestionFacts facts, StatusReader reader)
{
    return render(facts, reader, NOTICE_QUESTION, NULL);
}

char *question_message_state(QuestionFacts facts, StatusReader reader)
{
    g_autofree char *lines = lines_of(facts, "question", NULL);
    return render(facts, reader, lines, NULL);
}

char *question_message_effect(QuestionFacts facts, StatusReader reader, Answer answer)
{
    return render(facts, reader, effect_of(facts, answer), NULL);
}

char *question_message_email(QuestionFacts facts, StatusReader reader, char *const *links)
{
    g_autofree char *lines = lines_with_choices(facts, links != NULL),
                    *text = render(facts, reader, lines, links),
                    *help = status_message_help(reader, false);
    return g_strconcat(text, "\n", help, NULL);
}

char *question_message_sms(QuestionFacts facts, StatusReader reader, char *const *links)
{
    g_autofree char *lines =
        lines_of(facts, "question_sms", links ? "question_sms.links" : "question.answer_in_portal");
    return render(facts, reader, lines, links);
}
