#include "loads.h"

#include "accounts/customers/import_tenants_flow.h"
#include "accounts/pricing/contract_file.h"
#include "accounts/pricing/import_prices_flow.h"
#include "accounts/pricing/price_file.h"
#include "check_wallets.h"
#include "guarded_loads.h"
#include "metering/ingest/owner_file.h"
#include "metering/ingest/owners_flow.h"
#include "platform/tenants/tenant_file.h"

extern const Operation prices_load_operation, contracts_load_operation;

static GArray *loads;

void loads_begin(void)
{
    loads = NEW_ARRAY(Load);
}

static void apply_to_tenant(const TenantChange *change)
{
    Customer *customer = &world.model.customers[change->tenant];
    customer->zone = change->zone ? change->zone : customer->zone;
    customer->tax_millionths =
        change->tax_millionths != ANY ? change->tax_millionths : customer->tax_millionths;
    customer->is_prepaid = change->is_prepaid != ANY ? change->is_prepaid : customer->is_prepaid;
    customer->labels = change->labels != ANY ? change->labels : customer->labels;
}

static void apply_load(const Load *load)
{
    if (load->file == &price_files)
        g_array_append_val(world.model.rates, load->rate);
    else if (load->file == &contract_files)
        g_array_append_val(world.model.contracts, load->contract);
    else if (load->file == &owner_files)
        g_array_append_val(world.model.mappings, load->mapping);
    else
        apply_to_tenant(&load->tenant);
}

/* Gives the model the terms of a store that has only ever had the loads that are in force. */
static void replay_loads(int64_t change_id G_GNUC_UNUSED)
{
    g_array_set_size(world.model.rates, 0);
    g_array_set_size(world.model.contracts, 0);
    g_array_set_size(world.model.mappings, 0);
    FOR_EACH(Load, load, loads)
        if (is_in_force(load->change_id))
            apply_load(load);
}

bool has_price_of_plan(int plan, int64_t without_change_id)
{
    FOR_EACH(Load, load, loads)
        if (load->file == &price_files && load->rate.plan == plan && is_in_force(load->change_id) &&
            load->change_id != without_change_id)
            return true;
    return false;
}

static bool is_last_price_of_a_contract(int64_t change_id)
{
    FOR_EACH(Load, load, loads)
        if (load->file == &contract_files && change_status(load->change_id) != UNDONE &&
            !has_price_of_plan(load->contract.plan, change_id))
            return true;
    return false;
}

const FileKind price_files = {
    &(const ChangeKind){CHANGE_PRICES, is_last_price_of_a_contract, replay_loads}, price_file_read,
    import_prices, &prices_load_operation};
const FileKind contract_files = {&(const ChangeKind){CHANGE_CONTRACTS, NULL, replay_loads},
                                 contract_file_read, import_contracts, &contracts_load_operation};
const FileKind owner_files = {&(const ChangeKind){CHANGE_OWNERS, NULL, replay_loads},
                              owner_file_read, import_mappings};
const FileKind tenant_files = {&(const ChangeKind){CHANGE_TENANTS, NULL, replay_loads},
                               tenant_file_read, import_tenants};

void remember_load(Load load, int64_t change_id)
{
    load.change_id = change_id;
    if (change_id)
        g_array_append_val(loads, load);
    replay_loads(change_id);
}

static void load_by_script(Load load)
{
    Model before = world.model;
    g_autoptr(GArray) rates = g_array_copy(before.rates),
                      contracts = g_array_copy(before.contracts);
    before.rates = rates;
    before.contracts = contracts;
    apply_load(&load);
    remember_load(load, load_guarded_file(load.file, load.text, &before));
    check_balances_at_times();
}

void load_row(Load load, const char *key, const char *text)
{
    load.key = g_intern_string(key);
    load.text = g_intern_string(text);
    bool is_repeat = false, was_loaded = false;
    FOR_EACH(Load, earlier, loads) {
        was_loaded |= earlier->text == load.text;
        if (earlier->file == load.file && earlier->key == load.key &&
            is_in_force(earlier->change_id))
            is_repeat = earlier->text == load.text;
    }
    if (load.file->guarded_command && !was_loaded && guard_can_be_checked() && !one_in(3))
        load_by_script(load);
    else
        remember_load(load, load_file(load.file, text, is_repeat));
}
