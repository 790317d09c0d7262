#include <inttypes.h>

#include "accounts/receivables/documents_sql.h"
#include "accounts/receivables/stored_currency.h"
#include "invoicing/reconcile/comparisons_call.h"
#include "invoicing/reconcile/reports_sql.h"

// clang-format off
#define REPORT_ID                                                                                  \
    {"id", PARAMETER_COUNT, "the reconciliation's id, from `reconciliations list`",                \
     .required = true, .positional = true}
// clang-format on

static const Column report_columns[] = {
    {"id", COLUMN_COUNT, .key_rank = 1},
    {"time", COLUMN_TIME},
    {"actor"},
    {"start", COLUMN_TIME},
    {"end", COLUMN_TIME},
    {"days", COLUMN_COUNT},
    {"overdue_batches", COLUMN_COUNT},
    {"compared", COLUMN_COUNT},
    {"repaired", COLUMN_COUNT},
    {"alerts", COLUMN_COUNT},
    {"flaws", COLUMN_COUNT},
    {"result", .choices = report_result_names},
    {"documents", COLUMN_COUNT},
    {"billed", COLUMN_MONEY},
    {0},
};

static bool give_report(Call *call, const Report *report)
{
    const Settings *settings = &call->context->settings;
    g_autoptr(GArray) documents =
        store_list_documents_issued(call->context->store, report->epoch, report->time_ms);
    Wide billed = 0;
    for (guint i = 0; i < documents->len; i++)
        billed += g_array_index(documents, Document, i).total;
    return call_cells(call, COUNT_CELL(report->epoch), TIME_CELL(report->time_ms, settings->zone),
                      TEXT_CELL(report->actor),
                      report->days ? TIME_CELL(report->range.from_ms, zone_utc()) : NO_CELL,
                      report->days ? TIME_CELL(report->range.to_ms, zone_utc()) : NO_CELL,
                      COUNT_CELL(report->days), COUNT_CELL(report->late_batches),
                      COUNT_CELL(report->compared), COUNT_CELL(report->repaired),
                      COUNT_CELL(report->alerts), COUNT_CELL(report->flaws),
                      TEXT_CELL(report_result_names[report_result(report)]),
                      COUNT_CELL(documents->len), MONEY_CELL(billed, &settings->store_currency));
}

static bool find_report(const Call *call, Report *report, GError **error)
{
    int64_t epoch = call_argument(call, "id")->count;
    return store_get_report(call->context->store, epoch, report) ||
           fail(error, ERROR_NOT_FOUND,
                "there is no reconciliation %" PRId64 "; see `reconciliations list`", epoch);
}

static bool list_reports(Call *call, GError **error)
{
    Report only;
    if (call_argument(call, "id")) {
        if (!find_report(call, &only, error))
            return false;
        give_report(call, &only);
        return true;
    }
    bool descends = call_is_on(call, "newest-first");
    g_autoptr(GArray) reports =
        store_list_reports(call->context->store, descends ? 0 : call_first_number(call));
    for (guint i = 0; i < reports->len; i++)
        if (!give_report(call,
                         &g_array_index(reports, Report, descends ? reports->len - 1 - i : i)))
            break;
    return true;
}

const Operation reconciliations_list_operation = {
    .command = "reconciliations list",
    .summary = "List past reconciliations, with what each compared, repaired and billed",
    .method = "GET",
    .route = "/api/v1/reconciliations",
    .roles = FOR_READERS,
    .parameters =
        (const Parameter[]){
            {"id", PARAMETER_COUNT, "only the reconciliation with this id"}, NEWEST_FIRST, {0}},
    .columns = report_columns,
    .handle = list_reports,
};

static bool show_report(Call *call, GError **error)
{
    Report report;
    if (!find_report(call, &report, error))
        return false;
    g_autoptr(GArray) rows = store_list_comparisons(call->context->store, report.epoch);
    ShortText amount =
        money_format(&call->context->settings.store_currency, comparisons_give(call, rows));
    json_object_set_new(call->extras, "amount", json_string(amount.text));
    return true;
}

const Operation reconciliations_show_operation = {
    .command = "reconciliations show",
    .summary =
        "Show one reconciliation: the live sums, the recount, and what explains a difference",
    .method = "GET",
    .route = "/api/v1/reconciliations/{id}",
    .roles = FOR_READERS,
    .parameters = (const Parameter[]){REPORT_ID,
                                      TENANT_FILTER,
                                      {"differences", PARAMETER_SWITCH,
                                       "only the sums that differ from their recount"},
                                      {0}},
    .columns = comparison_columns,
    .extras = "amount:string",
    .handle = show_report,
};

static bool list_documents(Call *call, GError **error)
{
    Report report;
    if (!find_report(call, &report, error))
        return false;
    g_autoptr(GArray) documents =
        store_list_documents_issued(call->context->store, report.epoch, report.time_ms);
    for (guint i = 0; i < documents->len; i++) {
        const Document *document = &g_array_index(documents, Document, i);
        Currency currency;
        if (!stored_currency_find(document->currency, document->number, &currency, error))
            return false;
        call_cells(call, TEXT_CELL(document->number), TEXT_CELL(document->tenant),
                   TEXT_CELL(document->period), TEXT_CELL(document->kind),
                   MONEY_CELL(document->total, &currency));
    }
    return true;
}

const Operation reconciliations_documents_operation = {
    .command = "reconciliations documents",
    .summary = "List the invoices and corrections that one reconciliation issued",
    .method = "GET",
    .route = "/api/v1/reconciliations/{id}/documents",
    .roles = FOR_READERS,
    .parameters = (const Parameter[]){REPORT_ID, {0}},
    .columns =
        (const Column[]){
            {"number"}, {"tenant"}, {"period"}, {"kind"}, {"total", COLUMN_MONEY}, {0}},
    .handle = list_documents,
};
