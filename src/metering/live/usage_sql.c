#include "metering/live/usage_sql.h"

#include "platform/db/dry_run.h"
#include "platform/db/sql.h"
#include "platform/db/state.h"

#define FINE_WINDOWS_COUNTER "fine_windows_from_ms"

typedef struct {
    Usage usage;
    int64_t width_ms;
    int64_t quantity; /* rows hold 64 bits */
} UsageRow;

static const StoredField window_shape[] = {
    COLUMN(UsageRow, width_ms),
    COLUMN_AS("tenant", UsageRow, usage.tenant),
    COLUMN_AS("start_ms", UsageRow, usage.window.from_ms),
    COLUMN_AS("meter", UsageRow, usage.meter),
    COLUMN_AS("sku", UsageRow, usage.sku),
    COLUMN(UsageRow, quantity),
    COLUMN_AS("weight", UsageRow, usage.weight),
    {0},
};

static const StoredField session_shape[] = {
    COLUMN_AS("tenant", UsageRow, usage.tenant),
    COLUMN_AS("day_ms", UsageRow, usage.window.from_ms),
    COLUMN_AS("session", UsageRow, usage.session),
    COLUMN_AS("meter", UsageRow, usage.meter),
    COLUMN_AS("sku", UsageRow, usage.sku),
    COLUMN(UsageRow, quantity),
    COLUMN_AS("weight", UsageRow, usage.weight),
    {0},
};

static const StoredField labelled_shape[] = {
    COLUMN(UsageRow, width_ms),
    COLUMN_AS("tenant", UsageRow, usage.tenant),
    COLUMN_AS("start_ms", UsageRow, usage.window.from_ms),
    COLUMN_AS("meter", UsageRow, usage.meter),
    COLUMN_AS("sku", UsageRow, usage.sku),
    COLUMN_AS("labels", UsageRow, usage.labels),
    COLUMN(UsageRow, quantity),
    COLUMN_AS("weight", UsageRow, usage.weight),
    {0},
};

typedef struct {
    const char *label;
    int64_t from_ms;
} PricedLabel;

static const StoredField priced_shape[] = {
    COLUMN(PricedLabel, label), COLUMN(PricedLabel, from_ms), {0}};

#define BY_ADDING                                                                                  \
    " DO UPDATE SET quantity = old.quantity + excluded.quantity, weight = old.weight + "           \
    "excluded.weight"

QUERY(add_window, window_shape,
      "INSERT INTO usage_windows AS old ({columns}) VALUES ({values})"
      " ON CONFLICT (width_ms, tenant, start_ms, meter, sku)" BY_ADDING);
QUERY(add_session, session_shape,
      "INSERT INTO usage_sessions AS old ({columns}) VALUES ({values})"
      " ON CONFLICT (tenant, day_ms, session, meter, sku)" BY_ADDING);
QUERY(add_labelled, labelled_shape,
      "INSERT INTO labelled_usage AS old ({columns}) VALUES ({values})"
      " ON CONFLICT (width_ms, tenant, start_ms, meter, sku, labels)" BY_ADDING);
QUERY(select_labelled, labelled_shape,
      "SELECT {columns} FROM labelled_usage"
      " WHERE width_ms = $1 AND tenant = $2 AND start_ms >= $3 AND start_ms < $4");
QUERY(delete_labelled, NULL,
      "DELETE FROM labelled_usage WHERE width_ms = $1 AND start_ms >= $2 AND start_ms < $3");
QUERY(select_priced, priced_shape, "SELECT {columns} FROM priced_labels");
QUERY(upsert_priced, priced_shape,
      "INSERT INTO priced_labels ({columns}) VALUES ({values})"
      " ON CONFLICT (label) DO UPDATE SET from_ms = excluded.from_ms");
QUERY(select_windows, window_shape,
      "SELECT {columns} FROM usage_windows"
      " WHERE width_ms = $1 AND tenant = $2 AND start_ms >= $3 AND start_ms < $4");
