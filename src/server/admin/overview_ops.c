#include "accounts/receivables/balance_flow.h"
#include "accounts/receivables/recent_balances_call.h"
#include "model/name.h"
#include "platform/kernel/call.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenants_sql.h"
#include "server/admin/overview_flow.h"
#include "server/admin/overview_spending_flow.h"

static const Column overview_columns[] = {
    {"time", COLUMN_TIME, .programs_only = true},
    {"cards_held", COLUMN_DECIMAL},
    {"cards_busy", COLUMN_DECIMAL},
    {"cards_idle", COLUMN_DECIMAL},
    {"cards_unwatched", COLUMN_DECIMAL},
    {"cards_unattributed", COLUMN_DECIMAL, .programs_only = true},
    {"unattributed_card_time", COLUMN_QUANTITY, .programs_only = true},
    {"unattributed_tokens", COLUMN_DECIMAL, .programs_only = true},
    {"tenants", COLUMN_COUNT, .programs_only = true},
    {"suspended_tenants", COLUMN_COUNT},
    {"nodes", COLUMN_COUNT, .programs_only = true},
    {"reporting_nodes", COLUMN_COUNT, .programs_only = true},
    {"troubled_nodes", COLUMN_COUNT},
    {"high_findings", COLUMN_COUNT},
    {"medium_findings", COLUMN_COUNT, .programs_only = true},
    {"low_findings", COLUMN_COUNT, .programs_only = true},
    {"held_documents", COLUMN_COUNT},
    {"overdue_batches", COLUMN_COUNT, .programs_only = true},
    {"waiting_messages", COLUMN_COUNT, .programs_only = true},
    {"recent_refusals", COLUMN_COUNT, .programs_only = true},
    {"reconciliation", COLUMN_COUNT, .programs_only = true},
    {"reconciled", COLUMN_TIME},
    {0},
};

static bool show_overview(Call *call, GError **error G_GNUC_UNUSED)
{
    Overview now = overview_now(call->context);
    const Zone *zone = call->context->settings.zone;
    const Gpus *gpus = &now.gpus;
    const Report *report = &now.last_report;
    int64_t nodes = 0;
    for (NodeState state = 0; state < NODE_RETIRED; state++)
        nodes += now.nodes[state];
    call_cells(call, TIME_CELL(call->now_ms, zone), DECIMAL_CELL(gpus->allocated, 3),
               DECIMAL_CELL(gpus->busy, 3), DECIMAL_CELL(gpus->idle, 3),
               DECIMAL_CELL(MAX(0, gpus->allocated - gpus->busy - gpus->idle), 3),
               DECIMAL_CELL(gpus->unattributed, 3),
               QUANTITY_CELL(now.unattributed_gpu_time, &meter_gpu_time),
               COUNT_CELL(now.unattributed_tokens), COUNT_CELL(now.tenants),
               COUNT_CELL(now.suspended_tenants), COUNT_CELL(nodes),
               COUNT_CELL(now.nodes[NODE_REPORTING]), COUNT_CELL(now.troubled_nodes),
               COUNT_CELL(now.findings[SEVERITY_HIGH]), COUNT_CELL(now.findings[SEVERITY_MEDIUM]),
               COUNT_CELL(now.findings[SEVERITY_LOW]), COUNT_CELL(now.documents_on_hold),
               COUNT_CELL(now.late_batches), COUNT_CELL(now.waiting_messages),
               COUNT_CELL(now.recent_refusals), report->epoch ? COUNT_CELL(report->epoch) : NO_CELL,
               report->epoch ? TIME_CELL(report->time_ms, zone) : NO_CELL);
    if (now.recent_refusals > 0)
        call_say(call, "Events were refused in the last day. See `refusals list`.");
    return true;
}

const Operation overview_operation = {
    .command = "overview",
    .summary =
        "Show how many GPUs are allocated, busy and idle now, and count what needs attention",
    .method = "GET",
    .route = "/api/v1/overview",
    .roles = FOR_READERS,
    .columns = overview_columns,
    .urgency = URGENCY_LOW,
    .handle = show_overview,
};

typedef struct {
    const Tenant *tenant;
    int64_t spent, burn_per_hour;
} Spender;

static int compare_spenders(gconstpointer left, gconstpointer right)
{
    return compare_int64(((const Spender *)right)->spent, ((const Spender *)left)->spent);
}

static Balance present_spending(Context *context, const char *tenant)
{
    g_auto(Account) account = account_load(context, tenant);
    return balance_of_current_month(context, &account);
}

