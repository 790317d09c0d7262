/* The rounding of sessions: a price can bill a minimum length, and whole increments.
 *
 * A session's length runs from its start to its end, pauses included. It is rounded up to the
 * increment, and then raised to the minimum. The added time is billed at the session's mean number
 * of GPUs, on a line of its own. With increments of 15 minutes, 2 GPUs for 31 minutes are billed
 * for 45, so the line has 28 GPU-minutes.
 *
 * A session is rounded once, in the month in which it ends, at the price then in force. To find
 * those sessions, rating reads a day before the month and an hour after it. A session with no lease
 * that was already running a day before the month has no known start, and is not rounded. A session
 * that is split is rounded whole, and the added time is then split. */
#pragma once

#include "model/price.h"

/* The range whose usage shows which sessions end in a period, and how long they were. */
Range rounding_range(Range period);

/* The GPU time of one session on one SKU. */
typedef struct {
    const char *session, *sku;
    const char *model; /* of the SKU's models that it used, the one that sorts first */
    Range seen;        /* within rounding_range() */
    int64_t leased_from_ms;
    Wide gpu_time; /* the tenant's */
    Wide unsplit_gpu_time;
    const SplitPart *part; /* NULL unless all of its uses have this one */
    PriceBook *prices;     /* the book for its labels */
} SessionTime;

/* Collects the sessions around one period. */
typedef struct Rounding Rounding;

Rounding *rounding_new(Range period);
void rounding_free(Rounding *rounding);

/* Takes a use of GPU time. Copies its session, and borrows the SKU, the model and the book. */
void rounding_add(Rounding *rounding, const Use *use, const char *sku, const char *model,
                  PriceBook *prices);

/* Visits the sessions that end in the period, and whose start is known. */
void rounding_visit_ended(const Rounding *rounding,
                          void (*visit)(const SessionTime *session_time, void *context),
                          void *context);

/* The GPU time that this price adds, at the session's mean number of GPUs. */
Wide rounding_added_gpu_time(const SessionTime *session_time, const Price *price);
