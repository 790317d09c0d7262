/* A tenant's baselines, for display. Call these functions inside a transaction. */
#pragma once

#include "detection/detectors/history.h"
#include "platform/kernel/context.h"

typedef struct {
    Baseline baselines[MEASURES_OF_USE];
    Wide peaks[MEASURES_OF_USE], today[MEASURES_OF_USE];
} UsualUse;

/* Today's baselines, busiest hours and use so far. */
UsualUse baselines_usual_use(Context *context, const char *tenant);

typedef struct {
    Range day;
    Measure measure;
    Wide value;
    Baseline baseline;
} EvaluatedUse;

/* Returns an array of EvaluatedUse for the tenant's days that touch the range, in order of day and
 * measure. It leaves out a measure that has no use at all. */
GArray *baselines_of_days(Context *context, const char *tenant, Range range);

/* The exposure limit that the tenant has if nobody sets one, in the minor unit. */
int64_t exposure_limit_from_history(Context *context, const char *tenant);
