#include "invoicing/documents/session_cost.h"
#include "invoicing/documents/statement_flow.h"
#include "metering/evidence/quarantine_flow.h"
#include "metering/live/label_finder_flow.h"
#include "model/price.h"
#include "platform/kernel/call.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/tenants/tenants_call.h"

static const char *const orders[] = {"newest", "cost", NULL};

static bool has_line(const void *call)
{
    return call_argument(call, "meter") != NULL;
}

static bool never(const void *call G_GNUC_UNUSED)
{
    return false;
}

static const Column columns[] = {
    {"rank", .key_rank = 1, .applies = never},
    {"kind", .key_rank = 2},
    {"session", .key_rank = 3},
    {"start", COLUMN_TIME},
    {"end", COLUMN_TIME},
    {"card_time", COLUMN_QUANTITY},
    {"unit", COLUMN_UNIT},
    {"idle_share", COLUMN_DECIMAL},
    {"idle_cost", COLUMN_MONEY},
    {"subtotal", COLUMN_MONEY},
    {"tax", COLUMN_MONEY},
    {"total", COLUMN_MONEY},
    {"line_quantity", COLUMN_QUANTITY, .applies = has_line},
    {"line_unit", COLUMN_UNIT, .applies = has_line},
    {"line_amount", COLUMN_MONEY, .applies = has_line},
    {"idle_total", COLUMN_MONEY, .programs_only = true},
    {"labels"},
    {0},
};

static const char *kind_of(const Share *share)
{
    return share->id.kind == SHARE_AMOUNT    ? line_kinds[share->line_kind].name
           : share->id.kind == SHARE_SESSION ? "session"
                                             : "events";
}

typedef struct {
    const Share *share;
    int64_t rank;
} Ranked;

static int compare_ranked(gconstpointer left_item, gconstpointer right_item)
{
    const Ranked *left = left_item, *right = right_item;
    int order = compare_int64(left->rank, right->rank);
    order = order ? order : strcmp(kind_of(left->share), kind_of(right->share));
    return order ? order : strcmp(left->share->id.name, right->share->id.name);
}

static int64_t rank_of(const Call *call, const Share *share)
{
    if (call_argument(call, "order")->choice == 0)
        return range_is_empty(share->span) ? 0 : -share->span.from_ms;
    return has_line(call) ? -share->line_amount : -share->totals.total;
}

/* Returns whether the row counts towards the list's total. */
static bool give_share(Call *call, const Ranked *ranked, const Account *account,
                       const Meter *line_meter, const char *labels)
{
    const Currency *currency = account->currency;
    const Zone *zone = account->calendar.zone;
    const Share *share = ranked->share;
    bool is_used = !range_is_empty(share->span), has_gpus = share->gpu_time > 0;
    Cell cells[] = {COUNT_CELL(ranked->rank),
                    TEXT_CELL(kind_of(share)),
                    TEXT_CELL(share->id.name),
                    is_used ? TIME_CELL(share->span.from_ms, zone) : NO_CELL,
                    is_used ? TIME_CELL(share->span.to_ms, zone) : NO_CELL,
                    has_gpus ? QUANTITY_CELL(share->gpu_time, &meter_gpu_time) : NO_CELL,
                    has_gpus ? UNIT_CELL(&meter_gpu_time) : NO_CELL,
                    share->sampled > 0 ? DECIMAL_CELL(share_idle_fraction(share), IDLE_PLACES)
                                       : NO_CELL,
                    share->sampled > 0 ? MONEY_CELL(share->idle_amount, currency) : NO_CELL,
                    MONEY_CELL(share->totals.subtotal, currency),
                    MONEY_CELL(share->totals.tax, currency),
                    MONEY_CELL(share->totals.total, currency),
                    QUANTITY_CELL(share->line_quantity, line_meter),
                    UNIT_CELL(line_meter),
                    MONEY_CELL(share->line_amount, currency),
                    share->sampled > 0 ? MONEY_CELL(share->idle_total, currency) : NO_CELL,
                    TEXT_CELL(labels)};
    call_row(call, cells);
    return call_matches(call, cells);
}

static bool is_of_meter_and_sku(const Call *call, const Line *line)
{
    return call_selects(call, "meter", line_name(line)) &&
           sku_compare(line->sku, call_text(call, "sku")) == 0;
}

static bool has_line_at(const Call *call, const GArray *lines, int64_t nanos)
{
    for (guint i = 0; i < lines->len; i++)
        if (is_of_meter_and_sku(call, &g_array_index(lines, Line, i)) &&
            g_array_index(lines, Line, i).price_nanos == nanos)
            return true;
    return false;
}

/* Leaves *meter as it is if the month has no such line. If no line has the given price any more,
 * because it was corrected, this takes all lines of the meter and SKU. */
static bool split_line(const Call *call, MonthStatement *live, const Meter **meter, GError **error)
{
    const char *sku = call_text(call, "sku"), *price = call_text(call, "price");
    int64_t nanos = -1;
    if (has_line(call) != (sku != NULL) || (price && !sku))
        return fail(error, ERROR_USAGE,
                    "to choose a line of the bill, give both `%s` and `%s`, and `%s` if they have "
                    "several lines",
                    call_label(call, "meter").text, call_label(call, "sku").text,
                    call_label(call, "price").text);
    if (price && !decimal_parse(price, PRICE_PLACES, INT64_MAX, &nanos, NULL))
        return fail(error, ERROR_USAGE, "%s: \"%s\" is not a price; give a number such as 2.49",
                    call_label(call, "price").text, text_excerpt(price).text);
    bool is_current = price && has_line_at(call, live->rating.lines, nanos);
    for (guint i = 0; sku && i < live->rating.lines->len; i++) {
        const Line *line = &g_array_index(live->rating.lines, Line, i);
        if (!line_is_amount(line) && is_of_meter_and_sku(call, line) &&
            (!is_current || line->price_nanos == nanos)) {
            statement_split_line(live->statement, i);
            *meter = line->meter;
        }
    }
    return true;
}

