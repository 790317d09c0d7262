/* Keeps each account's status up to date, and tells the hooks and the tenant of each change.
 *
 * gpumeter stops no job itself: a hook does that, in the scheduler or the gateway. The conditions
 * are worked out again and compared with the stored ones. A change sends `tenant.suspended`,
 * `tenant.resumed` or `tenant.warned`. The new conditions and the messages are written in one
 * transaction, so no change is lost or queued twice, and the outbox delivers the messages later.
 * told_status.h says which changes the tenant is told of, and when. */
#pragma once

#include "accounts/receivables/status_report.h"
#include "platform/kernel/context.h"
#include "platform/notify/hook.h"

typedef struct {
    Tenant tenant;
    const Currency *currency;
    Conditions stored, now;
    Balance balance; /* only of a tenant that is prepaid or has a budget */
} AccountStatus;

/* Inside a transaction. False if there is no such tenant. */
bool account_status_find(Context *context, const char *tenant, AccountStatus *status);

/* The same, with a balance for every tenant. */
AccountStatus account_status_with_balance(Context *context, const Tenant *tenant);

/* The status for a check or a hook that does, or does not, tell API keys apart. */
AccountStatus account_status_seen(AccountStatus status, bool tells_keys_apart);

/* Borrows the status. The facts lack the unpaid documents and any question. */
StatusFacts account_status_facts(const Context *context, const AccountStatus *status);

/* The most severe condition, as a sentence; empty if there is none. The caller frees it. */
char *account_status_reason(const Context *context, const AccountStatus *status);

/* Inside a write transaction. After a top-up, hooks are warned again of a balance that is still
 * low. */
void account_status_update(Context *context, const char *tenant, bool was_topped_up);

/* Inside a write transaction. Freezes or unfreezes the tenant, because of the finding with this id
 * or, with 0, by an operator's decision. False if nothing changed. */
bool account_status_freeze(Context *context, const char *tenant, bool is_frozen, int64_t finding);

/* The same for the suspension that a leaked API key causes; see label_suspension.h. */
bool account_status_suspend_for_leak(Context *context, const char *tenant, bool is_suspended);

/* Updates every tenant whose account status has changed, and every label with a budget. If a write
 * fails, it still checks the rest, so that their grace periods start; see grace_starts.h. */
MUST_USE bool account_status_update_all(Context *context, GError **error);

/* The same, for a caller that repeats it and counts its passes. Tenants that never ran and have no
 * funds take turns, about 200 in a pass, so that any number of them delays no suspension. */
MUST_USE bool account_status_update_active(Context *context, int64_t pass_number, GError **error);

/* Inside a write transaction. Sends a hook each suspension in force that it has not heard of. A
 * hook that has just asked for key messages is told to resume the tenants that only a leak stops.
 */
void account_status_send_suspensions(Context *context, const Hook *hook);
