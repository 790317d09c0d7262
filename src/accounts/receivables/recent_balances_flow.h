/* Fills the cache of recent balances, and reads balances through it. */
#pragma once

#include "accounts/receivables/recent_balances.h"
#include "platform/kernel/context.h"

/* Starts a pass over all tenants, and gives their ids. A store with few tenants needs no cache, so
 * this turns it off and gives none. The caller frees the array. */
MUST_USE GPtrArray *recent_balances_begin_pass(Context *context, GError **error);

/* Works out the last few of those tenants' balances, and takes them off the array. */
MUST_USE bool recent_balances_continue_pass(Context *context, GPtrArray *tenants, GError **error);

/* Lives inside one transaction. */
typedef struct {
    Context *context;
    int64_t ledger_length;
    int64_t oldest_ms; /* the time of the oldest balance that it has given */
} BalanceReader;

/* False if the cache is off. */
bool balance_reader_start(BalanceReader *reader, Context *context);

/* The tenant's recent balance or, if it has none, its present one. */
Balance balance_reader_get(BalanceReader *reader, const char *tenant);
