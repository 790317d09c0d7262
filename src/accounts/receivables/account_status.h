/* Account status: whether a tenant may run, and what it should be warned of.
 *
 * Several conditions can apply at once, and the most severe is the status. Three of them suspend
 * the tenant: frozen, no_funds and over_budget. So does a leaked API key, in the way that
 * label_suspension.h explains. The others are warnings. Each is stored with the
 * time since which it has applied, because some rules depend on that.
 *
 * As a prepaid tenant spends, it goes from ok to low_balance, then to grace when its balance
 * reaches zero, and to no_funds once grace_seconds have passed. With 600 seconds of grace, a
 * balance that runs out at 12:00 suspends the tenant at 12:10. The grace ends early once the tenant
 * is overdrawn by more than grace_amount. A prepaid tenant that has never had funds gets no grace.
 */
#pragma once

#include "accounts/receivables/balance.h"
#include "accounts/receivables/condition.h"
#include "model/settings.h"
#include "model/tenant.h"

static inline bool account_status_is_empty(const Tenant *tenant, const Balance *balance)
{
    return tenant->is_prepaid && balance_net(balance) <= 0;
}

/* The conditions that apply now, given those that were last stored. */
Conditions account_status_conditions(Conditions stored, const Tenant *tenant,
                                     const Currency *currency, const Balance *balance,
                                     const Settings *settings, int64_t now_ms);

/* The least top-up after which the balance is not low, plus a day at the burn rate, rounded up to a
 * whole unit of the currency. With $100 at $10 an hour, and a warning at 24 hours, it is $380. */
int64_t account_status_advised_top_up(const Tenant *tenant, const Currency *currency,
                                      const Balance *balance, const Settings *settings);
