#include "detection/detectors/likely_causes_flow.h"

#include "detection/detectors/likely_causes.h"
#include "detection/gaps/cross_check_flow.h"
#include "detection/gaps/mismatch.h"
#include "metering/live/allocations_sql.h"
#include "metering/live/arrivals_flow.h"
#include "metering/live/event_reading_flow.h"
#include "metering/live/leases_sql.h"
#include "metering/live/usage_flow.h"
#include "metering/live/usage_sql.h"

/* An API key is new if it was not used in the week before a spike. The last hours do not count,
 * since the same leak may have begun in them. */
#define KEY_MEMORY_MS (7 * DAY_MS)
#define KEY_AGE_MIN_MS (3 * HOUR_MS)

static void add_allocated(const Use *use, void *data)
{
    UseBreakdown *breakdown = data;
    Wide gpu_time = use_quantity(use, use->span);
    shares_add(&breakdown->sessions, use->session, gpu_time);
    shares_add(&breakdown->gpu_models, use->model, gpu_time);
}

static void add_nodes(UseBreakdown *breakdown, Store *store, const char *tenant, Range window)
{
    g_autoptr(GArray) allocations = store_list_allocations_of(store, tenant, window);
    for (guint i = 0; i < allocations->len; i++) {
        const Allocation *allocation = &g_array_index(allocations, Allocation, i);
        Range span = range_overlap(allocation->seen.span, window);
        shares_add(&breakdown->nodes, allocation->source.node,
                   (Wide)allocation->seen.milligpus *
                       split_length_ms(attribution_part(allocation->attribution), span));
    }
}

static void add_event(const Record *event, void *data)
{
    UseBreakdown *breakdown = data;
    Wide tokens = 0;
    for (int kind = 0; kind < TOKEN_KINDS; kind++)
        tokens += event_tokens(event, kind);
    shares_add(&breakdown->keys, event_api_key(event), MAX(tokens, 1));
    shares_add(&breakdown->models, event->sku, MAX(tokens, 1));
}

static void add_key(const Record *event, void *shares)
{
    shares_add(shares, event_api_key(event), 1);
}

static void add_model(const Usage *sum, void *shares)
{
    shares_add(shares, sum->sku, 1);
}

static void add_allocated_model(const Use *use, void *shares)
{
    shares_add(shares, use->model, 1);
}

/* Reading evidence is slow, so it reads only what a dominant key or model can be compared with. */
static void read_earlier_use(Context *context, const Signal *signal, const UseBreakdown *use,
                             UseBreakdown *earlier)
{
    const char *tenant = signal->finding.tenant;
    int64_t from_ms = signal->window.from_ms;
    if (shares_dominant(&use->keys))
        events_visit(context->store, tenant,
                     (Range){from_ms - KEY_MEMORY_MS, from_ms - KEY_AGE_MIN_MS}, add_key,
                     &earlier->keys);
    if (!shares_dominant(use_breakdown_models(use)))
        return;
    Range days = range_whole_steps((Range){from_ms - BASELINE_DAYS * DAY_MS, from_ms}, DAY_MS);
    store_visit_window_usage(context->store, tenant, DAY_MS, days, add_model, &earlier->models);
    usage_visit_allocated(context, tenant, days, add_allocated_model, &earlier->models);
}

void likely_causes_find(Context *context, const Signal *signal, Finding *finding)
{
    g_auto(UseBreakdown) breakdown = use_breakdown_new();
    if (signal->finding.measure != MEASURE_TOKENS) {
        usage_visit_allocated(context, finding->tenant, signal->window, add_allocated, &breakdown);
        add_nodes(&breakdown, context->store, finding->tenant, signal->window);
    }
    if (signal->finding.measure != MEASURE_GPU_HOURS)
        events_visit(context->store, finding->tenant, signal->window, add_event, &breakdown);

    g_auto(UseBreakdown) earlier = use_breakdown_new();
    if (likely_causes_may_be_leak(finding))
        read_earlier_use(context, signal, &breakdown, &earlier);
    g_autofree char *details = likely_causes_explain(finding, &breakdown, &earlier);
    finding->details = store_keep_text(context->store, details);
}

static Wide unseen_milligpus(Store *store, const char *tenant, Range window)
{
    Wide milligpus = 0;
    g_autoptr(GArray) mismatches = mismatches_new();
    cross_check_leases(mismatches, store, window);
    for (guint i = 0; i < mismatches->len; i++) {
        const Mismatch *mismatch = &g_array_index(mismatches, Mismatch, i);
        LeaseRecord lease;
        if (text_equal(mismatch->kind, MISMATCH_UNSEEN_GPU) &&
            text_equal(mismatch->tenant, tenant) &&
            store_get_lease(store, mismatch->session, &lease))
            milligpus += lease.milligpus;
    }
    return milligpus;
}

static void add_tokens(const Usage *sum, void *tokens)
{
    *(Wide *)tokens += meter_counts_tokens(sum->meter) ? sum->quantity : 0;
}

void likely_causes_check_doubling(Context *context, Signal *signal)
{
    if (!likely_causes_may_be_doubled(signal))
        return;
    const char *tenant = signal->finding.tenant;
    Range window = signal->window;
    g_auto(UseBreakdown) breakdown = use_breakdown_new();
    DoublingEvidence evidence = {0};
    if (likely_causes_tokens(signal) > 0) {
        /* The signal counts the whole of its last fine window. */
        window.to_ms += FINE_WINDOW_MS;
        events_visit(context->store, tenant, window, add_event, &breakdown);
        evidence.event_tokens = breakdown.models.total;
        arrivals_visit_corrections(context, tenant, window, add_tokens, &evidence.event_tokens);
    } else {
        evidence.unseen_milligpus = unseen_milligpus(context->store, tenant, window);
        usage_visit_allocated(context, tenant, window, add_allocated, &breakdown);
        evidence.gpu_time = breakdown.gpu_models.total;
    }
    likely_causes_lower_if_doubled(signal, evidence);
}