static const Share *share_named(const MonthStatement *live, const char *session)
{
    for (guint i = 0; i < statement_shares(live->statement)->len; i++) {
        const Share *share = statement_shares(live->statement)->pdata[i];
        if (share->id.kind == SHARE_SESSION && text_equal(share->id.name, session))
            return share;
    }
    return NULL;
}

typedef struct {
    Context *context;
    const Account *account;
    const char *session;
} PartSearch;

static bool find_part(Month month, SessionPart *part, void *data)
{
    const PartSearch *search = data;
    if (!month_has_evidence(search->context->store, month, NULL))
        return false;
    g_autoptr(MonthStatement) live = month_statement_live(
        search->context, search->account->tenant.id, month, (Split){.sessions = true}, true);
    const Share *share = share_named(live, search->session);
    if (share)
        *part = (SessionPart){share->span, share->totals.total};
    return share != NULL;
}

static void give_whole_cost(Call *call, const Account *account, const MonthStatement *live,
                            Month month)
{
    const Share *share =
        call_argument(call, "session") ? share_named(live, call_text(call, "session")) : NULL;
    Wide others =
        share ? session_cost_in_other_months(&account->calendar, month, share->span, find_part,
                                             &(PartSearch){call->context, account, share->id.name})
              : 0;
    if (others == 0)
        return;
    ShortText total = money_format(account->currency, share->totals.total + others);
    json_object_set_new(call->extras, "sum_of_all_months", json_string(total.text));
    call_say(call, "The session also ran in other months, and cost %s in all.",
             money_for_people(account->currency, total).text);
}

static bool list_sessions(Call *call, GError **error)
{
    Tenant tenant;
    if (!call_tenant(call, &tenant, error))
        return false;
    g_auto(Account) account = account_load(call->context, tenant.id);
    const Argument *period = call_argument(call, "period");
    Month month = period ? period->month : calendar_month_at(&account.calendar, call->now_ms);
    if (!month_has_evidence(call->context->store, month, error))
        return false;
    g_autoptr(MonthStatement) live =
        month_statement_live(call->context, tenant.id, month, (Split){.sessions = true}, true);
    const Meter *line_meter = &meter_gpu_time;
    g_autofree char *wanted = call_labels(call, error);
    if (!wanted || !split_line(call, live, &line_meter, error))
        return false;
    g_autoptr(LabelFinder) finder = label_finder_new(call->context->store, tenant.id, EPOCH_LATEST);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(Ranked));
    for (guint i = 0; i < statement_shares(live->statement)->len; i++) {
        const Share *share = statement_shares(live->statement)->pdata[i];
        if (!call_finds(call, share->id.name) || !call_selects(call, "session", share->id.name) ||
            (has_line(call) && share->line_quantity == 0))
            continue;
        g_array_append_vals(rows, &(Ranked){share, rank_of(call, share)}, 1);
    }
    g_array_sort(rows, compare_ranked);
    Wide sum = 0;
    int count = 0;
    for (guint i = 0; i < rows->len; i++) {
        const Ranked *row = &g_array_index(rows, Ranked, i);
        /* A row that is no session sums many things, so it has no labels and passes no filter. */
        bool is_session = row->share->id.kind == SHARE_SESSION;
        const char *labels =
            is_session ? label_finder_of_session(finder, row->share->id.name, NULL) : "";
        if ((is_session ? labels_match(labels, wanted) : !*wanted) &&
            give_share(call, row, &account, line_meter, labels)) {
            sum += has_line(call) ? row->share->line_amount : row->share->totals.total;
            count++;
        }
    }
    if (count > 0)
        give_whole_cost(call, &account, live, month);
    json_object_update_new(call->extras,
                           json_pack("{ss sb si ss}", "period", month_format(month).text,
                                     "provisional", !account_invoice(&account, month), "count",
                                     count, "sum", money_format(account.currency, sum).text));
    return true;
}

static const Parameter parameters[] = {
    {"tenant", PARAMETER_TENANT, "the tenant whose sessions you want to list", .required = true},
    {"period", PARAMETER_MONTH, "the month, such as 2026-03 (default: the current month)"},
    {"session", PARAMETER_NAME, "only the session with this id"},
    SEARCH("id"),
    LABEL_FILTER,
    {"order", PARAMETER_CHOICE, "whether to list the newest or the most expensive sessions first",
     orders, "newest"},
    {"meter", PARAMETER_NAME,
     "only the sessions on the bill's line with this meter and the given SKU, with their part of "
     "that line"},
    {"sku", PARAMETER_NAME, "the SKU of the line that the meter chooses"},
    {"price", PARAMETER_NAME,
     "the unit price of that line, if the meter and SKU have several lines"},
    {0},
};

const Operation sessions_list_operation = {
    .command = "sessions list",
    .summary =
        "List a tenant's sessions in a month, with the cost so far and the idle share of each",
    .method = "GET",
    .route = "/api/v1/sessions",
    .roles = FOR_READERS_AND_THE_TENANT,
    .honours_project = true,
    .parameters = parameters,
    .columns = columns,
    .extras = "period:string provisional:boolean count:integer sum:string sum_of_all_months:string",
    .handle = list_sessions,
};
