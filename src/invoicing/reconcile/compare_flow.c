#include "invoicing/reconcile/compare_flow.h"

#include "metering/evidence/evidence_source_flow.h"
#include "metering/evidence/evidence_sql.h"
#include "metering/live/allocations_sql.h"
#include "metering/live/usage_flow.h"
#include "metering/live/usage_sql.h"
#include "metering/recount/recount.h"
#include "metering/recount/sums.h"
#include "platform/db/state.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/kernel/expired_time_sql.h"
#include "platform/tenants/tenants_sql.h"

#define VERSION_COUNTER "sums_version"

/* Bounds the memory that the sums take. Two chunks cover a month in every zone. */
#define CHUNK_MS (17 * DAY_MS)

enum {
    REPAIRS_AUDITED_MAX = 100 /* the report has them all */
};

Range compare_time_in_use(Context *context)
{
    Range extent = range_overlap(store_evidence_extent(context->store),
                                 (Range){0, context->now_ms + FUTURE_MAX_MS + 1});
    extent = range_is_empty(extent) ? NO_TIME : extent;
    g_autoptr(GArray) tenants = store_list_tenants(context->store, "");
    for (guint i = 0; i < tenants->len; i++)
        extent = range_hull(
            extent, store_usage_extent(context->store, g_array_index(tenants, Tenant, i).id));
    return range_overlap(range_days_around(extent),
                         (Range){store_totals_until_ms(context->store), NEVER_MS});
}

typedef struct {
    Sums *sums;
    SumKind kind;
} Reading;

static void add_stored(const Usage *usage, void *data)
{
    const Reading *reading = data;
    sums_add_stored(reading->sums, reading->kind, usage);
}

static void read_labelled(Store *store, const char *tenant, Range chunk, Sums *sums)
{
    store_visit_labelled_usage(store, tenant, DAY_MS, chunk, add_stored,
                               &(Reading){sums, SUM_LABELLED_DAY});
    store_visit_labelled_usage(store, tenant, FINE_WINDOW_MS, chunk, add_stored,
                               &(Reading){sums, SUM_LABELLED_FINE});
}

static void read_live(Context *context, const char *tenant, Range chunk, Sums *sums)
{
    Store *store = context->store;
    store_visit_window_usage(store, tenant, DAY_MS, chunk, add_stored, &(Reading){sums, SUM_DAY});
    store_visit_window_usage(store, tenant, FINE_WINDOW_MS, chunk, add_stored,
                             &(Reading){sums, SUM_FINE});
    store_visit_session_usage(store, tenant, chunk, add_stored, &(Reading){sums, SUM_SESSION});
    g_autoptr(Tally) allocated = tally_new((Windows){.kind = WINDOWS_UTC_DAY}, false);
    usage_read_allocated(context, tenant, chunk, allocated);
    g_autoptr(GError) error = NULL;
    const GPtrArray *rows = tally_rows(allocated, &error);
    if (!rows)
        store_abort_with(store, error);
    for (guint i = 0; rows && i < rows->len; i++)
        sums_add_stored(sums, SUM_ALLOCATED, rows->pdata[i]);
}

typedef struct {
    Context *context;
    const GPtrArray *tenants;
    Range chunk;
    Sums *sums;
    bool has_labelled;
} LiveSide;

static void read_all_live(void *data)
{
    const LiveSide *live = data;
    for (guint i = 0; i < live->tenants->len; i++)
        read_live(live->context, live->tenants->pdata[i], live->chunk, live->sums);
    for (guint i = 0; live->has_labelled && i < live->tenants->len; i++)
        read_labelled(live->context->store, live->tenants->pdata[i], live->chunk, live->sums);
}

static GPtrArray *tenant_ids(Store *store)
{
    g_autoptr(GArray) tenants = store_list_tenants(store, "");
    GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < tenants->len; i++)
        g_ptr_array_add(ids, g_strdup(g_array_index(tenants, Tenant, i).id));
    return ids;
}

