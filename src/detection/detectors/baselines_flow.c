#include "detection/detectors/baselines_flow.h"

#include "detection/detectors/expectation.h"
#include "detection/detectors/histories_flow.h"
#include "platform/notify/findings_sql.h"

static History read_history(Context *context, const TenantProfile *profile, Range reach)
{
    History history = history_of(context, profile, context->now_ms);
    g_autoptr(GArray) findings = store_list_findings_of(context->store, profile->account.tenant.id);
    history_read(context, &history, reach);
    history_leave_out_abuse(context->store, &history, findings);
    history_finish(&history, reach);
    return history;
}

UsualUse baselines_usual_use(Context *context, const char *tenant)
{
    int64_t now_ms = context->now_ms;
    g_auto(TenantProfile) profile = tenant_profile_load(context, tenant);
    g_auto(History) history =
        read_history(context, &profile, (Range){now_ms - HISTORY_REACH_MS, now_ms + 1});
    guint today = history_day_at(&history, now_ms);
    UsualUse usual;
    for (Measure measure = 0; measure < MEASURES_OF_USE; measure++) {
        usual.baselines[measure] = history_baseline(&history, measure, today);
        usual.peaks[measure] = history_recent_peak(&history, measure, now_ms, ANY_PEAK);
        usual.today[measure] = series_sum(&history.use[measure],
                                          (Range){history_day(&history, today).from_ms, now_ms});
    }
    return usual;
}

GArray *baselines_of_days(Context *context, const char *tenant, Range range)
{
    GArray *days = g_array_new(false, false, sizeof(EvaluatedUse));
    Range past = {0, context->now_ms};
    range = range_overlap(range, past);
    if (range_is_empty(range))
        return days;
    Range reach = {range.from_ms - HISTORY_REACH_MS, range.to_ms + 2 * DAY_MS};
    g_auto(TenantProfile) profile = tenant_profile_load(context, tenant);
    g_auto(History) history = read_history(context, &profile, reach);
    for (guint day = history_day_at(&history, range.from_ms);
         day <= history_day_at(&history, range.to_ms - 1); day++) {
        for (Measure measure = 0; measure < MEASURES_OF_USE; measure++) {
            const Series *use = &history.use[measure];
            EvaluatedUse evaluated = {
                history_day(&history, day), measure,
                series_sum(use, range_overlap(history_day(&history, day), past)),
                history_baseline(&history, measure, day)};
            if (series_sum(use, range_overlap(reach, past)) > 0)
                g_array_append_val(days, evaluated);
        }
    }
    return days;
}

int64_t exposure_limit_from_history(Context *context, const char *tenant)
{
    int64_t now_ms = context->now_ms;
    g_auto(TenantProfile) profile = tenant_profile_load(context, tenant);
    g_auto(History) history =
        read_history(context, &profile, (Range){now_ms - HISTORY_REACH_MS, now_ms + 1});
    return measure_to_money(expectation_at(&history, now_ms)->limit_by_history, history.currency);
}