QUERY(select_sessions, session_shape,
      "SELECT {columns} FROM usage_sessions WHERE tenant = $1 AND day_ms >= $2 AND day_ms < $3");
QUERY(select_first_window, integer_shape,
      "SELECT start_ms FROM usage_windows WHERE width_ms = $1 AND tenant = $2"
      " ORDER BY start_ms LIMIT 1");
QUERY(select_first_without, integer_shape,
      "SELECT start_ms FROM usage_windows WHERE width_ms = $1 AND tenant = $2"
      " AND meter NOT IN ($3, $4, $5) ORDER BY start_ms LIMIT 1");
QUERY(select_last_window, integer_shape,
      "SELECT start_ms FROM usage_windows WHERE width_ms = $1 AND tenant = $2"
      " ORDER BY start_ms DESC LIMIT 1");
QUERY(delete_windows, NULL,
      "DELETE FROM usage_windows"
      " WHERE width_ms = $1 AND tenant IN (SELECT id FROM tenants) AND start_ms < $2");
QUERY(clear_windows, NULL, "DELETE FROM usage_windows");
QUERY(clear_sessions, NULL, "DELETE FROM usage_sessions");
QUERY(clear_index, NULL, "DELETE FROM evidence_index");
QUERY(clear_event_keys, NULL, "DELETE FROM event_keys");
QUERY(clear_counted_tokens, NULL, "DELETE FROM counted_tokens");
QUERY(clear_leases, NULL, "DELETE FROM leases");
QUERY(clear_leased_gpus, NULL, "DELETE FROM leased_cards");
QUERY(clear_lease_segments, NULL, "DELETE FROM charges");
QUERY(clear_allocations, NULL, "DELETE FROM holds");
QUERY(clear_mappings, NULL, "DELETE FROM mappings");
QUERY(clear_split_payers, NULL, "DELETE FROM split_payers");
QUERY(clear_assignments, NULL, "DELETE FROM assignments");
QUERY(clear_coverage, NULL, "DELETE FROM watches");
QUERY(clear_retractions, NULL, "DELETE FROM retractions");
QUERY(clear_tenant_labels, NULL, "DELETE FROM tenant_labels");
QUERY(clear_faults, NULL, "DELETE FROM faults");

static void add_usage(Store *store, const Query *query, const Usage *usage)
{
    if (!fits_int64(usage->quantity)) {
        sql_overflowed(store);
        return;
    }
    if (usage->quantity == 0 && usage->weight == 0)
        return;
    store_touch(store, usage->tenant, usage->window);
    UsageRow row = {*usage, usage->window.to_ms - usage->window.from_ms, (int64_t)usage->quantity};
    sql_put(store, query, &row);
}

void store_add_window_usage(Store *store, const Usage *usage)
{
    add_usage(store, &add_window, usage);
}

void store_add_session_usage(Store *store, const Usage *usage)
{
    g_assert(usage->window.to_ms - usage->window.from_ms == DAY_MS);
    add_usage(store, &add_session, usage);
}

static void visit_rows(ResultSet *results, UsageVisitor visit, void *context)
{
    for (UsageRow row = {.usage.session = "", .width_ms = DAY_MS};
         result_set_next(results, &row);) {
        row.usage.window.to_ms = row.usage.window.from_ms + row.width_ms;
        row.usage.quantity = row.quantity;
        row.usage.used = row.usage.window;
        if (row.usage.weight != 0 || row.quantity != 0) /* Otherwise it was all subtracted. */
            visit(&row.usage, context);
    }
}

void store_visit_window_usage(Store *store, const char *tenant, int64_t width_ms, Range range,
                              UsageVisitor visit, void *context)
{
    g_auto(ResultSet) results = result_set_open(
        store, &select_windows,
        WITH(INTEGER(width_ms), TEXT(tenant), INTEGER(range.from_ms), INTEGER(range.to_ms)));
    visit_rows(&results, visit, context);
}

