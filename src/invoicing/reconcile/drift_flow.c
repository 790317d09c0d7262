#include "invoicing/reconcile/drift_flow.h"

#include "detection/findings/remedy.h"
#include "detection/findings/response_flow.h"
#include "invoicing/reconcile/compare_flow.h"
#include "model/tenant.h"
#include "platform/notify/findings_sql.h"
#include "platform/notify/raise_finding_flow.h"

#define REVIEW_REPAIRED "review.drift"
#define REVIEW_ALLOCATIONS "review.holds"

/* The sums of one tenant and month that need an alert. */
typedef struct {
    const Comparison *example; /* the first, or the first about allocations */
    Range span;
    int64_t count;
} Drift;

/* Returns pointers to Drift, in the order of the rows. */
static GPtrArray *group_drifts(const GArray *rows, const Settings *settings)
{
    GPtrArray *drifts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_month = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < rows->len; i++) {
        const Comparison *row = &g_array_index(rows, Comparison, i);
        if (!compare_needs_alert(row, settings))
            continue;
        Month month = calendar_month_at(&(Calendar){zone_utc()}, row->window.from_ms);
        g_autofree char *key = g_strconcat(month_format(month).text, " ", row->tenant, NULL);
        Drift *drift = g_hash_table_lookup(by_month, key);
        if (!drift) {
            drift = g_memdup2(&(Drift){row, row->window}, sizeof *drift);
            g_ptr_array_add(drifts, drift);
            g_hash_table_insert(by_month, g_steal_pointer(&key), drift);
        }
        if (row->kind == SUM_ALLOCATED && drift->example->kind != SUM_ALLOCATED)
            drift->example = row;
        drift->span = range_hull(drift->span, row->window);
        drift->count++;
    }
    return drifts;
}

static bool allocations_differ(const GPtrArray *drifts, const Finding *finding)
{
    for (guint i = 0; i < drifts->len; i++) {
        const Drift *drift = drifts->pdata[i];
        if (drift->example->kind == SUM_ALLOCATED && range_touches(drift->span, finding->span) &&
            text_equal(drift->example->tenant, finding->tenant))
            return true;
    }
    return false;
}

static bool was_compared(const GArray *days, Range span)
{
    for (guint i = 0; i < days->len; i++)
        if (range_equal(range_overlap(g_array_index(days, Range, i), span), span))
            return true;
    return false;
}

static void clear_agreeing(Context *context, const GArray *days, const GPtrArray *drifts)
{
    g_autoptr(GArray) open = store_list_open_findings(context->store, NULL);
    for (guint i = 0; i < open->len; i++) {
        Finding *finding = &g_array_index(open, Finding, i);
        if (text_equal(finding->code, REVIEW_ALLOCATIONS) && finding->response == RESPONSE_BLOCK &&
            was_compared(days, finding->span) && !allocations_differ(drifts, finding)) {
            lock_findings(context->store);
            response_close_finding(context, finding, FINDING_CLEARED);
        }
    }
}

static bool is_known(Store *store, const Finding *finding)
{
    g_autoptr(GArray) findings = store_list_findings_of(store, finding->tenant);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *known = &g_array_index(findings, Finding, i);
        if (known->state != FINDING_CLEARED && text_equal(known->code, finding->code) &&
            text_equal(known->subject, finding->subject) && range_equal(known->span, finding->span))
            return true;
    }
    return false;
}

/* Returns whether it was new. */
static bool raise_drift(Context *context, const Drift *drift, int64_t epoch, bool notifies)
{
    const Comparison *row = drift->example;
    ShortText before = decimal_format(row->live + row->late, row->meter->steps_per_unit, 0),
              after = decimal_format(row->recount, row->meter->steps_per_unit, 0);
    g_autofree char *arguments =
        words_arguments("sum", sum_kind_name(row->kind), "tenant", row->tenant, "meter",
                        row->meter->name, "unit", row->meter->unit, "sku", row->model, "start",
                        instant_format(row->window.from_ms, zone_utc()).text, "before", before.text,
                        "after", after.text, "report", decimal_format(epoch, 1, 0).text, "count",
                        decimal_format(drift->count, 1, 0).text);
    g_autofree char *subject = g_strjoin(" ", row->model, before.text, after.text, NULL);
    Finding finding = finding_blank(FINDING_BOOKS, row->tenant, drift->span);
    finding.code = row->kind == SUM_ALLOCATED ? REVIEW_ALLOCATIONS : REVIEW_REPAIRED;
    finding.arguments = arguments;
    finding.subject = subject;
    finding.severity = SEVERITY_MEDIUM;
    finding.response = RESPONSE_BLOCK;
    lock_findings(context->store);
    if (row->kind == SUM_ALLOCATED && is_known(context->store, &finding))
        return false;
    if (notifies)
        finding_raise(context, &finding, finding_notice_codes(&finding));
    else
        finding_raise_quietly(context, &finding);
    return true;
}

void drift_update_findings(Context *context, const Report *report, const GArray *days,
                           const GArray *rows)
{
    g_autoptr(GPtrArray) drifts = group_drifts(rows, &context->settings);
    clear_agreeing(context, days, drifts);
    /* One fault can touch every tenant, so only the first finding of a run is sent to people. */
    bool has_notified = false;
    for (guint i = 0; i < drifts->len; i++)
        has_notified |= raise_drift(context, drifts->pdata[i], report->epoch, !has_notified);
}
