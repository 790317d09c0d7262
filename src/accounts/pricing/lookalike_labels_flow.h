/* Finds labels that look like those of a stored price, and so miss that price. */
#pragma once

#include "metering/live/label_lookalikes_flow.h"
#include "platform/kernel/import_flow.h"

/* A search in which the labels of all stored prices are known. */
LabelLookalikes *lookalike_labels_of_prices(Context *context, LookalikeVisitor visit, void *data);

/* Adds remarks to the sheet. Each of its values has its set of labels at this offset. */
void lookalike_labels_remark(const Import *import, size_t labels_offset);
