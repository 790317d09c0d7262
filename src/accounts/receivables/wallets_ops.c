#include "accounts/receivables/account_status_flow.h"
#include "accounts/receivables/recent_balances_call.h"
#include "accounts/receivables/wallets_sql.h"
#include "model/labels.h"
#include "model/name.h"
#include "platform/kernel/call.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenant_labels_sql.h"
#include "platform/tenants/tenants_call.h"
#include "platform/tenants/tenants_sql.h"

static const Column wallet_columns[] = {
    {"tenant", .key_rank = 1},
    {"state"},
    {"ledger", COLUMN_MONEY},
    {"unbilled", COLUMN_MONEY},
    {"expired", COLUMN_MONEY},
    {"balance", COLUMN_MONEY},
    {"burn_per_hour", COLUMN_MONEY},
    {"hours_left", COLUMN_DECIMAL},
    {"due", COLUMN_MONEY},
    {"refundable", COLUMN_MONEY, .programs_only = true},
    {"spent", COLUMN_MONEY},
    {"budget", COLUMN_MONEY},
    {"currency", .programs_only = true},
    {"name", .programs_only = true},
    {"prepaid", .programs_only = true},
    {"true_up", COLUMN_MONEY, .programs_only = true},
    {"runs_out", COLUMN_TIME, .programs_only = true},
    {"prepaid_balance", COLUMN_MONEY, .programs_only = true},
    {"upcoming", COLUMN_MONEY},
    {0},
};

static bool give_wallet(Call *call, AccountStatus status)
{
    const Tenant *tenant = &status.tenant;
    const Currency *currency = status.currency;
    Balance balance = status.balance;
    if (balance.is_incomplete)
        call_say(call,
                 "The balance of %s may be too high, because some archived usage cannot be read.",
                 tenant->id);
    int64_t lasts_ms = balance_lasts_ms(&balance),
            runs_out_ms = balance_runs_out_ms(&balance, call->now_ms);
    return call_cells(
        call, TEXT_CELL(tenant->id), TEXT_CELL(condition_name(conditions_most_severe(&status.now))),
        MONEY_CELL(balance.on_ledger, currency), MONEY_CELL(balance.unbilled, currency),
        MONEY_CELL(balance.expired, currency), MONEY_CELL(balance.available, currency),
        MONEY_CELL(balance.burn_per_hour, currency),
        lasts_ms == NEVER_MS || !tenant->is_prepaid ? NO_CELL
                                                    : DECIMAL_CELL(lasts_ms / (HOUR_MS / 100), 2),
        MONEY_CELL(balance.due, currency), MONEY_CELL(balance.refundable, currency),
        MONEY_CELL(balance.spent, currency),
        tenant->monthly_budget ? MONEY_CELL(tenant->monthly_budget, currency) : NO_CELL,
        TEXT_CELL(currency->code), TEXT_CELL(tenant->name),
        TEXT_CELL(tenant->is_prepaid ? "yes" : "no"),
        MONEY_CELL(balance.commitments[0].amount, currency),
        runs_out_ms == NEVER_MS || !tenant->is_prepaid
            ? NO_CELL
            : TIME_CELL(runs_out_ms, context_zone(call->context, tenant->timezone)),
        tenant->is_prepaid ? MONEY_CELL(balance.available, currency) : NO_CELL,
        balance.upcoming || call->format != FORMAT_TABLE ? MONEY_CELL(balance.upcoming, currency)
                                                         : NO_CELL);
}

static bool is_wanted(const Call *call, const Tenant *tenant, const Conditions *stored)
{
    if (text_equal(tenant->id, UNATTRIBUTED) ||
        !(call_finds(call, tenant->id) || call_finds(call, tenant->name)))
        return false;
    return !call_is_on(call, "troubled") || conditions_most_severe(stored) != CONDITION_KINDS;
}

static bool has_labels(const Call *call, const Tenant *tenant, const char *filter)
{
    return !*filter ||
           labels_match(
               store_get_tenant_labels(call->context->store, tenant->id, EPOCH_LATEST).labels,
               filter);
}

static AccountStatus recent_status(BalanceReader *reader, const Tenant *tenant, Conditions stored)
{
    Context *context = reader->context;
    AccountStatus status = {*tenant, tenant_currency(context, tenant->id), stored,
                            .balance = balance_reader_get(reader, tenant->id)};
    status.now = account_status_conditions(stored, tenant, status.currency, &status.balance,
                                           &context->settings, context->now_ms);
    return status;
}

static bool list_wallets(Call *call, GError **error)
{
    g_autofree char *filter = call_labels(call, error);
    if (!filter)
        return false;
    Tenant only;
    if (call_argument(call, "tenant")) {
        if (!call_tenant(call, &only, error))
            return false;
        if (has_labels(call, &only, filter))
            give_wallet(call, account_status_with_balance(call->context, &only));
        return true;
    }
    BalanceReader reader;
    bool is_recent = call_start_recent_balances(call, &reader);
    g_autoptr(GHashTable) conditions = store_get_all_conditions(call->context->store);
    g_autoptr(GArray) tenants = store_list_tenants(call->context->store, call_first_text(call));
    for (guint i = 0; i < tenants->len; i++) {
        const Tenant *tenant = &g_array_index(tenants, Tenant, i);
        const Conditions *found = g_hash_table_lookup(conditions, tenant->id);
        Conditions stored = found ? *found : (Conditions){0};
        if (is_wanted(call, tenant, &stored) && has_labels(call, tenant, filter) &&
            !give_wallet(call, is_recent ? recent_status(&reader, tenant, stored)
                                         : account_status_with_balance(call->context, tenant)))
            break;
    }
    if (is_recent)
        call_end_recent_balances(call, &reader);
    return true;
}

const Operation wallets_list_operation = {
    .command = "wallets list",
    .summary = "Show each tenant's balance, burn rate, hours left and spending this month",
    .method = "GET",
    .route = "/api/v1/wallets",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters =
        (const Parameter[]){TENANT_FILTER,
                            SEARCH("id or name"),
                            LABEL_FILTER,
                            {"troubled", PARAMETER_SWITCH,
                             "only the tenants that were suspended or warned at the last check"},
                            RECENT_BALANCES,
                            {0}},
    .columns = wallet_columns,
    .extras = RECENT_BALANCES_EXTRAS,
    .handle = list_wallets,
};
