/* The sums of events whose labels can change their price, by day and by 5 minutes.
 *
 * They are a part of the sums that counting_flow.h describes, kept again by the labels that prices
 * depend on, reduced as model/priced_labels.h says. So their number follows the prices, and not the
 * number of users or keys. A store with no such price has none. Sessions need none either, since
 * their leases are stored with their labels. */
#pragma once

#include "metering/live/meter.h"
#include "platform/kernel/context.h"

typedef struct LabelledSums LabelledSums;

/* Lives inside one write transaction. */
LabelledSums *labelled_sums_new(Store *store);
void labelled_sums_free(LabelledSums *sums);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LabelledSums, labelled_sums_free)

void labelled_sums_add(LabelledSums *sums, const AttributedRecord *event, Metering metering);
MUST_USE bool labelled_sums_commit(LabelledSums *sums, GError **error);

/* Makes the sums tell apart the labels of these prices too, which are an array of stored Price. It
 * reads the events of the time in which a label is new. A label stays once it is there, so that an
 * undo or an approval has nothing to do. */
MUST_USE bool labelled_sums_follow_prices(const Context *context, const GArray *prices,
                                          GError **error);