int64_t compare_days(Context *context, const GArray *days, const GPtrArray *late, GArray *rows,
                     GStringChunk *strings)
{
    if (days->len == 0)
        return 0;
    Store *store = context->store;
    StoredEvidence evidence = {store, EPOCH_LATEST};
    g_autoptr(Recount) recount = recount_new(evidence_source(&evidence), days);
    g_autoptr(GPtrArray) tenants = tenant_ids(store);
    g_autoptr(PricedLabels) priced = store_load_priced_labels(store);
    int64_t compared = 0;
    for (guint i = 0; i < days->len; i++) {
        for (Range rest = g_array_index(days, Range, i); !range_is_empty(rest);
             rest.from_ms += CHUNK_MS) {
            Range chunk = {rest.from_ms, MIN(rest.to_ms, rest.from_ms + CHUNK_MS)};
            g_autoptr(Sums) sums =
                sums_new(store_fine_windows_from_ms(store), context->now_ms, strings);
            sums_keep_labels(sums, priced);
            recount_sums(recount, chunk, sums,
                         (SideWork){read_all_live,
                                    &(LiveSide){context, tenants, chunk, sums, priced != NULL}});
            for (guint j = 0; j < late->len; j++)
                if (range_touches(chunk, ((Usage *)late->pdata[j])->window))
                    sums_explain(sums, late->pdata[j]);
            compared += sums_compare(sums, rows);
            store_forget_text(store);
        }
    }
    return compared;
}

static Wide absolute(Wide value)
{
    return value < 0 ? -value : value;
}

bool compare_needs_alert(const Comparison *row, const Settings *settings)
{
    /* Any drift in a total counts, and so does any in allocations, which no repair can fix. */
    if (row->kind == SUM_TOTAL || row->kind == SUM_ALLOCATED)
        return comparison_drifts(row);
    Wide allowed;
    return settings->drift_alert_percent != SETTING_NONE &&
           !__builtin_mul_overflow(absolute(row->recount), (Wide)settings->drift_alert_percent,
                                   &allowed) &&
           absolute(comparison_unexplained(row)) * 100 * power_of_ten(SETTING_PLACES) > allowed;
}

static void audit_repair(Context *context, const Comparison *row)
{
    int64_t steps = row->meter->steps_per_unit;
    audit(context, "usage.repaired", "sum", sum_kind_name(row->kind), "tenant", row->tenant,
          "meter", row->meter->name, "sku", row->model, "start",
          instant_format(row->window.from_ms, zone_utc()).text, "before",
          decimal_format(row->live + row->late, steps, 0).text, "after",
          decimal_format(row->recount, steps, 0).text);
}

int64_t compare_repair_sums(Context *context, const GArray *rows)
{
    Store *store = context->store;
    int64_t repaired = 0;
    for (guint i = 0; i < rows->len; i++) {
        const Comparison *row = &g_array_index(rows, Comparison, i);
        if (!comparison_drifts(row) || row->kind == SUM_ALLOCATED)
            continue;
        if (store_ensure_tenant(store, row->tenant))
            audit(context, "tenant.created", "tenant", row->tenant);
        Usage missing = {row->tenant,
                         row->meter,
                         row->model,
                         row->session,
                         row->window,
                         .quantity = comparison_unexplained(row),
                         .weight = row->weight_missing,
                         .labels = row->session};
        (row->kind >= SUM_LABELLED_DAY ? store_add_labelled_usage
         : row->kind == SUM_SESSION    ? store_add_session_usage
                                       : store_add_window_usage)(store, &missing);
        if (repaired++ < REPAIRS_AUDITED_MAX)
            audit_repair(context, row);
    }
    if (repaired > 0)
        compare_renew_sums_version(store);
    return repaired;
}

int64_t compare_sums_version(Store *store)
{
    return store_get_counter(store, VERSION_COUNTER);
}

void compare_renew_sums_version(Store *store)
{
    store_put_counter(store, VERSION_COUNTER, random_id());
}
