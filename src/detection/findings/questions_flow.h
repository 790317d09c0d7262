/* Asks a tenant whether a surge is its own, in its inbox, by email and by SMS. Call these functions
 * inside a write transaction, with a finding that is stored. answers_flow.h takes the answers. */
#pragma once

#include "detection/findings/question.h"
#include "platform/kernel/context.h"

/* Each call sends the question, with the finding's present amount. */
void question_ask(Context *context, const Finding *finding);

/* Call it before a surge freezes its API key or its tenant, since the message about the freeze says
 * who can lift it. At the exposure limit, the tenant is asked again, and "mine" lifts the freeze.
 */
void question_note_freeze(Context *context, const Finding *finding, bool is_at_limit);
