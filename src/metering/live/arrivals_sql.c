#include "metering/live/arrivals_sql.h"

#include "platform/db/sql.h"
#include "platform/db/state.h"
#include "platform/kernel/expired_time_sql.h"

/* When the last late batch of the first release arrived. The upgrade sets it. */
#define FIRST_RELEASE_LATE_COUNTER "first_release_late_ms"

typedef struct {
    Usage usage;
    int64_t width_ms, quantity;
} ArrivedRow;

static const StoredField arrived_shape[] = {
    COLUMN_AS("tenant", ArrivedRow, usage.tenant),
    COLUMN_AS("series", ArrivedRow, usage.session),
    COLUMN(ArrivedRow, width_ms),
    COLUMN_AS("start_ms", ArrivedRow, usage.window.from_ms),
    COLUMN_AS("labels", ArrivedRow, usage.labels),
    COLUMN_AS("sku", ArrivedRow, usage.sku),
    COLUMN_AS("meter", ArrivedRow, usage.meter),
    COLUMN(ArrivedRow, quantity),
    COLUMN_AS("weight", ArrivedRow, usage.weight),
    {0},
};

static const StoredField hourly_shape[] = {
    COLUMN(HourlyEvents, tenant),  COLUMN(HourlyEvents, kind),   COLUMN(HourlyEvents, network),
    COLUMN(HourlyEvents, hour_ms), COLUMN(HourlyEvents, events), {0}};

static const StoredField range_shape[] = {COLUMN(Range, from_ms), COLUMN(Range, to_ms), {0}};

#define IN_SERIES                                                                                  \
    " FROM arrived_usage WHERE tenant = $1 AND series = $2 AND width_ms = $3 AND start_ms >= $4"   \
    " AND start_ms < $5"

QUERY(add_arrived, arrived_shape,
      "INSERT INTO arrived_usage AS old ({columns}) VALUES ({values})"
      " ON CONFLICT (tenant, series, width_ms, start_ms, labels, sku, meter) DO UPDATE"
      " SET quantity = old.quantity + excluded.quantity, weight = old.weight + excluded.weight");
QUERY(delete_empty, NULL,
      "DELETE" IN_SERIES " AND labels = $6 AND sku = $7 AND quantity = 0 AND weight = 0");
QUERY(select_arrived, arrived_shape, "SELECT {columns}" IN_SERIES);
QUERY(select_first, integer_shape, "SELECT start_ms" IN_SERIES " ORDER BY start_ms LIMIT 1");
QUERY(delete_series, NULL, "DELETE FROM arrived_usage WHERE tenant = $1 AND series = $2");
QUERY(delete_old, NULL,
      "DELETE FROM arrived_usage WHERE tenant IN (SELECT id FROM tenants) AND series = $1"
      " AND width_ms = $2 AND start_ms < $3");
QUERY(delete_old_budgeted, NULL,
      "DELETE FROM arrived_usage WHERE (tenant, series) IN (SELECT tenant, label FROM"
      " budgeted_labels) AND width_ms IN ($1, $2) AND start_ms < $3");
QUERY(clear_arrived, NULL, "DELETE FROM arrived_usage");

/* The day leads the key, so that only today's part of the table is written to. */
QUERY(add_hourly, hourly_shape,
      "INSERT INTO hourly_events AS old ({columns}, day_ms) VALUES ({values}, $6)"
      " ON CONFLICT (day_ms, kind, tenant, network, hour_ms) DO UPDATE"
      " SET events = old.events + excluded.events");
QUERY(select_hours, range_shape,
      "SELECT MIN(hour_ms), MAX(hour_ms) + 3600000 FROM hourly_events WHERE day_ms = $1"
      " AND kind = $2 AND tenant = $3 AND network >= $4 AND network <= $5 AND hour_ms >= $6"
      " AND hour_ms < $7 AND events > 0 GROUP BY day_ms");
QUERY(select_active, text_shape,
      "SELECT DISTINCT tenant FROM hourly_events WHERE day_ms IN ($1, $2) AND kind = ''"
      " AND hour_ms >= $3 AND events > 0");
QUERY(delete_old_hourly, NULL, "DELETE FROM hourly_events WHERE day_ms < $1");
QUERY(clear_hourly, NULL, "DELETE FROM hourly_events");

QUERY(select_any_label, integer_shape, "SELECT 1 FROM budgeted_labels LIMIT 1");
QUERY(select_tenants_label, integer_shape,
      "SELECT 1 FROM budgeted_labels WHERE tenant = $1 LIMIT 1");
QUERY(select_label, integer_shape,
      "SELECT 1 FROM budgeted_labels WHERE tenant = $1 AND label = $2");
QUERY(insert_label, NULL,
      "INSERT INTO budgeted_labels (tenant, label) VALUES ($1, $2) ON CONFLICT DO NOTHING");
QUERY(delete_label, NULL, "DELETE FROM budgeted_labels WHERE tenant = $1 AND label = $2");

