#include "ops/invoices.h"

#include "flow/account.h"
#include "flow/issuing.h"
#include "model/words.h"
#include "store/documents.h"

const Column document_columns[] = {
    {"number"},
    {"tenant", .key_rank = 2},
    {"period", .key_rank = 1},
    {"kind"},
    {"status"},
    {"subtotal", COLUMN_MONEY},
    {"tax", COLUMN_MONEY},
    {"total", COLUMN_MONEY},
    {"currency", .programs_only = true},
    {"tax_rate", COLUMN_DECIMAL, .programs_only = true},
    {"start", COLUMN_TIME, .programs_only = true},
    {"end", COLUMN_TIME, .programs_only = true},
    {"issued", COLUMN_TIME, .programs_only = true},
    {"revision", COLUMN_COUNT, .key_rank = 3, .programs_only = true},
    {"corrects"},
    {"cause"},
    {"evidence", .programs_only = true},
    {"reason"},
    {0},
};

enum {
    DOCUMENT_COLUMNS = G_N_ELEMENTS(document_columns) - 1
};

typedef struct {
    Cell cells[DOCUMENT_COLUMNS];
    char *reason; /* why it is held, or NULL */
} DocumentRow;

static void document_row_clear(DocumentRow *row)
{
    g_free(row->reason);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DocumentRow, document_row_clear)

static DocumentRow document_row(Context *context, const Document *document)
{
    const Currency *currency = &context->settings.currency;
    const Zone *zone = context_zone(context, document->timezone);
    bool issued = document_is_issued(document);
    char *reason =
        issued ? NULL : words_render(english, document->block_code, document->block_arguments);
    return (DocumentRow){
        {TEXT_CELL(document->number), TEXT_CELL(document->tenant), TEXT_CELL(document->period),
         TEXT_CELL(document->kind), TEXT_CELL(issued ? "issued" : "held"),
         MONEY_CELL(document->subtotal, currency), MONEY_CELL(document->tax, currency),
         MONEY_CELL(document->total, currency), TEXT_CELL(document->currency),
         DECIMAL_CELL(document->tax_millionths, TAX_RATE_PLACES),
         TIME_CELL(document->range.from_ms, zone), TIME_CELL(document->range.to_ms, zone),
         issued ? TIME_CELL(document->made_ms, zone) : NO_CELL, COUNT_CELL(document->revision),
         TEXT_CELL(document->corrects), TEXT_CELL(document->causes), TEXT_CELL(document->evidence),
         TEXT_CELL(reason)},
        reason};
}

static bool is_selected(const Call *call, const Document *document)
{
    return call_selects(call, "tenant", document->tenant) &&
           call_selects(call, "period", document->period);
}

static bool list_document(const Document *document, void *data)
{
    Call *call = data;
    if (!is_selected(call, document))
        return true;
    g_auto(DocumentRow) row = document_row(call->context, document);
    return call_row(call, row.cells);
}

bool list_documents(Call *call, GError **error G_GNUC_UNUSED)
{
    store_visit_documents(call->context->store, call_first_text(call), list_document, call);
    return true;
}

const Operation invoices_list_operation = {
    .command = "invoices list",
    .summary = "List invoices, and the notes that correct them",
    .method = "GET",
    .route = "/api/v1/invoices",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters =
        (const Parameter[]){TENANT_FILTER, {"period", PARAMETER_MONTH, "only this month"}, {0}},
    .columns = document_columns,
    .handle = list_documents,
};

bool find_document(const Call *call, Document *document, GError **error)
{
    Store *store = call->context->store;
    g_autofree char *number = g_ascii_strup(call_text(call, "number"), -1);
    if (g_ascii_strcasecmp(number, LATEST) != 0)
        return (store_get_document(store, number, document) && is_selected(call, document)) ||
               fail(error, ERROR_NOT_FOUND, "there is no document %s", number);

    const char *tenant = call_text(call, "tenant");
    if (!tenant)
        return fail(error, ERROR_USAGE, "give a document's number, or a tenant");
    g_autoptr(GArray) documents = store_list_documents_of(store, tenant);
    for (guint i = documents->len; i-- > 0;) {
        *document = g_array_index(documents, Document, i);
        if (is_selected(call, document))
            return true;
    }
    return fail(error, ERROR_NOT_FOUND, "%s has no such document", tenant);
}

static void show_heading(Call *call, const Document *document, const char *reason)
{
    const Zone *zone = context_zone(call->context, document->timezone);
    g_autofree char *kind = g_strdelimit(g_ascii_strup(document->kind, -1), "_", ' ');
    bool has_name = !text_is_empty(document->tenant_name);
    if (reason)
        table_writer_remark(call->writer, "%s, held: %s", kind, reason);
    else
        table_writer_remark(call->writer, "%s %s, issued %.10s", kind, document->number,
                            instant_format(document->made_ms, zone).text);
    table_writer_remark(call->writer, "To:      %s%s%s%s", document->tenant_name,
                        has_name ? " (" : "", document->tenant, has_name ? ")" : "");
    if (document->revision > 0) {
        table_writer_remark(call->writer, "For:     invoice %s, corrected for %s",
                            document->corrects, document->causes);
        table_writer_remark(call->writer, "Basis:   %s", document->evidence);
    }
    table_writer_remark(call->writer, "Period:  %s, from %s to %s (%s)\n", document->period,
                        instant_format(document->range.from_ms, zone).text,
                        instant_format(document->range.to_ms, zone).text, document->timezone);
}

