/* What a leak has cost its tenant, and the credit for it.
 *
 * The leak's usage is that of its API key, or else of the whole tenant, that happened during its
 * surge. Its cost is how much less each month would come to without that usage, at the tenant's
 * prices, tiers and discount. The spending that was expected in that time is the tenant's own, and
 * the rest is the leaked amount.
 *
 * A credit is one or more adjustments, so documents, recounts and proofs need nothing more. */
#pragma once

#include "model/finding.h"
#include "platform/kernel/context.h"

/* Amounts are in the minor unit, and are taxed as prices are. */
typedef struct {
    Month month;
    int64_t cost, usual, credited;
} LeakMonth;

static inline int64_t leak_month_leaked(LeakMonth month)
{
    return month.cost - month.usual;
}

/* Inside a transaction. Takes a surge. Gives an array of LeakMonth, in order, with each month in
 * which the leak has a cost or a credit. */
GArray *leak_cost_list(Context *context, const Finding *finding);

/* The sums of such an array. */
LeakMonth leak_cost_total(const GArray *months);

/* Inside a write transaction. Adds the adjustments that bring the leak's whole credit to `amount`,
 * which is at most its cost, and updates `months`. Gives the time whose bills have changed. */
MUST_USE bool leak_cost_credit(Context *context, const Finding *finding, GArray *months,
                               int64_t amount, Range *changed, GError **error);