void store_add_arrived_usage(Store *store, const Usage *usage)
{
    if (!fits_int64(usage->quantity)) {
        sql_overflowed(store);
        return;
    }
    if (usage->quantity == 0 && usage->weight == 0)
        return;
    Range window = usage->window;
    ArrivedRow row = {*usage, window.to_ms - window.from_ms, (int64_t)usage->quantity};
    sql_put(store, &add_arrived, &row);
    /* Only the series of skew has negative sums, which adding can bring to nothing. */
    if (usage->weight < 0 || text_equal(usage->session, SERIES_SKEW))
        sql_run(store, &delete_empty,
                WITH(TEXT(usage->tenant), TEXT(usage->session), INTEGER(row.width_ms),
                     INTEGER(window.from_ms), INTEGER(window.from_ms + 1), TEXT(usage->labels),
                     TEXT(usage->sku)));
}

void store_visit_arrived_usage(Store *store, const char *tenant, const char *series,
                               int64_t width_ms, Range range, UsageVisitor visit, void *context)
{
    g_auto(ResultSet) results = result_set_open(store, &select_arrived,
                                                WITH(TEXT(tenant), TEXT(series), INTEGER(width_ms),
                                                     INTEGER(range.from_ms), INTEGER(range.to_ms)));
    for (ArrivedRow row = {0}; result_set_next(&results, &row);) {
        row.usage.session = "";
        row.usage.window.to_ms = row.usage.window.from_ms + width_ms;
        row.usage.used = row.usage.window;
        row.usage.quantity = row.quantity;
        visit(&row.usage, context);
    }
}

int64_t store_first_waiting_ms(Store *store, const char *tenant, Range range)
{
    int64_t first_ms = NEVER_MS;
    sql_get(store, &select_first,
            WITH(TEXT(tenant), TEXT(SERIES_WAITING), INTEGER(FINE_WINDOW_MS),
                 INTEGER(range.from_ms), INTEGER(range.to_ms)),
            &first_ms);
    return first_ms;
}

void store_add_hourly_events(Store *store, const HourlyEvents *count)
{
    if (count->events != 0)
        sql_put_with(store, &add_hourly, count, WITH(INTEGER(floor_to(count->hour_ms, DAY_MS))));
}

Range store_hours_with_events(Store *store, const char *tenant, const char *kind, const char *least,
                              const char *most, Range range)
{
    Range hours = NO_TIME;
    sql_get(store, &select_hours,
            WITH(INTEGER(floor_to(range.from_ms, DAY_MS)), TEXT(kind), TEXT(tenant), TEXT(least),
                 TEXT(most), INTEGER(range.from_ms), INTEGER(range.to_ms)),
            &hours);
    return hours;
}

GArray *store_list_tenants_with_events(Store *store, int64_t since_ms)
{
    int64_t day_ms = floor_to(since_ms, DAY_MS);
    return sql_list(
        store, &select_active,
        WITH(INTEGER(day_ms), INTEGER(day_ms + DAY_MS), INTEGER(floor_to(since_ms, HOUR_MS))),
        sizeof(const char *));
}

bool store_has_any_budgeted_label(Store *store)
{
    return sql_has_any(store, &select_any_label);
}

bool store_has_budgeted_labels(Store *store, const char *tenant)
{
    return sql_get(store, &select_tenants_label, WITH(TEXT(tenant)), &(int64_t){0});
}

bool store_is_label_budgeted(Store *store, const char *tenant, const char *label)
{
    return sql_get(store, &select_label, WITH(TEXT(tenant), TEXT(label)), &(int64_t){0});
}

bool store_add_budgeted_label(Store *store, const char *tenant, const char *label)
{
    sql_mark_present(store, &select_any_label);
    return sql_run(store, &insert_label, WITH(TEXT(tenant), TEXT(label)));
}

void store_drop_budgeted_label(Store *store, const char *tenant, const char *label)
{
    sql_run(store, &delete_label, WITH(TEXT(tenant), TEXT(label)));
    sql_run(store, &delete_series, WITH(TEXT(tenant), TEXT(label)));
}

bool store_sums_late_batch(Store *store, int64_t arrived_ms, Range covers)
{
    return arrived_ms > store_get_steady_counter(store, FIRST_RELEASE_LATE_COUNTER) &&
           covers.to_ms > store_duplicate_keys_from_ms(store);
}

void store_expire_arrivals(Store *store, int64_t keys_before_ms, int64_t before_ms)
{
    sql_run(store, &delete_old,
            WITH(TEXT(SERIES_KEYS), INTEGER(FINE_WINDOW_MS), INTEGER(keys_before_ms)));
    sql_run(store, &delete_old,
            WITH(TEXT(SERIES_SKEW), INTEGER(FINE_WINDOW_MS), INTEGER(before_ms)));
    sql_run(store, &delete_old_budgeted,
            WITH(INTEGER(FINE_WINDOW_MS), INTEGER(DAY_MS), INTEGER(before_ms)));
    sql_run(store, &delete_old_hourly, WITH(INTEGER(before_ms)));
}

void store_clear_arrivals(Store *store)
{
    sql_run(store, &clear_arrived, WITH_NOTHING);
    sql_run(store, &clear_hourly, WITH_NOTHING);
}
