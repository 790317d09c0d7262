#include "accounts/pricing/import_prices_flow.h"
#include "accounts/pricing/prices_sql.h"
#include "metering/live/meters_flow.h"
#include "model/price_dates.h"
#include "platform/kernel/call.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/kernel/loading_call.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenant_labels_sql.h"

static bool read_time(const Call *call, Price *end, GError **error)
{
    const char *text = call_text(call, "at");
    const Zone *zone = call->context->settings.zone;
    end->from_month = text ? month_of_period(text) : 0;
    end->from_ms = end->from_month ? zone_midnight_ms(zone, month_first_day((Month)end->from_month))
                                   : call->now_ms;
    if (!text || end->from_month)
        return true;
    g_autoptr(GError) cause = NULL;
    WrittenTime time;
    if (written_time_parse(text, DATE_ORDER_UNSTATED, &time, &cause) &&
        written_time_resolve(time, zone, &end->from_ms, &cause) &&
        range_contains((Range){INSTANT_MIN_MS, INSTANT_MAX_MS}, end->from_ms))
        return true;
    return fail(error, ERROR_USAGE, "%s: \"%s\" %s", call_label(call, "at").text,
                text_excerpt(text).text,
                cause ? cause->message : "is outside the years 2000 to 2199");
}

static bool read_end(const Call *call, const GArray *feeds, Price *end, GError **error)
{
    const Argument *price_class = call_argument(call, "class");
    g_autoptr(GError) cause = NULL;
    *end = (Price){.meter = meter_find(call_text(call, "meter"), feeds, &cause),
                   .sku = call_text(call, "sku"),
                   .tenant = call_text_or_empty(call, "tenant"),
                   .plan = call_text_or_empty(call, "plan"),
                   .price_class = price_class ? price_class->choice : CLASS_ON_DEMAND,
                   .nanos = PRICE_END_ROW};
    if (!end->meter)
        return fail(error, ERROR_USAGE, "\"%s\" %s", text_excerpt(call_text(call, "meter")).text,
                    cause->message);
    if (*end->tenant && *end->plan)
        return fail(error, ERROR_USAGE, "a price is for a tenant or for a plan; give %s or %s",
                    call_label(call, "tenant").text, call_label(call, "plan").text);
    return read_time(call, end, error);
}

/* What the tenant or the plan of an end row pays from that row's time, or NULL. The caller frees
 * it. */
static char *describe_successor(Store *store, const Price *end, const Zone *zone,
                                const Currency *currency)
{
    g_autoptr(GArray) stored = *end->plan ? store_list_prices(store)
                                          : store_list_prices_for(store, end->tenant, EPOCH_LATEST);
    g_autoptr(GArray) shared = g_array_new(false, false, sizeof(Price));
    for (guint i = 0; i < stored->len; i++)
        if (!*end->plan || !*g_array_index(stored, Price, i).tenant)
            g_array_append_val(shared, g_array_index(stored, Price, i));
    Calendar calendar = {zone};
    g_autoptr(GArray) prices = prices_resolve(shared, &calendar);
    g_autoptr(GArray) contracts = store_list_contracts(store, end->tenant, EPOCH_LATEST);
    ShortText period = month_format(calendar_month_at(&calendar, end->from_ms));
    g_autoptr(GArray) plans = g_array_new(false, false, sizeof(PlanStart));
    g_array_append_vals(
        plans, &(PlanStart){0, *end->plan ? end->plan : contract_of(contracts, period.text).plan},
        1);
    g_autoptr(PriceBook) book = price_book_new(prices, plans);
    price_book_set_tenant_labels(book,
                                 store_get_tenant_labels(store, end->tenant, EPOCH_LATEST).labels);
    PriceSpan span = price_book_span(price_book_for(book, end->labels, NULL), end->meter, end->sku,
                                     (PriceClass)end->price_class, end->from_ms);
    if (span.schedule.count > 0)
        return g_strdup_printf(
            "the price of %s for %s applies",
            money_for_people(currency, decimal_format(span.nanos, power_of_ten(PRICE_PLACES),
                                                      currency->minor_places))
                .text,
            span.schedule.tiers->sku);
    return NULL;
}

