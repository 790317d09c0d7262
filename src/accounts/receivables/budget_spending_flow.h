/* What has been spent of budgets: each label's share of its tenant's month, with the discount and
 * tax.
 *
 * Events come from the sums of arrivals_flow.h, so late ones count at once. A session counts for
 * the project and the user of its lease, or else of its tenant. The labels of a pod or a container
 * never count, since whoever runs it could write any. */
#pragma once

#include "accounts/receivables/budget.h"
#include "platform/kernel/context.h"

/* Inside a transaction. Fills in the period and the spending of each Budget of this tenant. */
void budget_spending_measure(Context *context, const char *tenant, GArray *budgets);
