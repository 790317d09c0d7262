/* Runs the detectors over one tenant's history as if it were live, and nobody closed a finding. */
#pragma once

#include "detection/detectors/incidents.h"

#define REPLAY_STEP_MS (5 * MINUTE_MS)

/* Gets each finding as it is raised or escalates, with the signal that caused that. */
typedef void (*ReplayVisitor)(const Signal *signal, const Finding *finding, int64_t now_ms,
                              bool is_new, void *context);

void replay_history(History *history, int64_t until_ms, ReplayVisitor visit, void *context);
