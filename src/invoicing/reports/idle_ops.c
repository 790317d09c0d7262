#include "accounts/receivables/stored_currency.h"
#include "invoicing/documents/statement_flow.h"
#include "invoicing/reports/report_call.h"
#include "metering/evidence/quarantine_flow.h"
#include "metering/live/label_finder_flow.h"
#include "platform/kernel/epochs_sql.h"

enum {
    KEY_CURRENCY,
    KEY_TENANT,
    KEY_SESSION
};

enum {
    SOLD,
    MEASURED,
    IDLE,
    IDLE_COST
};

static bool has_tenant(const void *call)
{
    return !report_is_per(call, "total");
}

static bool has_session(const void *call)
{
    return report_is_per(call, "session");
}

static void add_month(Report *report, const char *tenant, Month month)
{
    const Call *call = report->call;
    g_autoptr(MonthStatement) live =
        month_statement_live(call->context, tenant, month, (Split){.sessions = true}, true);
    g_autoptr(LabelFinder) finder = label_finder_new(call->context->store, tenant, EPOCH_LATEST);
    const GPtrArray *shares = statement_shares(live->statement);
    for (guint i = 0; i < shares->len; i++) {
        const Share *share = shares->pdata[i];
        if (share->gpu_time == 0)
            continue;
        const char *session = share->id.name;
        Wide *sums = report_sums(report,
                                 KEY(live->account.currency->code, has_tenant(call) ? tenant : "",
                                     has_session(call) ? session : ""),
                                 grouping_is_used(&report->grouping)
                                     ? label_finder_of_session(finder, session, NULL)
                                     : "");
        if (!sums)
            continue;
        sums[SOLD] += share->gpu_time;
        sums[MEASURED] += share->sampled;
        sums[IDLE] += share->idle;
        sums[IDLE_COST] += share->idle_amount;
    }
}

/* Amounts in different currencies cannot be compared, so each currency has its own order. */
static int compare_worst_first(gconstpointer left_slot, gconstpointer right_slot)
{
    const SumRow *left = *(SumRow *const *)left_slot, *right = *(SumRow *const *)right_slot;
    int order = strcmp(left->key[KEY_CURRENCY], right->key[KEY_CURRENCY]);
    for (int sum = IDLE_COST; !order && sum >= MEASURED; sum--)
        order = (left->sums[sum] < right->sums[sum]) - (left->sums[sum] > right->sums[sum]);
    return order;
}

static bool give_rows(const Report *report, GError **error)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_ptr_array_extend(rows, (GPtrArray *)subtotals_rows(report->sums), NULL, NULL);
    g_ptr_array_sort(rows, compare_worst_first); /* which is stable */
    for (guint i = 0; i < rows->len; i++) {
        const SumRow *row = rows->pdata[i];
        const Wide *sums = row->sums;
        Currency currency;
        if (!stored_currency_find(row->key[KEY_CURRENCY], "", &currency, error))
            return false;
        bool is_known = sums[MEASURED] > 0;
        const Cell cells[] = {TEXT_CELL(row->key[KEY_TENANT]),
                              TEXT_CELL(row->key[KEY_SESSION]),
                              QUANTITY_CELL(sums[SOLD], &meter_gpu_time),
                              QUANTITY_CELL(sums[MEASURED], &meter_gpu_time),
                              is_known ? QUANTITY_CELL(sums[IDLE], &meter_gpu_time) : NO_CELL,
                              UNIT_CELL(&meter_gpu_time),
                              report_share_cell(sums[IDLE], sums[MEASURED]),
                              is_known ? MONEY_CELL(sums[IDLE_COST], &currency) : NO_CELL,
                              TEXT_CELL(currency.code)};
        if (!report_row(report, row, cells))
            break;
    }
    return true;
}

static bool report_idle(Call *call, GError **error)
{
    g_auto(Report) report;
    Months months;
    if (!report_start(call, &report, error) || !report_months(call, &months, error) ||
        !month_has_evidence(call->context->store, months.first, error))
        return false;
    g_auto(GStrv) tenants = report_all_tenants(call);
    for (char **tenant = tenants; *tenant; tenant++) {
        if (!call_selects(call, "tenant", *tenant))
            continue;
        for (Month month = months.first; month <= months.last; month++)
            add_month(&report, *tenant, month);
        store_forget_text(call->context->store);
    }
    return give_rows(&report, error);
}

static const Parameter parameters[] = {
    THIS_MONTH_PARAMETERS, TENANT_FILTER, PER_PARAMETER("session", "tenant", "total"),
    GROUPING_PARAMETER,    LABEL_FILTER,  {0},
};

static const Column columns[] = {
    {"tenant", .applies = has_tenant},   {"session", .applies = has_session},
    {"sold", COLUMN_QUANTITY},           {"measured", COLUMN_QUANTITY},
    {"idle", COLUMN_QUANTITY},           {"unit", COLUMN_UNIT},
    {"idle_share", COLUMN_DECIMAL},      {"idle_cost", COLUMN_MONEY},
    {"currency", .programs_only = true}, {0},
};

const Operation reports_idle_operation = {
    .command = "reports idle",
    .summary = "Report what tenants pay for GPUs that they leave idle, the highest cost first",
    .method = "GET",
    .route = "/api/v1/reports/idle",
    .roles = FOR_READERS,
    .parameters = parameters,
    .columns = columns,
    .add_columns = grouping_add_columns,
    .handle = report_idle,
};
