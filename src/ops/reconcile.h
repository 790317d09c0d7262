/* What the operations that reconcile have in common. */
#pragma once

#include "flow/reconcile.h"
#include "ops/call.h"

/* Says what a run has issued, and what needs a person. */
void say_reconciled(Call *call, const Reconciliation *reconciliation);

/* Issues at once what a change to this time makes due, if a closed month touches it. */
bool correct_closed_months(Call *call, Range changed, GError **error);

/* Bills again the months that findings held up. The second does so if it can lift a block. */
bool issue_released(Call *call, GError **error);
bool recheck_blocks(Call *call, GError **error);
