/* What a tenant's use is judged against today. */
#pragma once

#include "anomaly/history.h"
#include "flow/context.h"

typedef struct {
    Baseline baselines[MEASURES_OF_USE];
    Wide peaks[MEASURES_OF_USE], today[MEASURES_OF_USE];
} UsualUse;

/* Inside a transaction. */
UsualUse usual_use_of(Context *context, const char *tenant);
