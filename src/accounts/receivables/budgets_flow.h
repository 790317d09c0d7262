/* Sets the budgets of API keys, projects and users, and suspends a label that has spent one. */
#pragma once

#include "accounts/receivables/budget.h"
#include "platform/kernel/context.h"

/* Inside a write transaction. An amount of 0 removes the budget. Hooks and the tenant are told at
 * once if that suspends or resumes its label. */
void budget_set(Context *context, const Budget *budget);

/* Inside a transaction. Why usage with these labels must stop, as a sentence that the caller frees;
 * NULL if none of them has spent a budget. It reads the live usage, not the stored suspensions. */
char *budgets_refusal(Context *context, const char *tenant, const char *labels);

/* Runs its own transactions. Begins and ends the suspensions of all labels with a budget. */
MUST_USE bool budgets_update_all(Context *context, GError **error);