static bool list_spending(Call *call, GError **error G_GNUC_UNUSED)
{
    Context *context = call->context;
    const Currency *currency = &context->settings.store_currency; /* of the fleet's total */
    g_autoptr(GArray) tenants = store_list_tenants(context->store, "");
    g_autoptr(GArray) spenders = g_array_new(false, false, sizeof(Spender));
    Wide spent = 0, burn_per_hour = 0;
    BalanceReader reader;
    bool is_recent = call_start_recent_balances(call, &reader);
    for (guint i = 0; i < tenants->len; i++) {
        const Tenant *tenant = &g_array_index(tenants, Tenant, i);
        if (text_equal(tenant->id, UNATTRIBUTED))
            continue;
        Balance balance = is_recent ? balance_reader_get(&reader, tenant->id)
                                    : present_spending(context, tenant->id);
        if (balance.spent || balance.burn_per_hour)
            g_array_append_vals(spenders, &(Spender){tenant, balance.spent, balance.burn_per_hour},
                                1);
    }
    if (is_recent)
        call_end_recent_balances(call, &reader);
    g_array_sort(spenders, compare_spenders);
    for (guint i = 0; i < spenders->len; i++) {
        const Spender *spender = &g_array_index(spenders, Spender, i);
        const Currency *own = tenant_currency(context, spender->tenant->id);
        const Cell cells[] = {TEXT_CELL(spender->tenant->id), TEXT_CELL(spender->tenant->name),
                              MONEY_CELL(spender->spent, own),
                              MONEY_CELL(spender->burn_per_hour, own)};
        call_row(call, cells);
        if (call_matches(call, cells)) {
            spent += spender->spent;
            burn_per_hour += spender->burn_per_hour;
        }
    }
    ShortText total = money_format(currency, spent), burn = money_format(currency, burn_per_hour);
    json_object_update_new(
        call->extras, json_pack("{ss ss ss}", "spent", total.text, "burn_per_hour", burn.text,
                                "time", instant_format(call->now_ms, context->settings.zone).text));
    table_writer_remark(
        call->writer,
        "%sTotal: %s so far, rising by %s an hour. Amounts are provisional, and include tax.",
        spenders->len ? "\n" : "", money_for_people(currency, total).text,
        money_for_people(currency, burn).text);
    return true;
}

const Operation spending_operation = {
    .command = "spending",
    .summary = "Show what each tenant has spent in the current month, highest first, and the total",
    .method = "GET",
    .route = "/api/v1/spending",
    .roles = FOR_READERS,
    .parameters = (const Parameter[]){RECENT_BALANCES, {0}},
    .columns =
        (const Column[]){
            {"tenant"}, {"name"}, {"spent", COLUMN_MONEY}, {"burn_per_hour", COLUMN_MONEY}, {0}},
    .extras = "spent:string burn_per_hour:string time:string " RECENT_BALANCES_EXTRAS,
    .urgency = URGENCY_LOW,
    .handle = list_spending,
};

static Cell money_if(bool is_known, Wide amount, const Currency *currency)
{
    return is_known ? MONEY_CELL(amount, currency) : NO_CELL;
}

static bool list_days(Call *call, GError **error G_GNUC_UNUSED)
{
    const Currency *currency = &call->context->settings.store_currency; /* of the fleet's total */
    g_auto(DailySpending) spending = daily_spending_now(call->context);
    int days = month_count_days(spending.month), last_days = month_count_days(spending.month - 1);
    int today = daily_spending_today(&spending), basis_days = daily_spending_basis_days(&spending);
    Wide total = 0, last_total = 0;
    for (int day = 0; day < MAX(days, last_days); day++) {
        total += spending.this_month[day];
        last_total += spending.last_month[day];
        bool is_forecast = basis_days > 0 && day >= today && day < days;
        call_cells(
            call, COUNT_CELL(day + 1), money_if(day <= today, spending.this_month[day], currency),
            money_if(day <= today, total, currency),
            is_forecast ? MONEY_CELL(daily_spending_forecast(&spending, day), currency) : NO_CELL,
            money_if(day < last_days, spending.last_month[day], currency),
            money_if(day < last_days, last_total, currency));
    }
    ShortText period = month_format(spending.month);
    json_object_update_new(call->extras,
                           json_pack("{ss ss si}", "period", period.text, "last_period",
                                     month_format(spending.month - 1).text, "forecast_basis_days",
                                     basis_days));
    table_writer_remark(call->writer,
                        "\nThese are the UTC days of %s. Amounts are provisional, and include tax.",
                        period.text);
    if (basis_days > 0)
        table_writer_remark(call->writer, "The forecast repeats the mean of the last %d day%s.",
                            basis_days, plural(basis_days));
    return true;
}

const Operation daily_spending_operation = {
    .command = "daily-spending",
    .summary =
        "Show what all tenants spent on each day of this month and the last, with a forecast",
    .method = "GET",
    .route = "/api/v1/daily-spending",
    .roles = FOR_READERS,
    .columns = (const Column[]){{"day", COLUMN_COUNT},
                                {"spent", COLUMN_MONEY},
                                {"total", COLUMN_MONEY},
                                {"forecast", COLUMN_MONEY},
                                {"last_month", COLUMN_MONEY},
                                {"last_month_total", COLUMN_MONEY},
                                {0}},
    .extras = "period:string last_period:string forecast_basis_days:integer",
    .urgency = URGENCY_LOW,
    .handle = list_days,
};
