#include "intake/prices.h"
#include "ops/loading.h"
#include "store/evidence.h"
#include "store/tenants.h"

static bool warn_of_strangers(void *data, GError **error G_GNUC_UNUSED)
{
    Call *call = data;
    g_autoptr(GArray) prices = store_list_prices(call->context->store);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) strangers = g_string_new(NULL);
    for (guint i = 0; i < prices->len; i++) {
        const char *id = g_array_index(prices, Price, i).tenant;
        Tenant known;
        if (!text_is_empty(id) && g_hash_table_add(seen, (char *)id) &&
            !store_get_tenant(call->context->store, id, &known))
            g_string_append_printf(strangers, "%s%s", strangers->len ? ", " : "", id);
    }
    if (strangers->len > 0)
        call_say(call, "There are prices for tenants that are not known yet: %s.", strangers->str);
    return true;
}

static bool load_prices(Call *call, GError **error)
{
    return load_file(
        call, &(Loader){prices_read, import_prices, warn_of_strangers, .has_times = true}, error);
}

static const Parameter load_parameters[] = {
    FILE_PARAMETER("meter, sku, price, and optionally from, tenant"),
    {0},
};

const Operation prices_load_operation = {
    .command = "prices load",
    .summary = "Add to the price book",
    .method = "POST",
    .route = "/api/v1/prices",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = load_parameters,
    .columns = loading_columns,
    .shown = SHOWN_AS_NOTE,
    .handle = load_prices,
};

static const Column columns[] = {
    {"position", COLUMN_COUNT, .key_rank = 1, .programs_only = true},
    {"meter"},
    {"sku"},
    {"price", COLUMN_PRICE},
    {"per"},
    {"from", COLUMN_TIME},
    {"tenant"},
    {"currency", .programs_only = true},
    {0},
};

static bool list_prices(Call *call, GError **error G_GNUC_UNUSED)
{
    Store *store = call->context->store;
    const Settings *settings = &call->context->settings;
    const char *tenant = call_text(call, "tenant");
    g_autoptr(GArray) prices =
        tenant ? store_list_prices_for(store, tenant, ROUND_LATEST) : store_list_prices(store);
    for (guint i = 0; i < prices->len; i++) {
        const Price *price = &g_array_index(prices, Price, i);
        call_cells(call, COUNT_CELL(price->position), TEXT_CELL(price->meter->name),
                   TEXT_CELL(price->sku), PRICE_CELL(price->nanos, &settings->currency),
                   TEXT_CELL(price->meter->priced_unit),
                   price->from_ms ? TIME_CELL(price->from_ms, settings->zone) : NO_CELL,
                   TEXT_CELL(price->tenant), TEXT_CELL(settings->currency.code));
    }
    return true;
}

static const Parameter list_parameters[] = {
    {"tenant", PARAMETER_TENANT, "only those that can apply to this tenant"},
    {0},
};

const Operation prices_list_operation = {
    .command = "prices list",
    .summary = "List the price book, in the order of loading",
    .method = "GET",
    .route = "/api/v1/prices",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters = list_parameters,
    .columns = columns,
    .handle = list_prices,
};
