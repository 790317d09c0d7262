#include "detection/findings/answers_flow.h"

#include <inttypes.h>

#include "accounts/receivables/account_status_flow.h"
#include "accounts/receivables/api_keys_flow.h"
#include "detection/findings/answer_link.h"
#include "detection/findings/questions_sql.h"
#include "detection/findings/response_flow.h"
#include "detection/findings/review_flow.h"
#include "platform/access/access_flow.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "platform/notify/findings_sql.h"
#include "platform/notify/notices_flow.h"
#include "platform/notify/raise_finding_flow.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenants_sql.h"

#define LINK_ACTOR "answer-link"

bool answers_load(Context *context, int64_t finding, AskedFinding *asked)
{
    return store_get_question(context->store, finding, &asked->question) &&
           store_get_finding(context->store, finding, &asked->finding) &&
           store_get_tenant(context->store, asked->question.tenant, &asked->tenant);
}

bool answers_load_link(Context *context, const char *secret, AskedFinding *asked, Answer *answer,
                       GError **error)
{
    *answer = answers_load(context, answer_link_finding(secret), asked)
                  ? answer_link_verify(&context->signer, &asked->question, secret)
                  : ANSWER_NONE;
    return *answer != ANSWER_NONE ||
           fail(error, ERROR_NOT_FOUND,
                "This link is not valid. Check that it was copied whole, and that it is from the "
                "latest message.");
}

QuestionFacts answers_facts(Context *context, const AskedFinding *asked)
{
    return (QuestionFacts){&asked->question, &asked->finding, &asked->tenant,
                           tenant_currency(context, asked->tenant.id), &context->settings};
}

static void accept_surge(Context *context, AskedFinding *asked)
{
    Finding *finding = &asked->finding;
    finding->accepted_until_ms = context->now_ms + asked->question.accepted_days * DAY_MS;
    response_close_finding(context, finding, FINDING_PLANNED);
    if (*finding->api_key)
        api_keys_unfreeze_for_finding(context, finding->tenant, finding->id);
    else
        review_lift_freeze(context, finding);
}

/* A closed finding has not grown, but what was spent since is part of the leak. The next detection
 * brings its amount at risk up to date. */
static void extend_to_now(const Context *context, Finding *finding)
{
    Range *span = &finding->span;
    if (span->to_ms >= context->now_ms || span->to_ms <= span->from_ms)
        return;
    finding->expected_amount =
        (int64_t)((Wide)finding->expected_amount * (context->now_ms - span->from_ms) /
                  (span->to_ms - span->from_ms));
    span->to_ms = context->now_ms;
}

/* The tenant has asked for this freeze, so no exemption or breaker prevents it. The finding stays
 * open, and so holds the invoice, until an operator has confirmed the leak. */
static void stop_surge(Context *context, Finding *finding)
{
    if (finding->accepted_until_ms)
        extend_to_now(context, finding);
    if (finding->state != FINDING_CONFIRMED)
        review_reopen(context, finding);
    finding->severity = finding->last_severity = SEVERITY_HIGH;
    finding->response = RESPONSE_FREEZE;
    finding->cause = LIKELY_LEAKED_KEY;
    finding->spared = "";
    finding->escalated_ms = context->now_ms;
    finding->accepted_until_ms = 0;
    store_put_finding(context->store, finding);
    if (*finding->api_key)
        api_key_freeze_for_leak(context, finding->tenant, finding->api_key, finding->id,
                                finding->amount_at_risk);
    else
        account_status_freeze(context, finding->tenant, true, finding->id);
}

/* Only an answer that leaves work for the operators reaches their phones. */
static void tell_operators(Context *context, Finding finding, Answer answer)
{
    bool is_accepted = finding.accepted_until_ms != 0;
    finding.severity = is_accepted ? SEVERITY_MEDIUM : SEVERITY_HIGH;
    notices_send_finding(
        context, &finding,
        answer == ANSWER_STOP
            ? (NoticeCodes){"notice.answered_stop", "remedy.stopped"}
            : (NoticeCodes){"notice.answered_mine",
                            is_accepted ? "remedy.accepted" : "remedy.mine_passed_on"});
}

