/* The reports of balances at an instant: receivables by age, and what the wallets hold. */
#include "accounts/receivables/documents_sql.h"
#include "accounts/receivables/postings.h"
#include "accounts/receivables/stored_currency.h"
#include "accounts/receivables/wallets_sql.h"
#include "invoicing/reports/ageing.h"
#include "invoicing/reports/report_call.h"
#include "platform/kernel/chains_sql.h"
#include "platform/tenants/currency_flow.h"

enum {
    KEY_TENANT,
    KEY_CURRENCY
};

static const Parameter parameters[] = {
    {"at", PARAMETER_TIME,
     "count only what was posted before this time; a date means the start of that day, in the "
     "store's time zone (default: everything)"},
    TENANT_FILTER,
    PER_PARAMETER("tenant", "total"),
    GROUPING_PARAMETER,
    LABEL_FILTER,
    {0},
};

static bool read_at(Call *call, int64_t *until_ms, GError **error)
{
    *until_ms = NEVER_MS;
    return call_instant(call, "at", call->context->settings.zone, until_ms, error);
}

static bool are_all_zero(const Wide *amounts, int count)
{
    for (int i = 0; i < count; i++)
        if (amounts[i] != 0)
            return false;
    return true;
}

static void add_balances(Report *report, const char *tenant, const char *currency,
                         const Wide *amounts, int count)
{
    const char *shown = report_is_per_tenant(report->call) ? tenant : "";
    Wide *sums = are_all_zero(amounts, count)
                     ? NULL
                     : report_sums_of_tenant(report, KEY(shown, currency), tenant);
    for (int i = 0; sums && i < count; i++)
        sums[i] += amounts[i];
}

/* Each row has its tenant, its first `count` sums, their total and its currency. */
static bool give_rows(const Report *report, int count, GError **error)
{
    const GPtrArray *rows = subtotals_rows(report->sums);
    for (guint i = 0; i < rows->len; i++) {
        const SumRow *row = rows->pdata[i];
        Currency currency;
        if (!stored_currency_find(row->key[KEY_CURRENCY], "", &currency, error))
            return false;
        Cell cells[SUMS_PER_ROW + 3] = {TEXT_CELL(row->key[KEY_TENANT])};
        Wide total = 0;
        for (int k = 0; k < count; k++) {
            cells[1 + k] = MONEY_CELL(row->sums[k], &currency);
            total += row->sums[k];
        }
        cells[1 + count] = MONEY_CELL(total, &currency);
        cells[2 + count] = TEXT_CELL(currency.code);
        if (!report_row(report, row, cells))
            break;
    }
    return true;
}

static bool report_receivables(Call *call, GError **error)
{
    g_auto(Report) report;
    int64_t until_ms;
    if (!report_start(call, &report, error) || !read_at(call, &until_ms, error))
        return false;
    Store *store = call->context->store;
    g_auto(GStrv) tenants = report_all_tenants(call);
    for (char **tenant = tenants; *tenant; tenant++) {
        if (!call_selects(call, "tenant", *tenant))
            continue;
        g_autoptr(GArray) documents = store_list_documents_of(store, *tenant);
        g_autoptr(GArray) transactions = store_list_wallet_transactions(store, *tenant);
        Wide ages[AGES] = {0};
        ageing_add(documents, transactions, until_ms,
                   until_ms == NEVER_MS ? call->now_ms : until_ms, ages);
        add_balances(&report, *tenant, tenant_currency(call->context, *tenant)->code, ages, AGES);
        store_forget_text(store);
    }
    return give_rows(&report, AGES, error);
}

static const Column receivables_columns[] = {
    {"tenant", .key_rank = 1, .applies = report_is_per_tenant},
    {"not_due", COLUMN_MONEY},
    {"days_1_30", COLUMN_MONEY},
    {"days_31_60", COLUMN_MONEY},
    {"days_61_90", COLUMN_MONEY},
    {"days_over_90", COLUMN_MONEY},
    {"unapplied", COLUMN_MONEY},
    {"total", COLUMN_MONEY},
    {"currency", .key_rank = 2, .programs_only = true},
    {0},
};

const Operation reports_receivables_operation = {
    .command = "reports receivables",
    .summary = "Report what tenants owe, by the days that it is overdue",
    .method = "GET",
    .route = "/api/v1/reports/receivables",
    .roles = FOR_READERS,
    .parameters = parameters,
    .columns = receivables_columns,
    .add_columns = grouping_add_columns,
    .handle = report_receivables,
};

enum {
    OF_CASH,
    OF_GRANTS,
    LIABILITIES
};

typedef struct {
    int64_t until_ms;
    Subtotals *by_tenant;
} Liabilities;

static bool add_entry(const LedgerEntry *entry, void *data)
{
    const Liabilities *all = data;
    bool is_cash = text_equal(entry->account, ACCOUNT_WALLET);
    if (entry->time_ms < all->until_ms && (is_cash || text_equal(entry->account, ACCOUNT_GRANTS)))
        subtotals_at(all->by_tenant,
                     KEY(entry->tenant, entry->currency))[is_cash ? OF_CASH : OF_GRANTS] -=
            entry->amount;
    return true;
}

static bool report_liability(Call *call, GError **error)
{
    g_auto(Report) report;
    g_autoptr(Subtotals) by_tenant = subtotals_new();
    Liabilities all = {.by_tenant = by_tenant};
    if (!report_start(call, &report, error) || !read_at(call, &all.until_ms, error))
        return false;
    store_visit_ledger(call->context->store, 0, add_entry, &all);
    const GPtrArray *rows = subtotals_rows(by_tenant);
    for (guint i = 0; i < rows->len; i++) {
        const SumRow *row = rows->pdata[i];
        add_balances(&report, row->key[KEY_TENANT], row->key[KEY_CURRENCY], row->sums, LIABILITIES);
    }
    return give_rows(&report, LIABILITIES, error);
}

static const Column liability_columns[] = {
    {"tenant", .key_rank = 1, .applies = report_is_per_tenant},
    {"cash", COLUMN_MONEY},
    {"grants", COLUMN_MONEY},
    {"total", COLUMN_MONEY},
    {"currency", .key_rank = 2, .programs_only = true},
    {0},
};

const Operation reports_liability_operation = {
    .command = "reports liability",
    .summary = "Report the cash and the grants that tenants' wallets hold",
    .method = "GET",
    .route = "/api/v1/reports/liability",
    .roles = FOR_READERS,
    .parameters = parameters,
    .columns = liability_columns,
    .add_columns = grouping_add_columns,
    .handle = report_liability,
};