typedef struct {
    Call *call;
    const Price *end;
} Ending;

static bool say_ended(void *data, GError **error G_GNUC_UNUSED)
{
    Call *call = ((Ending *)data)->call;
    const Price *end = ((Ending *)data)->end;
    const Zone *zone = call->context->settings.zone;
    g_autofree char *successor = describe_successor(call->context->store, end, zone,
                                                    tenant_currency(call->context, end->tenant));
    call->needs_attention |= !successor;
    call_say(call, "Ended at %s%s. From then, %s.", end->from_month ? "the start of " : "",
             price_date_format(end->from_ms, end->from_month, zone).text,
             successor ? successor
             : meter_is_resource(end->meter)
                 ? "this resource is not billed"
                 : "this usage has no price, which puts its invoices on hold. To make it "
                   "free, load a price of 0");
    g_autofree char *usage = g_strconcat(end->meter->name, " on ", end->sku, NULL);
    if (!successor && !meter_is_resource(end->meter))
        json_object_set_new(call->cautions, "unpriced", json_string(usage));
    return true;
}

static void report_end(Call *call, const Import *import, const Price *end)
{
    /* The end is stored by now, so a failure to describe it is no failure of the call. */
    if (import->summary.known > 0)
        call_say(call, "This was already known, so nothing has changed.");
    else if (!change_must_wait(call->context))
        IGNORE_RESULT(store_read(call->context->store, say_ended, &(Ending){call, end}, NULL));
    if (import->sheet->remarks.count > 0)
        call_warn(call, "Please check: %s.", import->sheet->remarks.shown->str + 1);
    if (import->summary.reaching_back > 0)
        call_say(call, "This may change a month that is invoiced. Run `reconcile` to issue any "
                       "correction.");
    loading_say_change(call, &import->summary);
    loading_give_row(call, &import->summary);
}

/* It loads one end row, as a price file would. */
static bool end_prices(Call *call, GError **error)
{
    g_autoptr(GArray) feeds = meters_load_feeds(call->context, error);
    g_autofree char *typed = feeds ? call_labels(call, error) : NULL;
    Price end;
    if (!typed || !read_end(call, feeds, &end, error))
        return false;
    g_autofree char *labels = labels_merge(typed, "");
    end.labels = labels;
    g_autofree char *name = g_strjoin(" ", "prices end", end.meter->name, end.sku, NULL);
    g_auto(Sheet) sheet = {.file = &(InputFile){name}, .settings = &call->context->settings};
    sheet_start(&sheet, sizeof end);
    sheet_add(&sheet, &(TableRow){0}, NULL, &end);
    Import import = {call->context, &sheet, .conflicts = FAULTS_OF(name)};
    g_autoptr(GError) failure = NULL;
    bool is_stored = import_prices(&import, &failure);
    if (is_stored)
        report_end(call, &import, &end);
    else if (import.conflicts.count > 0)
        g_set_error_literal(error, ERROR_DOMAIN, ERROR_INPUT, import.conflicts.shown->str + 1);
    else
        g_propagate_error(error, g_steal_pointer(&failure));
    faults_clear(&import.conflicts);
    return is_stored;
}

static const Parameter parameters[] = {
    {"meter", PARAMETER_NAME, "the price's meter", .required = true, .positional = true},
    {"sku", PARAMETER_NAME, "the price's SKU, or *", .required = true, .positional = true},
    {"tenant", PARAMETER_NAME, "end this tenant's own price (default: the price for all tenants)"},
    {"plan", PARAMETER_NAME, "end this plan's price"},
    {"class", PARAMETER_CHOICE, "the price's class (default: on_demand)", .choices = class_names},
    LABEL_PARAMETER("a label of the price; repeat it for each"),
    {"at", PARAMETER_NAME,
     "when it ends; a month means the start of each tenant's own (default: now)",
     .placeholder = "TIME|YYYY-MM"},
    {0},
};

const Operation prices_end_operation = {
    .command = "prices end",
    .summary = "End a price with all its tiers, so that the next most specific price applies",
    .method = "POST",
    .route = "/api/v1/prices/end",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .is_guarded = true,
    .extras = "waiting_change:integer",
    .parameters = parameters,
    .columns = loading_columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = end_prices,
};
