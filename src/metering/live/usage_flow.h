/* The read side of the live sums, which counting_flow.h describes. Any range can be read exactly,
 * to the millisecond. A stored sum is used where it lies wholly inside one of the windows that are
 * asked for. The edges come from finer sums, and what is still left from evidence.
 *
 * For example, take the samples from Monday 10:02 to Thursday 00:00, in UTC. Tuesday and Wednesday
 * come from the sums of days, Monday from 10:05 on from the 5-minute sums, and the first 3 minutes
 * from the signed batches. */
#pragma once

#include "metering/live/tally.h"
#include "platform/kernel/context.h"

/* Both add a tenant's usage in the range to the tally, inside a transaction. They give the same
 * quantities, but only the second can tell sessions apart. */
void usage_read_tumbling(Context *context, const char *tenant, Range range, Tally *tally);
void usage_read_sessions(Context *context, const char *tenant, Range range, Tally *tally);

/* Like usage_read_tumbling(), but keeps events apart by the labels that prices depend on, which may
 * be NULL. If the stored sums lack one, as for a price that is not loaded, it reads the events. */
void usage_read_priced(Context *context, const char *tenant, Range range,
                       const PricedLabels *priced, Tally *tally);

/* Which usage is read, and the labels by which it is kept apart. */
typedef struct {
    const char *const *names; /* ends with NULL */
    const char *filter;       /* for labels_match() */
} LabelChoice;

/* Like usage_read_sessions(), with the labels of label_finder_flow.h. No sum is stored by them, so
 * this reads each session and event. Expired time has only the tenant's labels, and no sessions. */
void usage_read_by_labels(Context *context, const char *tenant, Range range, LabelChoice choice,
                          Tally *tally);

/* Adds memory and activity alone, by session. */
void usage_read_sampled(Context *context, const char *tenant, Range range, Tally *tally);

/* Visits the GPU time that is billed, up to now. */
void usage_visit_allocated(Context *context, const char *tenant, Range range, UseVisitor visit,
                           void *data);

/* The same, with the cores, RAM and storage of leases. */
void usage_visit_reserved(Context *context, const char *tenant, Range range, UseVisitor visit,
                          void *data);

/* Adds GPU time and resources alone, from allocations and lease segments, without using any sum. */
void usage_read_allocated(Context *context, const char *tenant, Range range, Tally *tally);

/* A range that has all of the tenant's usage up to now. It may be wider than that usage. */
Range usage_extent(Context *context, const char *tenant);