static void show_totals(Call *call, const Document *document)
{
    const Currency *currency = &call->context->settings.currency;
    g_autofree char *tax = g_strdup_printf(
        "Tax at %s%%",
        decimal_format(document->tax_millionths, power_of_ten(TAX_RATE_PLACES - 2), 0).text);
    const char *labels[] = {"Subtotal", tax, "Total"};
    const int64_t amounts[] = {document->subtotal, document->tax, document->total};
    table_writer_remark(call->writer, "%s", "");
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        ShortText amount = money_for_people(currency, money_format(currency, amounts[i]));
        table_writer_remark(call->writer, "%-16s%*s%s", labels[i],
                            (int)MAX(0, 16 - g_utf8_strlen(amount.text, -1)), "", amount.text);
    }
}

static const Column line_columns[] = {
    {"number", .programs_only = true},
    {"meter"},
    {"sku"},
    {"quantity", COLUMN_QUANTITY},
    {"unit", COLUMN_UNIT},
    {"price", COLUMN_PRICE},
    {"per"},
    {"amount", COLUMN_MONEY},
    {"note"},
    {0},
};

static void show_line(Call *call, const Document *document, const Line *line)
{
    const Currency *currency = &call->context->settings.currency;
    if (line->meter == &meter_adjustment) {
        call_cells(call, TEXT_CELL(document->number), TEXT_CELL(line->meter->name), NO_CELL,
                   NO_CELL, NO_CELL, NO_CELL, NO_CELL, MONEY_CELL(line->amount, currency),
                   TEXT_CELL(line->sku));
        return;
    }
    bool priced = line->price_nanos >= 0;
    const char *why_not = line->price_nanos == PRICE_MISSING ? "no price" : "not billed";
    call_cells(call, TEXT_CELL(document->number), TEXT_CELL(line->meter->name),
               TEXT_CELL(line->sku), QUANTITY_CELL(line->quantity, line->meter),
               UNIT_CELL(line->meter), priced ? PRICE_CELL(line->price_nanos, currency) : NO_CELL,
               priced ? TEXT_CELL(line->meter->priced_unit) : NO_CELL,
               priced ? MONEY_CELL(line->amount, currency) : NO_CELL,
               priced ? NO_CELL : TEXT_CELL(why_not));
}

static bool show_document(Call *call, GError **error)
{
    Document document;
    if (!find_document(call, &document, error))
        return false;
    g_auto(DocumentRow) row = document_row(call->context, &document);
    json_t *summary = json_object();
    for (size_t i = 0; i < DOCUMENT_COLUMNS; i++)
        json_object_set_new(summary, document_columns[i].name,
                            cell_json(document_columns[i].type, &row.cells[i]));
    json_object_set_new(call->extras, "document", summary);

    show_heading(call, &document, row.reason);
    g_autoptr(GArray) lines = store_list_lines(call->context->store, &document);
    for (guint i = 0; i < lines->len; i++)
        show_line(call, &document, &g_array_index(lines, Line, i));
    show_totals(call, &document);
    return true;
}

const Operation invoices_show_operation = {
    .command = "invoices show",
    .summary = "Show an invoice or a note, line by line",
    .method = "GET",
    .route = "/api/v1/invoices/{number}",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters = (const Parameter[]){DOCUMENT_CHOICE, {0}},
    .columns = line_columns,
    .handle = show_document,
};

static bool approve(Call *call, GError **error)
{
    int64_t total = 0;
    ShortText period = month_format(call_argument(call, "period")->month);
    Approval approval = {call_text(call, "tenant"), period.text,
                         call_argument(call, "total") ? &total : NULL};
    if (!call_money(call, "total", &total, error) || !approve_note(call->context, &approval, error))
        return false;
    call_say(call, "Issued %s.", approval.number.text);
    return call_cells(call, TEXT_CELL(approval.number.text));
}

static const Parameter approve_parameters[] = {
    {"tenant", PARAMETER_NAME, "whose note it is", .required = true},
    {"period", PARAMETER_MONTH, "the month that it corrects", .required = true},
    {"total", PARAMETER_TEXT, "as you have seen it; a note that has changed since is not issued",
     .placeholder = "AMOUNT"},
    {0},
};

const Operation invoices_approve_operation = {
    .command = "invoices approve",
    .summary = "Issue a note that waits because of its amount",
    .method = "POST",
    .route = "/api/v1/approvals",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = approve_parameters,
    .columns = (const Column[]){{"number"}, {0}},
    .shown = SHOWN_AS_NOTE,
    .handle = approve,
};
