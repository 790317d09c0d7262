/* Stores what an examination found, and responds: it freezes, starts recovery and notifies. Call
 * these functions inside a write transaction. */
#pragma once

#include "detection/findings/examination_flow.h"

typedef struct {
    int64_t raised, escalated, cleared, frozen, released;
} Responses;

void response_apply(Context *context, const Examination *examination, bool may_freeze,
                    Responses *responses);

/* Gives the finding this state. If a person closes it, it keeps the context's actor and reason. */
void response_close_finding(Context *context, Finding *finding, FindingState state);

/* While this counter is set, a reconciliation is due. */
#define RECOUNT_COUNTER "recount_due"

/* Clears the open findings that raise_review() raised with this code, tenant and period. */
void response_clear_review(Context *context, const char *code, const char *tenant,
                           const char *period);
