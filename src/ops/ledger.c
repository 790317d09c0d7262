#include "ops/call.h"
#include "store/chains.h"

static const Column columns[] = {
    {"position", COLUMN_COUNT, .key_rank = 1},
    {"time", COLUMN_TIME},
    {"document"},
    {"tenant"},
    {"account"},
    {"amount", COLUMN_MONEY},
    {"currency", .programs_only = true},
    {"hash", .programs_only = true},
    {0},
};

static bool list_entry(const LedgerEntry *entry, void *data)
{
    Call *call = data;
    const Settings *settings = &call->context->settings;
    return !call_selects(call, "tenant", entry->tenant) ||
           call_cells(call, COUNT_CELL(entry->position), TIME_CELL(entry->time_ms, settings->zone),
                      TEXT_CELL(entry->document), TEXT_CELL(entry->tenant),
                      TEXT_CELL(entry->account), MONEY_CELL(entry->amount, &settings->currency),
                      TEXT_CELL(entry->currency), TEXT_CELL(digest_format(entry->hash).text));
}

static bool list_ledger(Call *call, GError **error G_GNUC_UNUSED)
{
    store_visit_ledger(call->context->store, call_first_number(call), list_entry, call);
    return true;
}

const Operation ledger_list_operation = {
    .command = "ledger list",
    .summary = "List the double-entry ledger; debits are positive",
    .method = "GET",
    .route = "/api/v1/ledger",
    .roles = FOR_READERS,
    .parameters = (const Parameter[]){TENANT_FILTER, {0}},
    .columns = columns,
    .handle = list_ledger,
};
