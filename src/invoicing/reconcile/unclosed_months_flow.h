/* Raises one finding for each overlooked month in which tenants have usage; see unclosed_months.h.
 * The finding is cleared once the month is closed. One that a person has closed is raised again
 * only if the month's tenants change. */
#pragma once

#include "platform/kernel/context.h"

/* Runs its own transactions. */
MUST_USE bool unclosed_months_update_findings(Context *context, GError **error);

/* Inside a transaction. A resource with no price does not count. */
bool tenant_has_billable_usage(Context *context, const char *tenant, Range range);
