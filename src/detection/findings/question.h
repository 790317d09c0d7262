/* The question that asks a tenant whether a surge is its own, and the rules for its answers.
 *
 * The two answers are not equal. "Stop it" is the safe one, so it may follow "this is mine". "This
 * is mine" lets money be spent, so only an operator can give it after a stop. */
#pragma once

#include "base/error.h"
#include "model/finding.h"

typedef enum {
    ANSWER_MINE,
    ANSWER_STOP,
    ANSWER_NONE,
} Answer;

typedef enum {
    ANSWERED_BY_LINK,
    ANSWERED_IN_PORTAL,
    ANSWERED_BY_OPERATOR,
} AnswerRoute;

/* Each ends with NULL, and ANSWER_NONE has no name. */
extern const char *const answer_names[ANSWER_STOP + 2],
    *const answer_route_names[ANSWERED_BY_OPERATOR + 2];

/* A finding has one question at most, and asking again replaces it. The API key and the amounts are
 * the finding's. */
typedef struct {
    int64_t finding;
    const char *tenant;
    int64_t salt; /* of its links */
    int64_t asked_ms, expires_ms;
    int64_t accepted_days;      /* what it said that "mine" would do */
    const char *recipients;     /* separated by commas */
    const char *obstacles;      /* to reaching the tenant: codes, separated by spaces */
    int64_t is_frozen_at_limit; /* the freeze came from silence alone, so "mine" lifts it */
    int64_t used_links;         /* a bit for each Answer */
    int64_t answer, answered_ms;
    const char *answered_by;
    int64_t answered_via; /* an AnswerRoute */
} Question;

/* Whether this answer may be given now. It may also repeat the present one, and change nothing. */
MUST_USE bool question_allows(const Question *question, const Finding *finding, Answer answer,
                              AnswerRoute route, int64_t now_ms, GError **error);

/* Whether a tenant's "mine" would be enough to accept the surge. If the finding froze on more than
 * volume, that is for an operator to decide. */
bool question_trusts_mine(const Question *question, const Finding *finding);

/* Whether the portal shows it: it waits for an answer, or its "mine" still applies. */
bool question_is_current(const Question *question, const Finding *finding, int64_t now_ms);
