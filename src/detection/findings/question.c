#include "detection/findings/question.h"

const char *const answer_names[] = {"mine", "stop", NULL};
const char *const answer_route_names[] = {"link", "portal", "operator", NULL};

bool question_trusts_mine(const Question *question, const Finding *finding)
{
    return finding->response != RESPONSE_FREEZE || question->is_frozen_at_limit;
}

bool question_is_current(const Question *question, const Finding *finding, int64_t now_ms)
{
    return question->answer != ANSWER_STOP &&
           (finding->state == FINDING_OPEN ||
            (question->answer == ANSWER_MINE && now_ms < finding->accepted_until_ms));
}

bool question_allows(const Question *question, const Finding *finding, Answer answer,
                     AnswerRoute route, int64_t now_ms, GError **error)
{
    if (route == ANSWERED_BY_OPERATOR)
        return true;
    if (route == ANSWERED_BY_LINK && question->used_links & 1 << answer)
        return fail(error, ERROR_CONFLICT, "This link has been used, and its answer was recorded.");
    bool has_expired = now_ms >= question->expires_ms;
    if (route == ANSWERED_BY_LINK && has_expired)
        return fail(error, ERROR_CONFLICT,
                    "This link has expired. Answer in the portal, or ask your provider.");
    if (answer == ANSWER_MINE &&
        (question->answer == ANSWER_STOP || finding->state == FINDING_CONFIRMED))
        return fail(error, ERROR_CONFLICT,
                    "This usage has been reported as a leak. Only your provider can change that.");
    return !has_expired || question_is_current(question, finding, now_ms) ||
           fail(error, ERROR_CONFLICT, "This question is closed. Ask your provider.");
}
