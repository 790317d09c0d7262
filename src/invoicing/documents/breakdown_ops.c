#include "invoicing/documents/breakdown_flow.h"
#include "invoicing/documents/invoices_call.h"
#include "model/labels.h"
#include "platform/kernel/grouping_call.h"

static bool lists_events(const void *call)
{
    return call_is_on(call, "events");
}

static bool is_ungrouped(const void *call)
{
    return !call_argument(call, "by");
}

static const Column columns[] = {
    {"number", .programs_only = true},
    {"line", COLUMN_COUNT},
    {"meter"},
    {"sku"},
    {"kind", .programs_only = true},
    {"name", .applies = is_ungrouped},
    {"source", .applies = lists_events},
    {"id", .applies = lists_events},
    {"start", COLUMN_TIME, .programs_only = true},
    {"end", COLUMN_TIME, .programs_only = true},
    {"quantity", COLUMN_QUANTITY},
    {"unit", COLUMN_UNIT},
    {"price", COLUMN_PRICE},
    {"per", .programs_only = true},
    {"amount", COLUMN_MONEY},
    {"labels", .applies = is_ungrouped},
    {0},
};

static const char *kind_of(const Call *call, const BreakdownRow *row)
{
    static const char *const kinds[] = {
        [SHARE_SESSION] = "session", [SHARE_API_KEY] = "key", [SHARE_OTHER] = "no_key"};
    if (!is_ungrouped(call))
        return "labels";
    return row->id.kind == SHARE_AMOUNT ? line_name(&row->priced) : kinds[row->id.kind];
}

typedef struct {
    Call *call;
    const Presented *shown;
    const Grouping *grouping;
    Wide sum;
} Listing;

static void give_cells(Listing *listing, const Cell *cells, const char *labels, int64_t amount)
{
    if (grouping_give(listing->call, listing->grouping, cells, labels))
        listing->sum += amount;
}

static void give_row(Listing *listing, const BreakdownRow *row)
{
    const Presented *shown = listing->shown;
    const Line *line = &row->priced;
    bool is_usage = !line_is_amount(line), is_priced = line->price_nanos >= 0,
         has_span = !range_is_empty(row->span);
    Cell cells[] = {TEXT_CELL(shown->document.number),
                    row->line == BREAKDOWN_NO_LINE ? NO_CELL : COUNT_CELL(row->line + 1),
                    TEXT_CELL(line_name(line)),
                    is_usage ? TEXT_CELL(line->sku) : NO_CELL,
                    TEXT_CELL(kind_of(listing->call, row)),
                    TEXT_CELL(row->id.name),
                    TEXT_CELL(row->id.event_source),
                    TEXT_CELL(row->id.event_id),
                    has_span ? TIME_CELL(row->span.from_ms, shown->zone) : NO_CELL,
                    has_span ? TIME_CELL(row->span.to_ms, shown->zone) : NO_CELL,
                    is_usage ? QUANTITY_CELL(line->quantity, line->meter) : NO_CELL,
                    is_usage ? UNIT_CELL(line->meter) : NO_CELL,
                    is_usage && is_priced ? PRICE_CELL(line->price_nanos, &shown->currency)
                                          : NO_CELL,
                    is_usage && is_priced ? TEXT_CELL(line->meter->priced_unit) : NO_CELL,
                    is_priced ? MONEY_CELL(line->amount, &shown->currency) : NO_CELL,
                    TEXT_CELL(row->id.labels)};
    give_cells(listing, cells, row->id.labels, line->amount);
}

/* With this row, the amounts of a whole document add up to its total. */
static void give_tax(Listing *listing)
{
    const Presented *shown = listing->shown;
    Cell cells[G_N_ELEMENTS(columns) - 1] = {TEXT_CELL(shown->document.number), NO_CELL,
                                             TEXT_CELL("tax"), NO_CELL, TEXT_CELL("tax")};
    cells[G_N_ELEMENTS(cells) - 2] = MONEY_CELL(shown->document.tax, &shown->currency);
    give_cells(listing, cells, "", shown->document.tax);
}

static bool is_selected(const Call *call, const BreakdownRow *row)
{
    const Argument *line = call_argument(call, "line");
    return (!line || line->count - 1 == row->line) && call_selects(call, "name", row->id.name) &&
           (call_finds(call, row->id.name) || call_finds(call, row->id.event_id)) &&
           (!lists_events(call) || *row->id.event_id);
}

static bool is_whole(const Call *call)
{
    return !call_argument(call, "line") && !call_argument(call, "name") &&
           !call_argument(call, "search") && !call_argument(call, "label") && !lists_events(call);
}

static bool give_breakdown(Call *call, GError **error)
{
    g_auto(Presented) shown = {0};
    g_auto(Grouping) grouping;
    if (!grouping_read(call, &grouping, error) || !invoices_find(call, &shown, error))
        return false;
    if (*grouping.names &&
        (call_argument(call, "name") || call_argument(call, "search") || lists_events(call)))
        return fail(error, ERROR_USAGE,
                    "With `%s`, a row is no single session, API key or event. Leave it out, or "
                    "choose rows with `%s`.",
                    call_label(call, "by").text, call_label(call, "label").text);
    const Argument *line = call_argument(call, "line");
    if (line && line->count > shown.lines->len)
        return fail(error, ERROR_NOT_FOUND,
                    "the document has no line %s, since its last is %u; see `invoices show`",
                    line->text, shown.lines->len);
    g_autoptr(Breakdown) breakdown = breakdown_load(
        call->context, &shown, lists_events(call) ? call_text_or_empty(call, "name") : NULL,
        grouping.all_names, error);
    if (!breakdown)
        return false;
    if (*grouping.names)
        breakdown_group(breakdown, labels_select, grouping.all_names);
    g_autoptr(GArray) rows = breakdown_rows(breakdown);
    Listing listing = {call, &shown, &grouping};
    for (guint i = 0; i < rows->len; i++) {
        const BreakdownRow *row = &g_array_index(rows, BreakdownRow, i);
        if (is_selected(call, row) && labels_match(row->id.labels, grouping.filter))
            give_row(&listing, row);
    }
    if (is_whole(call) && !shown.document.tax_terms.is_included && shown.document.tax != 0)
        give_tax(&listing);
    json_object_set_new(call->extras, "sum",
                        json_string(money_format(&shown.currency, listing.sum).text));
    return true;
}

static const Parameter parameters[] = {
    DOCUMENT_CHOICE,
    {"line", PARAMETER_COUNT, "only this line of the document, counted from 1"},
    {"name", PARAMETER_NAME, "only this session or API key"},
    SEARCH("session, API key or event id"),
    {"events", PARAMETER_SWITCH,
     "give a row for each event of the named API key, or with no name for each that has no key"},
    GROUPING_PARAMETER,
    LABEL_FILTER,
    {0},
};

const Operation invoices_breakdown_operation = {
    .command = "invoices breakdown",
    .summary =
        "Break each line of a document down into the sessions, API keys or labels that it bills",
    .method = "GET",
    .route = "/api/v1/invoices/{number}/breakdown",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters = parameters,
    .columns = columns,
    .add_columns = grouping_add_columns,
    .extras = "sum:string",
    .handle = give_breakdown,
};
