/* A person's word on a month's amount, and on what is up for review. */
#pragma once

#include "flow/context.h"
#include "model/document.h"

/* Each is a transaction, and safe to repeat. */
bool adjustment_add(Context *context, const Adjustment *adjustment, Month month, GError **error);
bool review_close(Context *context, int64_t id, GError **error);
