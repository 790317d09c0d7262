#include "accounts/receivables/account_status.h"

#define CLOCK_SKEW_MAX_MS (5 * MINUTE_MS)

static bool is_low(const Tenant *tenant, const Balance *balance, const Settings *settings)
{
    return balance_net(balance) <= tenant->low_balance ||
           balance_lasts_ms(balance) < settings->low_balance_hours * HOUR_MS;
}

static bool has_grace_ended(int64_t lasted_ms, const Currency *currency, const Balance *balance,
                            const Settings *settings)
{
    Wide overdrawn =
        -(Wide)balance_net(balance) * power_of_ten(SETTING_PLACES - currency->minor_places);
    return lasted_ms >= settings->grace_seconds * SECOND_MS ||
           (settings->grace_amount != SETTING_NONE && overdrawn > settings->grace_amount);
}

Conditions account_status_conditions(Conditions stored, const Tenant *tenant,
                                     const Currency *currency, const Balance *balance,
                                     const Settings *settings, int64_t now_ms)
{
    /* A start that was stored while a clock was ahead must not lengthen the grace period. */
    for (int kind = 0; kind < CONDITION_KINDS; kind++)
        if (stored.since_ms[kind] > now_ms + CLOCK_SKEW_MAX_MS)
            stored.since_ms[kind] = now_ms;
    bool is_empty = account_status_is_empty(tenant, balance);
    int64_t empty_ms = stored.since_ms[CONDITION_EMPTY] ? stored.since_ms[CONDITION_EMPTY] : now_ms;
    bool has_budget = tenant->monthly_budget > 0;
    const bool applies[CONDITION_KINDS] = {
        [CONDITION_FROZEN] = stored.since_ms[CONDITION_FROZEN] != 0,
        [CONDITION_LEAKED_KEY] = stored.since_ms[CONDITION_LEAKED_KEY] != 0,
        [CONDITION_NO_FUNDS] =
            is_empty && (stored.since_ms[CONDITION_NO_FUNDS] || !balance->was_funded ||
                         has_grace_ended(MAX(0, now_ms - empty_ms), currency, balance, settings)),
        [CONDITION_OVER_BUDGET] = has_budget && balance->spent >= tenant->monthly_budget,
        [CONDITION_EMPTY] = is_empty && balance->was_funded,
        [CONDITION_LOW_BALANCE] =
            tenant->is_prepaid && balance->was_funded && is_low(tenant, balance, settings),
        [CONDITION_NEAR_BUDGET] =
            has_budget && (Wide)balance->spent * 100 >=
                              (Wide)tenant->monthly_budget * settings->budget_warning_percent,
        [CONDITION_UNPRICED] = (tenant->is_prepaid || has_budget) && balance->unpriced_meter,
    };
    Conditions now = {0};
    for (int kind = 0; kind < CONDITION_KINDS; kind++)
        if (applies[kind])
            now.since_ms[kind] = stored.since_ms[kind] ? stored.since_ms[kind] : now_ms;
    return now;
}

int64_t account_status_advised_top_up(const Tenant *tenant, const Currency *currency,
                                      const Balance *balance, const Settings *settings)
{
    /* True-ups and expiring grants leave no formula for the least amount, so this bisects. */
    int64_t too_little = 0, enough = MONEY_MAX;
    Balance after = *balance;
    while (enough - too_little > 1) {
        int64_t middle = too_little + (enough - too_little) / 2;
        after.available = balance->available + middle;
        *(is_low(tenant, &after, settings) ? &too_little : &enough) = middle;
    }
    int64_t unit = power_of_ten(currency->minor_places);
    Wide advised = enough + (Wide)MAX(balance->burn_per_hour, 0) * (DAY_MS / HOUR_MS);
    return (int64_t)MIN((advised + unit - 1) / unit * unit, MONEY_MAX);
}
