/* What a tenant is told of its account: what happened, what to pay and by when. The same sentences
 * make its messages and the portal's banners, and model/status_message.h renders them.
 *
 * Nothing here reads a finding, a baseline or an operator's reason, so none can reach a tenant. */
#pragma once

#include "accounts/receivables/account_status.h"
#include "accounts/receivables/told_status.h"

/* Documents that are not paid in full. */
typedef struct {
    int64_t amount, count;
    const Document *first; /* the one with the earliest due date, or NULL */
} Unpaid;

typedef struct {
    const Tenant *tenant;
    const Currency *currency;
    const Balance *balance;
    const Conditions *conditions;
    const Settings *settings;
    int64_t now_ms;
    Unpaid overdue, due;
    bool freeze_awaits_answer; /* the tenant's "this is mine" would lift it */
} StatusFacts;

/* Takes the tenant's arrays of Document and of WalletTransaction, and borrows the first. */
void status_facts_add_unpaid(StatusFacts *facts, const GArray *documents,
                             const GArray *transactions);

/* One thing to tell, which is one banner in the portal. */
typedef struct {
    const char *state;   /* a condition's name, "key_frozen", "overdue" or "due" */
    int64_t to_pay;      /* 0 if no amount is asked for */
    int64_t deadline_ms; /* NEVER_MS if there is none */
    bool asks_payment;
    char *arguments; /* with the codes of its sentences */
} StatusItem;

/* An array of StatusItem, the most severe first. It is empty if all is well. */
GArray *status_report_items(const StatusFacts *facts);

/* The arguments of the message about a change, which the caller frees. `freeze_cause` is the code
 * of the sentence that opens the message about a new freeze. */
char *status_report_change(const StatusFacts *facts, const ToldStatus *before,
                           const char *freeze_cause);