void store_visit_posted_usage(Store *store, const char *tenant, Range range, UsageVisitor visit,
                              void *context)
{
    g_auto(ResultSet) results = result_set_open(
        store, &select_sessions, WITH(TEXT(tenant), INTEGER(range.from_ms), INTEGER(range.to_ms)));
    visit_rows(&results, visit, context);
}

void store_add_labelled_usage(Store *store, const Usage *usage)
{
    add_usage(store, &add_labelled, usage);
}

void store_visit_labelled_usage(Store *store, const char *tenant, int64_t width_ms, Range range,
                                UsageVisitor visit, void *context)
{
    g_auto(ResultSet) results = result_set_open(
        store, &select_labelled,
        WITH(INTEGER(width_ms), TEXT(tenant), INTEGER(range.from_ms), INTEGER(range.to_ms)));
    visit_rows(&results, visit, context);
}

static void drop_labelled(Store *store, int64_t width_ms, Range range)
{
    sql_run(store, &delete_labelled,
            WITH(INTEGER(width_ms), INTEGER(range.from_ms), INTEGER(range.to_ms)));
}

void store_drop_labelled_usage(Store *store, Range range)
{
    drop_labelled(store, DAY_MS, range);
    drop_labelled(store, FINE_WINDOW_MS, range);
}

PricedLabels *store_load_priced_labels(Store *store)
{
    PricedLabels *priced = NULL;
    g_auto(ResultSet) results = result_set_open(store, &select_priced, WITH_NOTHING);
    for (PricedLabel row; result_set_next(&results, &row);) {
        priced = priced ? priced : priced_labels_new();
        priced_labels_add(priced, row.label, row.from_ms);
    }
    return priced;
}

void store_put_priced_label(Store *store, const char *label, int64_t from_ms)
{
    sql_put(store, &upsert_priced, &(PricedLabel){label, from_ms});
}

Range store_usage_extent(Store *store, const char *tenant)
{
    int64_t first_ms, last_ms;
    if (sql_get(store, &select_first_window, WITH(INTEGER(DAY_MS), TEXT(tenant)), &first_ms) &&
        sql_get(store, &select_last_window, WITH(INTEGER(DAY_MS), TEXT(tenant)), &last_ms))
        return (Range){first_ms, last_ms + DAY_MS};
    return NO_TIME;
}

int64_t store_first_day_apart_from_resources_ms(Store *store, const char *tenant)
{
    int64_t day_ms = NEVER_MS;
    sql_get(store, &select_first_without,
            WITH(INTEGER(DAY_MS), TEXT(tenant), TEXT(resource_meters[RESOURCE_CPU].key),
                 TEXT(resource_meters[RESOURCE_RAM].key),
                 TEXT(resource_meters[RESOURCE_STORAGE].key)),
            &day_ms);
    return day_ms;
}

int64_t store_fine_windows_from_ms(Store *store)
{
    return store_get_counter(store, FINE_WINDOWS_COUNTER);
}

void store_expire_fine_windows(Store *store, int64_t before_ms)
{
    store_lock(store, "mark " FINE_WINDOWS_COUNTER);
    int64_t from_ms = store_fine_windows_from_ms(store);
    from_ms = MAX(from_ms, floor_to(before_ms, FINE_WINDOW_MS));
    store_put_counter(store, FINE_WINDOWS_COUNTER, from_ms);
    sql_run(store, &delete_windows, WITH(INTEGER(FINE_WINDOW_MS), INTEGER(from_ms)));
    drop_labelled(store, FINE_WINDOW_MS, (Range){0, from_ms});
}

void store_clear_derived(Store *store)
{
    static const Query *const queries[] = {
        &clear_windows,        &clear_sessions, &clear_index,       &clear_event_keys,
        &clear_counted_tokens, &clear_leases,   &clear_leased_gpus, &clear_lease_segments,
        &clear_allocations,    &clear_mappings, &clear_assignments, &clear_coverage,
        &clear_split_payers,   &clear_faults,   &clear_retractions, &clear_tenant_labels};
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++)
        sql_run(store, queries[i], WITH_NOTHING);
    store_drop_labelled_usage(store, ALL_TIME);
}
