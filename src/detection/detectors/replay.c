#include "detection/detectors/replay.h"

#include "detection/detectors/detectors.h"

/* While nothing is used, only the end of a day can bring a new signal. */
static int64_t next_scan_ms(const History *history, int64_t now_ms)
{
    int64_t next_ms = now_ms + 1;
    if (!history_has_use(history, (Range){now_ms - BURN_MS, now_ms + 1})) {
        next_ms = history_day(history, history_day_at(history, now_ms)).to_ms;
        for (Measure measure = 0; measure < MEASURES_OF_USE; measure++)
            next_ms = MIN(next_ms, series_next_change_ms(&history->use[measure], now_ms));
    }
    return floor_to(MAX(next_ms, now_ms + 1) + REPLAY_STEP_MS - 1, REPLAY_STEP_MS);
}

void replay_history(History *history, int64_t until_ms, ReplayVisitor visit, void *context)
{
    g_autoptr(GArray) signals = g_array_new(false, false, sizeof(Signal)),
                      findings = g_array_new(false, false, sizeof(Finding));
    history->findings = findings;
    for (Range step = {0, history->first_use_ms}; step.to_ms < until_ms;) {
        step = (Range){step.to_ms, MIN(next_scan_ms(history, step.to_ms), until_ms)};
        g_array_set_size(signals, 0);
        detectors_check_now(history, step.to_ms, signals);
        detectors_check_days(history, step, step.to_ms, true, signals);
        for (guint i = 0, position; i < signals->len; i++) {
            const Signal *signal = &g_array_index(signals, Signal, i);
            IncidentUpdate update = incident_add_signal(findings, signal, step.to_ms, &position);
            if (update >= INCIDENT_ESCALATES && !signal->is_planned)
                visit(signal, &g_array_index(findings, Finding, position), step.to_ms,
                      update == INCIDENT_RAISED, context);
        }
    }
    history->findings = NULL;
}
