#include "accounts/pricing/import_prices_flow.h"
#include "accounts/pricing/lookalike_labels_call.h"
#include "accounts/pricing/price_file.h"
#include "accounts/pricing/price_row.h"
#include "accounts/pricing/prices_sql.h"
#include "metering/live/meters_flow.h"
#include "model/price_dates.h"
#include "platform/kernel/call.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/kernel/loading_call.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenants_sql.h"

static void warn_of_unknown_tenants(Call *call)
{
    g_autoptr(GArray) prices = store_list_prices(call->context->store);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) unknown = g_string_new(NULL);
    for (guint i = 0; i < prices->len; i++) {
        const char *id = g_array_index(prices, Price, i).tenant;
        Tenant known;
        if (!text_is_empty(id) && g_hash_table_add(seen, (char *)id) &&
            !store_get_tenant(call->context->store, id, &known))
            g_string_append_printf(unknown, "%s%s", unknown->len ? ", " : "", id);
    }
    if (unknown->len > 0)
        call_warn(call,
                  "There are prices for tenants that are not known yet: %s. Check the spelling, or "
                  "add them with `tenants load`.",
                  unknown->str);
}

static void warn_of_misses(Call *call, const NewTenants *created G_GNUC_UNUSED)
{
    warn_of_unknown_tenants(call);
    lookalike_labels_warn_of_usage(call);
}

static bool load_prices(Call *call, GError **error)
{
    g_autoptr(GArray) feeds = meters_load_feeds(call->context, error);
    Loader loader = {price_file_read, import_prices, warn_of_misses, .feeds = feeds};
    return feeds && loading_run(call, &loader, error);
}

static const Parameter load_parameters[] = {
    FILE_PARAMETER(PRICE_COLUMNS, .row = price_row),
    {0},
};

const Operation prices_load_operation = {
    .command = "prices load",
    .summary = "Load prices from a file, adding to those already loaded",
    .method = "POST",
    .route = "/api/v1/prices",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .is_guarded = true,
    .extras = "waiting_change:integer",
    .parameters = load_parameters,
    .columns = loading_columns,
    .shown = SHOWN_AS_MESSAGE,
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
    {"plan"},
    {"class"},
    {"above", COLUMN_DECIMAL},
    {"tier_mode"},
    {"minimum_seconds", COLUMN_COUNT},
    {"increment_seconds", COLUMN_COUNT},
    {"currency", .programs_only = true},
    {"until", COLUMN_TIME},
    {"status", .choices = price_status_names},
    {"from_month", .programs_only = true},
    {"until_month", .programs_only = true},
    {"change", COLUMN_COUNT},
    {"labels"},
    {0},
};

/* A person sees the month, and a program the month's start. */
static Cell date_cell(int64_t instant_ms, const char *month, const Zone *zone)
{
    return instant_ms ? NUMBER_CELL(instant_ms, .zone = zone, .text = month) : NO_CELL;
}

static void give_price(Call *call, const Price *price, bool is_tiered, PriceStatus status)
{
    const Settings *settings = &call->context->settings;
    const Currency *currency =
        *price->tenant ? tenant_currency(call->context, price->tenant) : &settings->store_currency;
    ShortText from = month_format((Month)price->from_month);
    ShortText until = month_format((Month)price->until_month);
    const char *from_month = price->from_month ? from.text : NULL;
    const char *until_month = price->until_month ? until.text : NULL;
    const char *tier_mode = tier_mode_names[price->is_volume != 0];
    call_cells(call, COUNT_CELL(price->position), TEXT_CELL(price->meter->name),
               TEXT_CELL(price->sku), PRICE_CELL(price->nanos, currency),
               TEXT_CELL(price->meter->priced_unit),
               date_cell(price->from_ms, from_month, settings->zone), TEXT_CELL(price->tenant),
               TEXT_CELL(price->plan),
               TEXT_CELL(price->price_class ? class_name(price->price_class) : NULL),
               is_tiered ? DECIMAL_CELL(price->above, TIER_PLACES) : NO_CELL,
               TEXT_CELL(is_tiered ? tier_mode : NULL),
               price->minimum_seconds ? COUNT_CELL(price->minimum_seconds) : NO_CELL,
               price->increment_seconds ? COUNT_CELL(price->increment_seconds) : NO_CELL,
               TEXT_CELL(currency->code), date_cell(price->until_ms, until_month, settings->zone),
               TEXT_CELL(price_status_names[status]), TEXT_CELL(from_month), TEXT_CELL(until_month),
               price->change_id ? COUNT_CELL(price->change_id) : NO_CELL, TEXT_CELL(price->labels));
}

static void offer_price(Call *call, const GArray *prices, guint index, PriceStatus status)
{
    const Price *price = &g_array_index(prices, Price, index);
    if (call_selects(call, "status", price_status_names[status]) &&
        (call_finds(call, price->meter->name) || call_finds(call, price->sku) ||
         call_finds(call, price->tenant) || call_finds(call, price->plan) ||
         call_finds(call, price->labels)))
        give_price(call, price, price->above > 0 || schedule_at(prices, index).count > 1, status);
}

/* An array of Price: those that wait for approval, which a tenant does not see. */
static GArray *list_waiting(const Call *call, const Calendar *calendar)
{
    g_autoptr(GArray) stored = store_list_waiting_prices(call->context->store);
    g_autoptr(GArray) shown = g_array_new(false, false, sizeof(Price));
    for (guint i = 0; !call_is_of_tenant(call) && i < stored->len; i++) {
        const Price *price = &g_array_index(stored, Price, i);
        if (!*price->tenant || call_selects(call, "tenant", price->tenant))
            g_array_append_vals(shown, price, 1);
    }
    return prices_resolve(shown, calendar);
}

static int64_t position_at(const GArray *prices, guint index)
{
    return index < prices->len ? g_array_index(prices, Price, index).position : INT64_MAX;
}

static bool list_prices(Call *call, GError **error G_GNUC_UNUSED)
{
    Store *store = call->context->store;
    const char *tenant = call_text(call, "tenant");
    g_autoptr(GArray) stored =
        tenant ? store_list_prices_for(store, tenant, EPOCH_LATEST) : store_list_prices(store);
    Tenant viewer = tenant_default("");
    if (tenant)
        store_get_tenant(store, tenant, &viewer);
    Calendar calendar = {context_zone(call->context, viewer.timezone)};
    g_autoptr(GArray) prices = prices_resolve(stored, &calendar);
    g_autofree PriceStatus *statuses = prices_statuses(prices, call->now_ms);
    g_autoptr(GArray) waiting = list_waiting(call, &calendar);
    for (guint i = 0, j = 0; i < prices->len || j < waiting->len;) {
        if (position_at(waiting, j) < position_at(prices, i)) {
            offer_price(call, waiting, j++, PRICE_WAITING);
        } else {
            offer_price(call, prices, i, statuses[i]);
            i++;
        }
    }
    return true;
}

static const Parameter list_parameters[] = {
    {"tenant", PARAMETER_TENANT, "only the prices that can apply to this tenant"},
    {"status", PARAMETER_CHOICE, "only the prices with this status", .choices = price_status_names},
    SEARCH("meter, SKU, tenant, plan or labels"),
    {0},
};

const Operation prices_list_operation = {
    .command = "prices list",
    .summary =
        "List prices in the order of loading, each with its status, such as in force or ended",
    .method = "GET",
    .route = "/api/v1/prices",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters = list_parameters,
    .columns = columns,
    .handle = list_prices,
};
