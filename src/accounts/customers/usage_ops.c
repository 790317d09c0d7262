#include "accounts/receivables/account_flow.h"
#include "metering/live/usage_flow.h"
#include "platform/kernel/call.h"
#include "platform/kernel/expired_time_sql.h"
#include "platform/kernel/grouping_call.h"
#include "platform/tenants/tenants_sql.h"

typedef enum {
    BY_5M,
    BY_HOUR,
    BY_DAY,
    BY_MONTH,
    BY_QUARTER,
    BY_YEAR,
    BY_SESSION,
    RUNNING,
    IN_TOTAL
} View;

static const char *const view_names[] = {"5m",   "hour",    "day",     "month", "quarter",
                                         "year", "session", "running", NULL};

static const WindowKind windows_of_view[] = {
    [BY_5M] = WINDOWS_FINE,     [BY_HOUR] = WINDOWS_HOUR,       [BY_DAY] = WINDOWS_DAY,
    [BY_MONTH] = WINDOWS_MONTH, [BY_SESSION] = WINDOWS_PRICED,  [RUNNING] = WINDOWS_MONTH,
    [IN_TOTAL] = WINDOWS_NONE,  [BY_QUARTER] = WINDOWS_QUARTER, [BY_YEAR] = WINDOWS_YEAR,
};

static View view_of(const Call *call)
{
    const Argument *window = call_argument(call, "window");
    return window ? (View)window->choice : IN_TOTAL;
}

static bool has_windows(const void *call)
{
    return view_of(call) != IN_TOTAL;
}

static bool has_sessions(const void *call)
{
    return view_of(call) == BY_SESSION;
}

static const Column columns[] = {
    {"tenant", .key_rank = 1},
    {"meter", .key_rank = 2},
    {"sku", .key_rank = 3},
    {"quantity", COLUMN_QUANTITY},
    {"unit", COLUMN_UNIT},
    {"start", COLUMN_TIME, .key_rank = 4, .applies = has_windows},
    {"end", COLUMN_TIME, .applies = has_windows},
    {"session", .key_rank = 5, .applies = has_sessions},
    {0},
};

/* A part of a token count is shown apart while it has a price, so no stored sum may be used across
 * a change of price. */
static void read_tumbling(Context *context, const Account *account, Range range, Tally *tally)
{
    const Tariff *tariff = &account->tariff;
    for (Range piece = range; !range_is_empty(piece); piece = (Range){piece.to_ms, range.to_ms}) {
        if (tariff->has_token_parts)
            piece.to_ms =
                MIN(piece.to_ms, price_book_next_change_ms(tariff->prices, piece.from_ms));
        usage_read_tumbling(context, account->tenant.id, piece, tally);
    }
}

typedef struct {
    const Usage *usage;
    Range span;
    char **values; /* of the labels that it is grouped by */
} Row;

static void row_clear(gpointer row)
{
    g_strfreev(((Row *)row)->values);
}

static int compare_rows(gconstpointer left_item, gconstpointer right_item)
{
    const Row *left = left_item, *right = right_item;
    int order = strcmp(left->usage->meter->name, right->usage->meter->name);
    order = order ? order : strcmp(left->usage->sku, right->usage->sku);
    order = order ? order : compare_int64(left->span.from_ms, right->span.from_ms);
    order = order ? order : strcmp(left->usage->session, right->usage->session);
    for (size_t i = 0; !order && left->values[i]; i++)
        order = strcmp(left->values[i], right->values[i]);
    return order;
}

/* An array of Row, in the order of the key columns. */
static GArray *rows_of(const GPtrArray *usages, const Grouping *grouping, View view, Range range)
{
    GArray *rows = g_array_sized_new(false, false, sizeof(Row), usages->len);
    g_array_set_clear_func(rows, row_clear);
    for (guint i = 0; i < usages->len; i++) {
        const Usage *usage = usages->pdata[i];
        Row row = {usage, view == BY_SESSION ? usage->used : range_overlap(usage->window, range),
                   grouping_values(grouping, usage->labels)};
        g_array_append_val(rows, row);
    }
    if (*grouping->names)
        g_array_sort(rows, compare_rows);
    return rows;
}

