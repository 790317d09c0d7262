#include "accounts/receivables/stored_currency.h"
#include "invoicing/reports/gpu_cost.h"
#include "invoicing/reports/margin_flow.h"
#include "invoicing/reports/report_call.h"
#include "model/labels.h"

enum {
    KEY_PERIOD,
    KEY_TENANT,
    KEY_SKU,
    KEY_MODEL,
    KEY_CURRENCY
};

enum {
    SOLD,
    REVENUE,
    COST,
    UNSOLD_COST,
    /* These count parts. */
    WITHOUT_COST,
    UNSOLD_PARTS,
    UNSOLD_WITHOUT_COST,
    DRAFTS,
};

typedef struct {
    Report *report;
    ShortText period;
    Subtotals *lacking; /* the SKUs that have no cost */
} Margins;

static bool has_model(const void *call)
{
    return report_is_per(call, "model");
}

static bool has_unsold(const void *call)
{
    return report_is_per_sku(call) || report_is_per(call, "total");
}

static void add_part(const MarginPart *part, void *data)
{
    const Margins *all = data;
    Report *report = all->report;
    const Call *call = report->call;
    if (part->tenant && !call_selects(call, "tenant", part->tenant))
        return;
    Wide *sums = report_sums(
        report,
        KEY(all->period.text, report_is_per_tenant(call) ? part->tenant : "",
            report_is_per_sku(call) ? subtotals_spell_sku(report->sums, part->sku) : "",
            has_model(call) ? subtotals_spell_sku(report->sums, part->served) : "", part->currency),
        part->labels);
    if (!sums)
        return;
    sums[SOLD] += part->tenant ? part->gpu_time : 0;
    sums[REVENUE] += part->revenue;
    sums[part->tenant ? COST : UNSOLD_COST] += part->cost;
    sums[part->tenant ? WITHOUT_COST : UNSOLD_WITHOUT_COST] += part->lacks_cost;
    sums[UNSOLD_PARTS] += !part->tenant;
    sums[DRAFTS] += part->is_draft;
    if (part->lacks_cost)
        subtotals_at(all->lacking, KEY(subtotals_spell_sku(all->lacking, part->sku)));
}

static bool give_row(const Report *report, const SumRow *row, const Currency *currency)
{
    const Wide *sums = row->sums;
    /* Revenue with no GPU time beside it has a cost that is not known. */
    bool has_cost = !sums[WITHOUT_COST] && (sums[SOLD] > 0 || sums[REVENUE] == 0);
    Wide cost = gpu_cost_amount(sums[COST], currency), margin = sums[REVENUE] - cost;
    const Cell cells[] = {TEXT_CELL(row->key[KEY_PERIOD]),
                          TEXT_CELL(row->key[KEY_TENANT]),
                          TEXT_CELL(row->key[KEY_SKU]),
                          TEXT_CELL(row->key[KEY_MODEL]),
                          report_gpu_time_cell(sums[SOLD]),
                          UNIT_CELL(&meter_gpu_time),
                          MONEY_CELL(sums[REVENUE], currency),
                          has_cost ? MONEY_CELL(cost, currency) : NO_CELL,
                          has_cost ? MONEY_CELL(margin, currency) : NO_CELL,
                          has_cost ? report_share_cell(margin, sums[REVENUE]) : NO_CELL,
                          sums[UNSOLD_PARTS] && !sums[UNSOLD_WITHOUT_COST]
                              ? MONEY_CELL(gpu_cost_amount(sums[UNSOLD_COST], currency), currency)
                              : NO_CELL,
                          TEXT_CELL(sums[DRAFTS] ? "yes" : "no"),
                          TEXT_CELL(currency->code)};
    return report_row(report, row, cells);
}

static void warn_of_lacking_costs(Call *call, Subtotals *lacking)
{
    const GPtrArray *rows = subtotals_rows(lacking);
    g_autoptr(GString) skus = g_string_new(NULL);
    for (guint i = 0; i < rows->len; i++)
        g_string_append_printf(skus, "%s%s", i ? ", " : "", ((SumRow *)rows->pdata[i])->key[0]);
    if (rows->len > 0)
        call_say(call,
                 "Some time on %s has no cost, so its margin is unknown. Give one with "
                 "`gpu-costs load`.",
                 skus->str);
}

static char *read_served_label(const Call *call, GError **error)
{
    const char *text = call_text(call, "model-label");
    g_autoptr(GError) cause = NULL;
    char *name = label_name_parse(text, &cause);
    if (!name)
        IGNORE_RESULT(fail(error, ERROR_USAGE, "%s: \"%s\" %s",
                           call_label(call, "model-label").text, text_excerpt(text).text,
                           cause->message));
    return name;
}

static bool report_margin(Call *call, GError **error)
{
    g_auto(Report) report;
    Months months;
    g_autofree char *served_label = NULL;
    if (!report_start(call, &report, error) || !report_months(call, &months, error) ||
        !(served_label = read_served_label(call, error)))
        return false;
    g_auto(GStrv) tenants = report_all_tenants(call);
    g_autoptr(Subtotals) lacking = subtotals_new();
    for (Month month = months.first; month <= months.last; month++)
        margin_visit(call->context, month,
                     &(MarginQuery){(const char *const *)tenants, served_label,
                                    report.grouping.all_names, has_model(call),
                                    has_unsold(call) && report_is_of_fleet(&report), add_part,
                                    &(Margins){&report, month_format(month), lacking}});
    warn_of_lacking_costs(call, lacking);
    const GPtrArray *rows = subtotals_rows(report.sums);
    for (guint i = 0; i < rows->len; i++) {
        const SumRow *row = rows->pdata[i];
        Currency currency;
        if (!stored_currency_find(row->key[KEY_CURRENCY], "", &currency, error))
            return false;
        if (!give_row(&report, row, &currency))
            break;
    }
    return true;
}

static const Parameter parameters[] = {
    THIS_MONTH_PARAMETERS,
    TENANT_FILTER,
    PER_PARAMETER("sku", "model", "tenant", "total"),
    {"model-label", PARAMETER_NAME, "the label that names the model which a session serves",
     .default_text = "model", .placeholder = "NAME"},
    GROUPING_PARAMETER,
    LABEL_FILTER,
    {0},
};

static const Column columns[] = {
    {"period", .key_rank = 1},
    {"tenant", .key_rank = 2, .applies = report_is_per_tenant},
    {"sku", .key_rank = 3, .applies = report_is_per_sku},
    {"model", .key_rank = 4, .applies = has_model},
    {"sold", COLUMN_QUANTITY},
    {"unit", COLUMN_UNIT},
    {"revenue", COLUMN_MONEY},
    {"cost", COLUMN_MONEY},
    {"margin", COLUMN_MONEY},
    {"margin_share", COLUMN_DECIMAL},
    {"unsold_cost", COLUMN_MONEY, .applies = has_unsold},
    {"provisional"},
    {"currency", .key_rank = 5, .programs_only = true},
    {0},
};

const Operation reports_margin_operation = {
    .command = "reports margin",
    .summary = "Report revenue against the cost of GPU time, by GPU model or served model",
    .method = "GET",
    .route = "/api/v1/reports/margin",
    .roles = FOR_READERS,
    .parameters = parameters,
    .columns = columns,
    .add_columns = grouping_add_columns,
    .handle = report_margin,
};