/* An operator's answer may repeat the tenant's and still change something. */
static bool changes_nothing(const AskedFinding *asked, Answer answer, AnswerRoute route)
{
    FindingState result = answer == ANSWER_MINE ? FINDING_PLANNED : FINDING_OPEN;
    return asked->question.answer == answer &&
           (route != ANSWERED_BY_OPERATOR || asked->finding.state == result);
}

static bool give(Context *context, AskedFinding *asked, Answer answer, AnswerRoute route,
                 GError **error)
{
    Question *question = &asked->question;
    if (!question_allows(question, &asked->finding, answer, route, context->now_ms, error))
        return false;
    if (route == ANSWERED_BY_LINK)
        question->used_links |= 1 << answer;
    if (!changes_nothing(asked, answer, route)) {
        question->answer = answer;
        question->answered_ms = context->now_ms;
        question->answered_by = context->actor;
        question->answered_via = route;
        store_put_question(context->store, question); /* The messages about a freeze read it. */
        g_autofree char *term = g_strconcat("answer_", answer_names[answer], NULL),
                        *via = g_strconcat("via_", answer_route_names[route], NULL);
        audit(context, "question.answered", "id", decimal_format(question->finding, 1, 0).text,
              "tenant", question->tenant, "answer", term, "via", via);
        if (answer == ANSWER_STOP)
            stop_surge(context, &asked->finding);
        else if (route == ANSWERED_BY_OPERATOR || question_trusts_mine(question, &asked->finding))
            accept_surge(context, asked);
        tell_operators(context, asked->finding, answer);
    }
    store_put_question(context->store, question);
    return true;
}

typedef struct {
    Context *context;
    GivenAnswer given;
    const char *secret;
} Work;

static bool store_answer(void *data, GError **error)
{
    Context *context = ((const Work *)data)->context;
    GivenAnswer given = ((const Work *)data)->given;
    bool is_of_tenant = given.caller && given.caller->tenant;
    if (is_of_tenant && access_stems_from_tenant_credential(context->store, given.caller))
        return fail(error, ERROR_DENIED,
                    "A tenant's credential cannot answer, since it may have leaked too. Use a "
                    "link from the email or the SMS, or log in to the portal with a login link.");
    lock_findings(context->store);
    AskedFinding asked;
    if (!answers_load(context, given.finding, &asked) ||
        (given.tenant && !text_equal(given.tenant, asked.tenant.id)))
        return fail(error, ERROR_NOT_FOUND,
                    "there is no question about finding %" PRId64 "; see `questions list`",
                    given.finding);
    return give(context, &asked, given.answer,
                is_of_tenant ? ANSWERED_IN_PORTAL : ANSWERED_BY_OPERATOR, error);
}

bool answers_give(Context *context, GivenAnswer given, GError **error)
{
    return store_write(context->store, store_answer, &(Work){context, given}, error);
}

static bool check_link(void *data, GError **error)
{
    const Work *work = data;
    AskedFinding asked;
    Answer answer;
    return answers_load_link(work->context, work->secret, &asked, &answer, error) &&
           question_allows(&asked.question, &asked.finding, answer, ANSWERED_BY_LINK,
                           work->context->now_ms, error);
}

static bool store_link_answer(void *data, GError **error)
{
    const Work *work = data;
    AskedFinding asked;
    Answer answer;
    lock_findings(work->context->store);
    return answers_load_link(work->context, work->secret, &asked, &answer, error) &&
           give(work->context, &asked, answer, ANSWERED_BY_LINK, error);
}

/* It checks in a read first, so that a flood of wrong links keeps no writer waiting. */
bool answers_give_by_link(Context *context, const char *secret, GError **error)
{
    Work work = {context, .secret = secret};
    context->actor = LINK_ACTOR;
    return store_read(context->store, check_link, &work, error) &&
           store_write(context->store, store_link_answer, &work, error);
}
