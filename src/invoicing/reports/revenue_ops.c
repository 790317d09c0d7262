#include "accounts/receivables/documents_sql.h"
#include "accounts/receivables/stored_currency.h"
#include "invoicing/reports/report_call.h"
#include "invoicing/reports/revenue_flow.h"

enum {
    KEY_PERIOD,
    KEY_TENANT,
    KEY_METER,
    KEY_SKU,
    KEY_CURRENCY
};

static bool has_meter(const void *call)
{
    return report_is_per_sku(call) || report_is_per(call, "meter");
}

static void add_month(Report *report, const char *tenant, Month month)
{
    const Call *call = report->call;
    ShortText period = month_format(month);
    g_auto(Revenue) revenue =
        revenue_issued(call->context, tenant, month, report->grouping.all_names);
    for (guint i = 0; i < revenue.lines->len; i++) {
        const Line *line = &g_array_index(revenue.lines, Line, i);
        Wide *amount = report_sums(
            report,
            KEY(period.text, report_is_per_tenant(call) ? tenant : "",
                has_meter(call) ? line_name(line) : "",
                report_is_per_sku(call) ? subtotals_spell_sku(report->sums, line->sku) : "",
                revenue.currency),
            line->labels);
        if (amount)
            *amount += line->amount;
    }
}

/* The nearest month with a document, or 0. */
static Month next_month(Store *store, Month after)
{
    g_autofree char *period =
        store_next_document_period(store, after ? month_format(after).text : "", false);
    return period ? month_of_period(period) : 0;
}

static bool report_revenue(Call *call, GError **error)
{
    g_auto(Report) report;
    Months months;
    if (!report_start(call, &report, error) || !report_months(call, &months, error))
        return false;
    if (!call_argument(call, "period"))
        months = (Months){1, G_MAXINT};
    Store *store = call->context->store;
    g_auto(GStrv) tenants = report_all_tenants(call);
    for (Month month = months.first - 1;
         (month = next_month(store, month)) && month <= months.last;) {
        for (char **tenant = tenants; *tenant; tenant++) {
            if (call_selects(call, "tenant", *tenant))
                add_month(&report, *tenant, month);
            store_forget_text(store);
        }
    }
    const GPtrArray *rows = subtotals_rows(report.sums);
    if (rows->len == 0 && report_is_of_fleet(&report))
        call_say(call, "A month has revenue once it is invoiced. `invoices drafts` shows what is "
                       "not invoiced yet.");
    for (guint i = 0; i < rows->len; i++) {
        const SumRow *row = rows->pdata[i];
        Currency currency;
        if (!stored_currency_find(row->key[KEY_CURRENCY], "", &currency, error))
            return false;
        const Cell cells[] = {TEXT_CELL(row->key[KEY_PERIOD]),     TEXT_CELL(row->key[KEY_TENANT]),
                              TEXT_CELL(row->key[KEY_METER]),      TEXT_CELL(row->key[KEY_SKU]),
                              MONEY_CELL(row->sums[0], &currency), TEXT_CELL(currency.code)};
        if (!report_row(&report, row, cells))
            break;
    }
    return true;
}

static const Parameter parameters[] = {
    MONTHS_PARAMETERS("the month, such as 2026-03 (default: every month)"),
    TENANT_FILTER,
    PER_PARAMETER("sku", "meter", "tenant", "total"),
    GROUPING_PARAMETER,
    LABEL_FILTER,
    {0},
};

static const Column columns[] = {
    {"period", .key_rank = 1},
    {"tenant", .key_rank = 2, .applies = report_is_per_tenant},
    {"meter", .key_rank = 3, .applies = has_meter},
    {"sku", .key_rank = 4, .applies = report_is_per_sku},
    {"amount", COLUMN_MONEY},
    {"currency", .key_rank = 5, .programs_only = true},
    {0},
};

const Operation reports_revenue_operation = {
    .command = "reports revenue",
    .summary = "Report each month's revenue without tax, with corrections in the month that they "
               "correct",
    .method = "GET",
    .route = "/api/v1/reports/revenue",
    .roles = FOR_READERS,
    .parameters = parameters,
    .columns = columns,
    .add_columns = grouping_add_columns,
    .handle = report_revenue,
};
