#include "detection/findings/answers_flow.h"
#include "detection/findings/questions_sql.h"
#include "platform/kernel/call.h"
#include "platform/tenants/tenants_call.h"

static const Column columns[] = {
    {"finding", COLUMN_COUNT, .key_rank = 1},
    {"tenant"},
    {"api_key"},
    {"amount", COLUMN_MONEY},
    {"asked", COLUMN_TIME},
    {"answer", .choices = answer_names},
    {"answered", COLUMN_TIME},
    {"answered_via", .choices = answer_route_names},
    {"answered_by", .programs_only = true},
    {"accepted_until", COLUMN_TIME, .programs_only = true},
    {"sent_to", .programs_only = true},
    {"obstacles"},
    {"text", .programs_only = true},
    {"if_mine", .programs_only = true},
    {"if_stop", .programs_only = true},
    {0},
};

/* The caller frees the sentences. */
static char *describe_obstacles(const Phrase *catalogue, const char *obstacles)
{
    g_auto(GStrv) items = g_strsplit(obstacles, " ", -1);
    for (char **item = items; *item; item++) {
        g_autofree char *name = *item, *code = g_strconcat("obstacle.", name, NULL);
        *item = words_render(catalogue, code, "{}");
    }
    return g_strjoinv(" ", items);
}

static Cell optional_text(const char *text)
{
    return *text ? TEXT_CELL(text) : NO_CELL;
}

/* A tenant is not shown who answered for it, or how the operator's channels are set up. */
static bool give_question(Call *call, const AskedFinding *asked)
{
    const Question *question = &asked->question;
    const Finding *finding = &asked->finding;
    QuestionFacts facts = answers_facts(call->context, asked);
    StatusReader reader = call_status_reader(call, &asked->tenant);
    bool is_answered = question->answer != ANSWER_NONE, is_operator = !call_is_of_tenant(call);
    g_autofree char *obstacles = describe_obstacles(call_words(call),
                                                    is_operator ? question->obstacles : ""),
                    *text = question_message_state(facts, reader),
                    *if_mine = question_message_effect(facts, reader, ANSWER_MINE),
                    *if_stop = question_message_effect(facts, reader, ANSWER_STOP);
    const Zone *zone = call->context->settings.zone;
    return call_cells(
        call, COUNT_CELL(finding->id), TEXT_CELL(finding->tenant), optional_text(finding->api_key),
        MONEY_CELL(finding->amount_at_risk, facts.currency), TIME_CELL(question->asked_ms, zone),
        optional_text(is_answered ? NAME_IN(answer_names, question->answer) : ""),
        is_answered ? TIME_CELL(question->answered_ms, zone) : NO_CELL,
        optional_text(is_answered ? NAME_IN(answer_route_names, question->answered_via) : ""),
        optional_text(is_operator ? question->answered_by : ""),
        finding->accepted_until_ms ? TIME_CELL(finding->accepted_until_ms, zone) : NO_CELL,
        optional_text(question->recipients), optional_text(obstacles), TEXT_CELL(text),
        TEXT_CELL(if_mine), TEXT_CELL(if_stop));
}

static bool list_questions(Call *call, GError **error G_GNUC_UNUSED)
{
    const Argument *only = call_argument(call, "finding");
    g_autoptr(GArray) questions =
        store_list_questions(call->context->store, call_text(call, "tenant"));
    for (guint i = 0; i < questions->len; i++) {
        int64_t finding = g_array_index(questions, Question, i).finding;
        AskedFinding asked;
        if ((only && only->count != finding) || !answers_load(call->context, finding, &asked) ||
            (call_is_on(call, "current") &&
             !question_is_current(&asked.question, &asked.finding, call->now_ms)))
            continue;
        if (!give_question(call, &asked))
            break;
    }
    return true;
}

const Operation questions_list_operation = {
    .command = "questions list",
    .summary = "List the surges about which tenants were asked, with their answers",
    .method = "GET",
    .route = "/api/v1/questions",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters =
        (const Parameter[]){
            TENANT_FILTER,
            {"finding", PARAMETER_COUNT, "only the question about this finding"},
            {"current", PARAMETER_SWITCH,
             "only those that wait for an answer, or whose surge is still accepted"},
            READER_PARAMETERS,
            {0}},
    .columns = columns,
    .handle = list_questions,
};

static bool answer_question(Call *call, GError **error)
{
    GivenAnswer given = {call->caller, call_text(call, "tenant"),
                         call_argument(call, "finding")->count,
                         (Answer)call_argument(call, "as")->choice};
    if (!answers_give(call->context, given, error))
        return false;
    call_say(call, "The answer is recorded.");
    return call_cells(call, COUNT_CELL(given.finding), TEXT_CELL(answer_names[given.answer]));
}

const Operation questions_answer_operation = {
    .command = "questions answer",
    .summary = "Record whether a surge is the tenant's own, such as after a phone call",
    .method = "POST",
    .route = "/api/v1/questions/{finding}/answer",
    .roles = FOR_ADMINS | 1U << ROLE_TENANT,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_NONE,
    .parameters =
        (const Parameter[]){
            {"finding", PARAMETER_COUNT, "the finding's id", .required = true, .positional = true},
            {"as", PARAMETER_CHOICE,
             "mine accepts the usage for a time, and stop freezes its API key or its tenant",
             answer_names, .required = true},
            {"tenant", PARAMETER_TENANT, "refuse it unless the question is to this tenant"},
            {0}},
    .columns = (const Column[]){{"finding", COLUMN_COUNT}, {"answer"}, {0}},
    .shown = SHOWN_AS_MESSAGE,
    .handle = answer_question,
};
