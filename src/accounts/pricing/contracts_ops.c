#include "accounts/pricing/contract_file.h"
#include "accounts/pricing/import_prices_flow.h"
#include "accounts/pricing/prices_sql.h"
#include "platform/kernel/call.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/kernel/loading_call.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenants_sql.h"

static bool load_contracts(Call *call, GError **error)
{
    return loading_run(call, &(Loader){contract_file_read, import_contracts}, error);
}

static const Parameter contract_row[] = {
    {"tenant", PARAMETER_TENANT, "the tenant whose contract it is", .required = true},
    {"from", PARAMETER_MONTH, "its first month; it lasts until the tenant's next contract",
     .required = true},
    {"plan", PARAMETER_NAME, "the plan whose prices apply"},
    {"discount", PARAMETER_TEXT, "such as 10%, off all priced usage"},
    {"commitment", PARAMETER_MONEY, "the least that each month costs"},
    {0},
};

const Operation contracts_load_operation = {
    .command = "contracts load",
    .summary = "Load contracts, which give tenants a plan, a discount or a monthly commitment",
    .method = "POST",
    .route = "/api/v1/contracts",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .is_guarded = true,
    .extras = "waiting_change:integer",
    .parameters = (const Parameter[]){FILE_PARAMETER(
                                          "tenant, from, and optionally plan, discount, commitment",
                                          .row = contract_row),
                                      {0}},
    .columns = loading_columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = load_contracts,
};

/* A tenant does not see what waits for approval. */
static void give_contract(Call *call, const ListedContract *listed)
{
    const Contract *contract = &listed->contract;
    bool is_waiting = listed->epoch == EPOCH_WAITING;
    if (!is_waiting || !call_is_of_tenant(call))
        call_cells(
            call, TEXT_CELL(contract->tenant), TEXT_CELL(contract->period),
            TEXT_CELL(contract->plan), DECIMAL_CELL(contract->discount_millionths, DISCOUNT_PLACES),
            MONEY_CELL(contract->commitment, tenant_currency(call->context, contract->tenant)),
            listed->change_id ? COUNT_CELL(listed->change_id) : NO_CELL,
            TEXT_CELL(is_waiting ? "waiting" : NULL));
}

static bool list_contracts(Call *call, GError **error G_GNUC_UNUSED)
{
    Store *store = call->context->store;
    g_autoptr(GArray) tenants = store_list_tenants(store, call_first_text(call));
    for (guint i = 0; i < tenants->len; i++) {
        const char *tenant = g_array_index(tenants, Tenant, i).id;
        g_autoptr(GArray) contracts = call_selects(call, "tenant", tenant)
                                          ? store_list_contracts_with_waiting(store, tenant)
                                          : NULL;
        for (guint j = 0; contracts && j < contracts->len; j++)
            give_contract(call, &g_array_index(contracts, ListedContract, j));
    }
    return true;
}

const Operation contracts_list_operation = {
    .command = "contracts list",
    .summary = "List each tenant's contracts: plan, discount and monthly commitment",
    .method = "GET",
    .route = "/api/v1/contracts",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters = (const Parameter[]){TENANT_FILTER, {0}},
    .columns = (const Column[]){{"tenant", .key_rank = 1},
                                {"from", .key_rank = 2},
                                {"plan"},
                                {"discount", COLUMN_DECIMAL},
                                {"commitment", COLUMN_MONEY},
                                {"change", COLUMN_COUNT, .key_rank = 3, .programs_only = true},
                                {"status"},
                                {0}},
    .handle = list_contracts,
};
