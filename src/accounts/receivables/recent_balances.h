/* The balances that this process has worked out lately. It is only a cache, and any thread may use
 * it.
 *
 * Rating a tenant's month takes about a millisecond, which is too slow for a list that must read
 * 10,000 balances to sort them. A server with many tenants therefore works out all their balances
 * again and again in the background, and a list may use those.
 *
 * A balance here can lack the usage of the last few minutes, but never a payment or a document.
 * Each remembers the length of the ledger that it saw, and a later entry for its tenant ends it. */
#pragma once

#include "accounts/receivables/balance.h"

typedef struct {
    Balance balance;
    int64_t time_ms;
    int64_t ledger_length;
} RecentBalance;

/* The cache is off at first. Both forget all balances. */
void recent_balances_start(int64_t ledger_length);
void recent_balances_stop(void);

/* How much of the ledger the cache has been told of, or -1 while it is off. */
int64_t recent_balances_ledger_length(void);

/* Tells it of the next entry of the ledger. A repeat does no harm. */
void recent_balances_note_entry(const char *tenant, int64_t position);

void recent_balances_put(const char *tenant, const RecentBalance *recent);
bool recent_balances_get(const char *tenant, RecentBalance *recent);
