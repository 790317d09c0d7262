#include "flow/baselines.h"

#include "anomaly/detectors.h"
#include "flow/histories.h"
#include "store/findings.h"

UsualUse usual_use_of(Context *context, const char *tenant)
{
    int64_t now_ms = context->now_ms;
    Range reach = {now_ms - HISTORY_REACH_MS, now_ms + 1};
    g_auto(Subject) subject = subject_load(context, tenant);
    g_auto(History) history = history_of(context, &subject, now_ms);
    g_autoptr(GArray) findings = store_list_findings_of(context->store, tenant);
    history_read(context, &history, reach);
    history_leave_out_abuse(&history, findings);
    history_finish(&history, reach);
    guint today = history_day_at(&history, now_ms);
    UsualUse usual;
    for (Measure measure = 0; measure < MEASURES_OF_USE; measure++) {
        usual.baselines[measure] = history_baseline(&history, measure, today);
        usual.peaks[measure] = recent_peak(&history, measure, now_ms, ANY_PEAK);
        usual.today[measure] = series_sum(&history.use[measure],
                                          (Range){history_day(&history, today).from_ms, now_ms});
    }
    return usual;
}
