/* Receivables by age: what a tenant owed at an instant, by how long it had been overdue then. */
#pragma once

#include "base/decimal.h"
#include "base/instant.h"

typedef enum {
    AGE_NOT_DUE,
    AGE_UP_TO_30_DAYS,
    AGE_UP_TO_60_DAYS,
    AGE_UP_TO_90_DAYS,
    AGE_OVER_90_DAYS,
    /* Negative: what was paid and is set against no open document, as on a void invoice. */
    AGE_UNAPPLIED,
    AGES,
} Age;

/* The first instant after the last day for payment is in the first day overdue. */
Age ageing_age_of(int64_t due_ms, int64_t at_ms);

/* Adds what the tenant owed to a sum for each Age. Takes its arrays of Document and of
 * WalletTransaction, and counts those from before `until_ms`, as the ledger dates them. So the
 * amounts add up to the tenant's `assets:receivable` at that time. */
void ageing_add(const GArray *documents, const GArray *transactions, int64_t until_ms,
                int64_t at_ms, Wide sums[AGES]);
