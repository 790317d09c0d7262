#include "invoicing/reconcile/reports_sql.h"

#include "platform/db/sql.h"

static const StoredField report_shape[] = {
    COLUMN_AS("round", Report, epoch),
    COLUMN(Report, time_ms),
    COLUMN(Report, actor),
    COLUMN_AS("from_ms", Report, range.from_ms),
    COLUMN_AS("to_ms", Report, range.to_ms),
    COLUMN(Report, days),
    COLUMN_AS("overdue_batches", Report, late_batches),
    COLUMN(Report, compared),
    COLUMN(Report, repaired),
    COLUMN(Report, alerts),
    COLUMN(Report, flaws),
    {0},
};

static const StoredField comparison_shape[] = {
    COLUMN(Comparison, kind),
    COLUMN(Comparison, tenant),
    COLUMN(Comparison, session),
    COLUMN_AS("sku", Comparison, model),
    COLUMN(Comparison, meter),
    COLUMN_AS("from_ms", Comparison, window.from_ms),
    COLUMN_AS("to_ms", Comparison, window.to_ms),
    COLUMN(Comparison, live),
    COLUMN_AS("overdue", Comparison, late),
    COLUMN(Comparison, recount),
    {0},
};

QUERY(insert_report, report_shape, "INSERT INTO reports ({columns}) VALUES ({values})");
QUERY(select_reports, report_shape,
      "SELECT {columns} FROM reports WHERE round >= $1 ORDER BY round");
QUERY(select_report, report_shape, "SELECT {columns} FROM reports WHERE round = $1");
QUERY(select_last, report_shape, "SELECT {columns} FROM reports ORDER BY round DESC LIMIT 1");
QUERY(insert_comparison, comparison_shape,
      "INSERT INTO comparisons ({columns}, round, position) VALUES ({values}, $11, $12)");
QUERY(select_comparisons, comparison_shape,
      "SELECT {columns} FROM comparisons WHERE round = $1 ORDER BY position");

void store_add_report(Store *store, const Report *report, const GArray *rows)
{
    sql_put(store, &insert_report, report);
    for (guint i = 0; i < rows->len; i++)
        sql_put_with(store, &insert_comparison, &g_array_index(rows, Comparison, i),
                     WITH(INTEGER(report->epoch), INTEGER(i + 1)));
}

GArray *store_list_reports(Store *store, int64_t first_epoch)
{
    return sql_list(store, &select_reports, WITH(INTEGER(first_epoch)), sizeof(Report));
}

bool store_get_report(Store *store, int64_t epoch, Report *report)
{
    return sql_get(store, &select_report, WITH(INTEGER(epoch)), report);
}

bool store_get_last_report(Store *store, Report *report)
{
    return sql_get(store, &select_last, WITH_NOTHING, report);
}

GArray *store_list_comparisons(Store *store, int64_t epoch)
{
    return sql_list(store, &select_comparisons, WITH(INTEGER(epoch)), sizeof(Comparison));
}
