/* Adds an operator's adjustment, a charge or a credit, to a tenant's month. */
#pragma once

#include "model/document.h"
#include "platform/kernel/context.h"

/* Inside a write transaction. It is safe to repeat. */
MUST_USE bool adjustment_store(Context *context, const Adjustment *adjustment, Month month,
                               GError **error);

/* The same, in its own transaction. */
MUST_USE bool adjustment_add(Context *context, const Adjustment *adjustment, Month month,
                             GError **error);
