/* Warnings of labels that look like those of a price, a budget or a login, and so miss it. Each
 * runs inside a transaction. */
#pragma once

#include "platform/kernel/operation.h"

/* Of usage that misses a stored price. */
void lookalike_labels_warn_of_usage(Call *call);

/* Of a set of labels that misses a stored price. */
void lookalike_labels_warn_of_set(Call *call, const char *labels);

/* Of usage that misses the label or the project that the call names for its tenant. It is a
 * StoreWork that takes the Call, and never fails. */
MUST_USE bool lookalike_labels_warn_of_limit(void *data, GError **error);
