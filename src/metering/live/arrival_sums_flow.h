/* Sums events as they arrive. arrivals_flow.h is the read side.
 *
 * A tenant has these series of 5-minute sums, by meter and SKU:
 *
 *   waiting   The late events that no reconciliation has applied, at their own times.
 *   skew      For each event of a wrong clock: minus its usage at its own time, and plus its usage
 *             at the time at which it happened.
 *   keys      All events, by API key and network.
 *   A label   The events with a label that has a budget. It also has sums of UTC days.
 *
 * All but `keys` keep apart the labels that prices depend on. Events are also counted by the hour,
 * for each tenant, model and API key, which tells when each was first and last used.
 *
 * Everything here follows from evidence and only adds, so whatever takes an event out of the live
 * sums takes it out of these in the same way. Applying a late event subtracts it as one that waits
 * and adds it as one that counts, which leaves only `waiting` changed. */
#pragma once

#include "metering/live/meter.h"
#include "model/priced_labels.h"
#include "platform/kernel/context.h"

typedef struct ArrivalSums ArrivalSums;

/* Lives inside one write transaction. It writes by itself when it holds many sums. */
ArrivalSums *arrival_sums_new(const Context *context);
void arrival_sums_free(ArrivalSums *sums);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArrivalSums, arrival_sums_free)

typedef struct {
    bool is_waiting, subtracts;
} Arriving;

void arrival_sums_add(ArrivalSums *sums, const AttributedRecord *event, Arriving arriving);

/* Moves an event from the sums by the priced labels of `before`, which may be NULL, to those by the
 * stored ones. */
void arrival_sums_reprice(ArrivalSums *sums, const AttributedRecord *event, bool is_waiting,
                          const PricedLabels *before);

void arrival_sums_commit(ArrivalSums *sums);

/* The labels that a budget can have. It ends with NULL. */
extern const char *const budget_label_names[];

/* Starts the series of a tenant's label, unless it has one, by reading the events from `from_ms`
 * on. For a project or a user it does the same for NAME=, the events that lack that name. */
void arrival_sums_start_label(const Context *context, const char *tenant, const char *label,
                              int64_t from_ms);