static bool list_usage_of(Call *call, const char *tenant, const Grouping *grouping, GError **error)
{
    View view = view_of(call);
    g_auto(Account) account = account_load(call->context, tenant);
    const Calendar *calendar = &account.calendar;
    Range range;
    if (!call_range(call, calendar->zone, &range, error))
        return false;
    if (view == RUNNING)
        range = range_overlap(range,
                              calendar_month(calendar, calendar_month_at(calendar, call->now_ms)));

    g_autoptr(Tally) tally = tally_new(
        (Windows){windows_of_view[view], calendar, account.tariff.prices, account.tariff.skus},
        view == BY_SESSION);
    if (grouping_is_used(grouping))
        usage_read_by_labels(call->context, tenant, range,
                             (LabelChoice){(const char *const *)grouping->names, grouping->filter},
                             tally);
    else if (view == BY_SESSION)
        usage_read_sessions(call->context, tenant, range, tally);
    else
        read_tumbling(call->context, &account, range, tally);
    const GPtrArray *usages = tally_rows(tally, error);
    if (!usages)
        return false;
    g_autoptr(GArray) rows = rows_of(usages, grouping, view, range);
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        const Usage *usage = row->usage;
        const Cell cells[] = {TEXT_CELL(tenant),
                              TEXT_CELL(usage->meter->name),
                              TEXT_CELL(usage->sku),
                              QUANTITY_CELL(usage->quantity, usage->meter),
                              UNIT_CELL(usage->meter),
                              TIME_CELL(row->span.from_ms, calendar->zone),
                              TIME_CELL(row->span.to_ms, calendar->zone),
                              TEXT_CELL(usage->session)};
        if (!grouping_row(call, cells, row->values))
            break;
    }
    return true;
}

static bool list_usage(Call *call, GError **error)
{
    Range range;
    g_auto(Grouping) grouping;
    if (!grouping_read(call, &grouping, error) || !call_range(call, zone_utc(), &range, error))
        return false;
    /* A date and a time with an offset are in order for some tenants and not for others. */
    const Argument *from = call_argument(call, "from"), *to = call_argument(call, "to");
    if (from && to && from->time.has_offset == to->time.has_offset && range_is_empty(range))
        return fail(
            error, ERROR_USAGE,
            "The range from %s to %s is empty: to must be after from, and is itself not included.",
            text_excerpt(from->text).text, text_excerpt(to->text).text);

    int64_t totals_until_ms = store_totals_until_ms(call->context->store);
    if (totals_until_ms && range.from_ms < totals_until_ms)
        call_say(call,
                 "Before %s evidence has expired, so that time has only totals by UTC day, and no "
                 "hours or sessions.",
                 instant_format(totals_until_ms, zone_utc()).text);
    const char *only = call_text(call, "tenant");
    Tenant known;
    if (only && !store_get_tenant(call->context->store, only, &known))
        call_say(call, "There is no tenant \"%s\". See `gpumeter tenants list`.", only);
    if (only)
        return list_usage_of(call, only, &grouping, error);
    g_autoptr(GArray) tenants = store_list_tenants(call->context->store, call_first_text(call));
    for (guint i = 0; i < tenants->len && call_needs_rows(call); i++)
        if (!list_usage_of(call, g_array_index(tenants, Tenant, i).id, &grouping, error))
            return false;
    return true;
}

static const Parameter parameters[] = {
    {"from", PARAMETER_TIME,
     "only usage from this time on; a date means midnight in each tenant's time zone"},
    {"to", PARAMETER_TIME, "only usage before this time"},
    TENANT_FILTER,
    {"window", PARAMETER_CHOICE,
     "show a row for each window of this kind, instead of totals; running is the current month so "
     "far",
     view_names},
    GROUPING_PARAMETER,
    LABEL_FILTER,
    {0},
};

const Operation usage_operation = {
    .command = "usage",
    .summary = "Show how much each tenant has used, by meter, SKU and any labels",
    .method = "GET",
    .route = "/api/v1/usage",
    .roles = FOR_READERS_AND_THE_TENANT,
    .honours_project = true,
    .parameters = parameters,
    .columns = columns,
    .add_columns = grouping_add_columns,
    .handle = list_usage,
};
