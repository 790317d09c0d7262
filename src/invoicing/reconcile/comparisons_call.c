#include "invoicing/reconcile/comparisons_call.h"

#include "accounts/pricing/lines.h"
#include "accounts/receivables/account_flow.h"
#include "metering/recount/report.h"
#include "model/name.h"
#include "model/priced_sku.h"

const Column comparison_columns[] = {
    {"sum"},
    {"start", COLUMN_TIME},
    {"end", COLUMN_TIME, .programs_only = true},
    {"tenant"},
    {"meter"},
    {"sku"},
    {"session", .programs_only = true},
    {"live", COLUMN_QUANTITY},
    {"recount", COLUMN_QUANTITY},
    {"overdue", COLUMN_QUANTITY},
    {"unexplained", COLUMN_QUANTITY},
    {"unit", COLUMN_UNIT},
    {"amount", COLUMN_MONEY, .programs_only = true},
    {0},
};

/* What a day's difference is worth at the first tier of the on-demand price at the day's end.
 * Other kinds of sums repeat the same usage, and so have no amount. */
static bool find_amount(const Account *account, const Comparison *row, int64_t *amount)
{
    const Tariff *tariff = &account->tariff;
    int64_t at_ms = row->window.to_ms - 1;
    const char *sku = priced_sku_find(tariff->skus, tariff->prices, row->meter, row->model,
                                      CLASS_ON_DEMAND, at_ms)
                          .sku;
    const Meter *meter = price_book_billed_meter(tariff->prices, row->meter, sku, at_ms);
    PriceSpan price = price_book_span(tariff->prices, meter, sku, CLASS_ON_DEMAND, at_ms);
    Line line = {.kind = LINE_USAGE,
                 .meter = price.schedule.count ? price.schedule.tiers->meter : meter,
                 .sku = sku,
                 .price_nanos = price.nanos,
                 .quantity = row->recount - row->live};
    bool is_known = price.nanos >= 0 && lines_set_amount(&line, account->currency);
    *amount = line.amount;
    return is_known;
}

static void account_free(gpointer account)
{
    account_clear(account);
    g_free(account);
}

static const Account *account_of(Context *context, GHashTable *accounts, const char *tenant)
{
    if (!g_hash_table_contains(accounts, tenant)) {
        Account loaded = account_load_prices(context, tenant);
        g_hash_table_insert(accounts, (char *)tenant, g_memdup2(&loaded, sizeof loaded));
    }
    return g_hash_table_lookup(accounts, tenant);
}

Wide comparisons_give(Call *call, const GArray *rows)
{
    g_autoptr(GHashTable) accounts =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, account_free);
    Wide total = 0;
    for (guint i = 0; i < rows->len; i++) {
        const Comparison *row = &g_array_index(rows, Comparison, i);
        bool is_billable = row->kind == SUM_DAY && !text_equal(row->tenant, UNATTRIBUTED);
        const Account *account =
            is_billable ? account_of(call->context, accounts, row->tenant) : NULL;
        int64_t amount = 0;
        bool has_amount = account && find_amount(account, row, &amount);
        total += amount;
        if (call_selects(call, "tenant", row->tenant) &&
            (!call_is_on(call, "differences") || row->live != row->recount))
            call_cells(
                call, TEXT_CELL(sum_kind_name(row->kind)),
                TIME_CELL(row->window.from_ms, zone_utc()),
                TIME_CELL(row->window.to_ms, zone_utc()), TEXT_CELL(row->tenant),
                TEXT_CELL(row->meter->name), TEXT_CELL(row->model), TEXT_CELL(row->session),
                QUANTITY_CELL(row->live, row->meter), QUANTITY_CELL(row->recount, row->meter),
                QUANTITY_CELL(row->late, row->meter),
                QUANTITY_CELL(comparison_unexplained(row), row->meter), UNIT_CELL(row->meter),
                has_amount ? MONEY_CELL(amount, account->currency) : NO_CELL);
    }
    return total;
}
