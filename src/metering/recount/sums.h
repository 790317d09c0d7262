/* The live meter's sums beside the recount's, for some days. Each row is one window of one tenant,
 * meter and model, and both counts add to it. A row on which they differ has drifted. */
#pragma once

#include "metering/recount/claim.h"
#include "metering/recount/report.h"
#include "model/priced_labels.h"

typedef struct Sums Sums;

/* 5-minute windows are compared from `fine_from_ms` on, and open leases up to `now_ms`. The text of
 * the results lives in `strings`. */
Sums *sums_new(int64_t fine_from_ms, int64_t now_ms, GStringChunk *strings);
void sums_free(Sums *sums);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sums, sums_free)

/* Also compares the sums of events by these labels, which it borrows. */
void sums_keep_labels(Sums *sums, const PricedLabels *priced);

/* sums_new_like() makes empty sums for another thread. sums_take_over() adds them to `sums`, and
 * frees them. */
Sums *sums_new_like(const Sums *sums);
void sums_take_over(Sums *sums, Sums *other);

/* A UseVisitor. */
void sums_add_use(const Use *use, void *data);

/* Adds all that claim_visit_samples() would visit, a window at a time. It takes no split claim. */
void sums_add_samples(Sums *sums, const Claim *claim, const GArray *samples, Range range);

void sums_add_stored(Sums *sums, SumKind kind, const Usage *usage);

/* Says how much of a stored day's sum late data has just added. */
void sums_explain(Sums *sums, const Usage *usage);

/* Adds to an array of Comparison: to the totals of each meter, which come first, and a row for each
 * sum that has changed or differs. Returns how many sums there were. */
int64_t sums_compare(const Sums *sums, GArray *rows);

/* Adds a meter's total, of days that were compared elsewhere, to such an array. */
void sums_add_total(GArray *rows, const Comparison *total);
