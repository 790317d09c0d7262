#include "accounts/receivables/recent_balances_flow.h"

#include "accounts/receivables/balance_flow.h"
#include "platform/db/transaction.h"
#include "platform/kernel/chains_sql.h"
#include "platform/tenants/tenants_sql.h"

enum {
    UNCACHED_TENANTS_MAX = 50,
    TENANTS_PER_SNAPSHOT = 100,
};

static bool note_entry(const LedgerEntry *entry, void *data G_GNUC_UNUSED)
{
    recent_balances_note_entry(entry->tenant, entry->position);
    return true;
}

bool balance_reader_start(BalanceReader *reader, Context *context)
{
    int64_t known_length = recent_balances_ledger_length();
    if (known_length < 0)
        return false;
    *reader = (BalanceReader){context, store_get_chain_head(context->store, CHAIN_LEDGER).length,
                              context->now_ms};
    store_visit_ledger(context->store, known_length, note_entry, NULL);
    return true;
}

static RecentBalance work_out(const BalanceReader *reader, const char *tenant)
{
    Context *context = reader->context;
    g_auto(Account) account = account_load(context, tenant);
    RecentBalance recent = {balance_of(context, &account), context->now_ms, reader->ledger_length};
    if (!store_has_failed(context->store))
        recent_balances_put(tenant, &recent);
    return recent;
}

Balance balance_reader_get(BalanceReader *reader, const char *tenant)
{
    RecentBalance recent;
    if (!recent_balances_get(tenant, &recent))
        recent = work_out(reader, tenant);
    reader->oldest_ms = MIN(reader->oldest_ms, recent.time_ms);
    return recent.balance;
}

typedef struct {
    Context *context;
    GPtrArray *tenants;
    int64_t known_ledger_length; /* before the snapshot began */
} Pass;

static bool list_tenants(void *data, GError **error G_GNUC_UNUSED)
{
    const Pass *pass = data;
    Store *store = pass->context->store;
    g_autoptr(GArray) tenants = store_list_tenants(store, "");
    if (tenants->len <= UNCACHED_TENANTS_MAX) {
        recent_balances_stop();
        return true;
    }
    /* Only a restore makes the ledger shorter. */
    int64_t length = store_get_chain_head(store, CHAIN_LEDGER).length;
    if (pass->known_ledger_length < 0 || length < pass->known_ledger_length)
        recent_balances_start(length);
    for (guint i = 0; i < tenants->len; i++)
        g_ptr_array_add(pass->tenants, g_strdup(g_array_index(tenants, Tenant, i).id));
    return true;
}

GPtrArray *recent_balances_begin_pass(Context *context, GError **error)
{
    g_autoptr(GPtrArray) tenants = g_ptr_array_new_with_free_func(g_free);
    Pass pass = {context, tenants, recent_balances_ledger_length()};
    return store_read(context->store, list_tenants, &pass, error) ? g_steal_pointer(&tenants)
                                                                  : NULL;
}

static bool work_out_some(void *data, GError **error G_GNUC_UNUSED)
{
    const Pass *pass = data;
    BalanceReader reader;
    bool is_on = balance_reader_start(&reader, pass->context);
    for (int i = 0; i < TENANTS_PER_SNAPSHOT && pass->tenants->len > 0; i++) {
        g_autofree char *tenant = g_ptr_array_steal_index(pass->tenants, pass->tenants->len - 1);
        if (is_on)
            work_out(&reader, tenant);
    }
    return true;
}

bool recent_balances_continue_pass(Context *context, GPtrArray *tenants, GError **error)
{
    return store_read(context->store, work_out_some, &(Pass){context, tenants}, error);
}
