/* Takes the answers to questions. Each answer is one transaction that runs alone, so a click that
 * reaches two servers applies once. */
#pragma once

#include "detection/findings/question_message.h"
#include "platform/kernel/caller.h"
#include "platform/kernel/context.h"

/* A question with what it is about. Its text lasts as the store's rows do. */
typedef struct {
    Question question;
    Finding finding;
    Tenant tenant;
} AskedFinding;

/* Inside a transaction. False if the finding has no question. */
bool answers_load(Context *context, int64_t finding, AskedFinding *asked);

/* Inside a transaction. Finds the question and the answer that a link's secret stands for. */
MUST_USE bool answers_load_link(Context *context, const char *secret, AskedFinding *asked,
                                Answer *answer, GError **error);

/* Borrows `asked`. */
QuestionFacts answers_facts(Context *context, const AskedFinding *asked);

/* From a person in the portal or an operator. */
typedef struct {
    const Caller *caller; /* NULL on the command line */
    const char *tenant;   /* to whom the question must be; NULL for any */
    int64_t finding;
    Answer answer;
} GivenAnswer;

MUST_USE bool answers_give(Context *context, GivenAnswer given, GError **error);

MUST_USE bool answers_give_by_link(Context *context, const char *secret, GError **error);
