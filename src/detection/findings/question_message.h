/* How a question reads to its tenant. It gives the spending above the expected, and never the
 * expectation itself. The caller frees each string that is returned. */
#pragma once

#include "detection/findings/question.h"
#include "model/status_message.h"

typedef struct {
    const Question *question;
    const Finding *finding;
    const Tenant *tenant;
    const Currency *currency;
    const Settings *settings;
} QuestionFacts;

/* The arguments of the message in the inbox, in the form that status_message.h describes. */
char *question_message_arguments(QuestionFacts facts);

char *question_message_title(QuestionFacts facts, StatusReader reader);

/* What was spent, and then what happens with no answer or what the answer has done. */
char *question_message_state(QuestionFacts facts, StatusReader reader);

/* What giving this answer would do. */
char *question_message_effect(QuestionFacts facts, StatusReader reader, Answer answer);

/* Each takes the link of each answer, or NULL if there are none. */
char *question_message_email(QuestionFacts facts, StatusReader reader, char *const *links);
char *question_message_sms(QuestionFacts facts, StatusReader reader, char *const *links);
