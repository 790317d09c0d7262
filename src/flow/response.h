/* Stores what an examination found, and responds by severity. All inside a write transaction. */
#pragma once

#include "flow/examination.h"

/* While this mark is set, a server owes a reconciliation. */
#define RECOUNT_MARK "recount_due"

typedef struct {
    int64_t raised, escalated, cleared, frozen, released;
} Responses;

/* Whoever changes findings holds this. */
static inline void lock_findings(Store *store)
{
    store_lock(store, "findings");
}

void respond(Context *context, const Examination *examination, bool may_freeze,
             Responses *responses);

/* Stores and audits a finding that has no id yet, and tells of it unless it is low. */
void finding_raise(Context *context, Finding *finding);

/* Gives it this state, and the context's reason as its note. */
void finding_close(Context *context, Finding *finding, FindingState state);

/* raise_review(context, "review.stuck", "batch", name): a message of the catalogue that a person
 * must see, unless the same is open. */
#define raise_review(context, code, ...)                                                           \
    finding_raise_review((context), (code), (const char *const[]){__VA_ARGS__, NULL})
void finding_raise_review(Context *context, const char *code, const char *const *names_and_values);

/* The caller frees its figures as an English sentence. */
char *finding_message(const Context *context, const Finding *finding);
