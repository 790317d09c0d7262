#include "format/cell.h"
#include "invoicing/documents/invoices_call.h"
#include "model/price.h"
#include "model/words.h"
#include "platform/kernel/call.h"
#include "platform/kernel/operation.h"
#include "platform/tenants/tenants_sql.h"

/* "assignment,price" becomes "A session was reassigned. A change of price." */
static char *causes_in_words(const char *causes)
{
    g_auto(GStrv) kinds = g_strsplit(causes, ",", -1);
    GString *text = g_string_new(NULL);
    for (char **kind = kinds; *kind; kind++) {
        g_autofree char *code = g_strconcat("cause.", *kind, NULL);
        g_autofree char *words = words_render(english, code, "{}");
        g_string_append_printf(text, "%s%s.", text->len ? " " : "", words);
    }
    return g_string_free(text, false);
}

static void show_heading(Call *call, const Presented *shown, const char *reason)
{
    const Document *document = &shown->document;
    g_autofree char *kind = g_strdelimit(g_ascii_strup(document->kind, -1), "_", ' ');
    bool has_name = !text_is_empty(document->tenant_name);
    if (document_is_issued(document))
        table_writer_remark(call->writer, "%s %s, issued %s", kind, document->number,
                            presented_date(shown, document->made_ms).text);
    else
        table_writer_remark(call->writer, "%s, %s%s%s", kind, shown->status, *reason ? ": " : "",
                            reason);
    table_writer_remark(call->writer, "To:      %s%s%s%s", document->tenant_name,
                        has_name ? " (" : "", document->tenant, has_name ? ")" : "");
    if (shown->voided_by)
        table_writer_remark(call->writer, "Status:  void, by %s", shown->voided_by);
    if (shown->replaces)
        table_writer_remark(call->writer, "For:     the void invoice %s", shown->replaces);
    if (*document->causes) {
        g_autofree char *causes = causes_in_words(document->causes);
        table_writer_remark(call->writer, "For:     invoice %s", document->corrects);
        table_writer_remark(call->writer, "Cause:   %s", causes);
        table_writer_remark(call->writer, "Basis:   %s", document->evidence);
    }
    table_writer_remark(call->writer, "Period:  %s, from %s to %s (%s)\n", document->period,
                        instant_format(document->range.from_ms, shown->zone).text,
                        instant_format(document->range.to_ms, shown->zone).text,
                        document->timezone);
}

static void show_amount(Call *call, const Presented *shown, const char *label, int64_t amount)
{
    ShortText text = money_for_people(&shown->currency, money_format(&shown->currency, amount));
    table_writer_remark(call->writer, "%-16s%*s%s", label,
                        (int)MAX(0, 16 - g_utf8_strlen(text.text, -1)), "", text.text);
}

static void show_totals(Call *call, const Presented *shown)
{
    const Document *document = &shown->document;
    g_autofree char *tax = g_strconcat("Tax at ", presented_tax_rate(shown).text, NULL);
    table_writer_remark(call->writer, "%s",
                        document->tax_terms.is_included ? "The lines include tax.\n" : "");
    show_amount(call, shown, "Subtotal", document->subtotal);
    show_amount(call, shown, tax, document->tax);
    show_amount(call, shown, "Total", document->total);
    if (!document_is_issued(document) || document->total <= 0 || shown->due == document->total)
        return;
    show_amount(call, shown, "Paid", shown->paid);
    if (shown->paid + shown->due != document->total)
        show_amount(call, shown, "Credited", document->total - shown->paid - shown->due);
    show_amount(call, shown, "Due", shown->due);
    if (shown->reserved != 0)
        show_amount(call, shown, "Reserved", shown->reserved);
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
    {"line", COLUMN_COUNT, .programs_only = true},
    {0},
};

static void show_line(Call *call, const Presented *shown, guint index)
{
    const Line *line = &g_array_index(shown->lines, Line, index);
    const Currency *currency = &shown->currency;
    const char *number = shown->document.number;
    if (line_is_amount(line)) {
        call_cells(call, TEXT_CELL(number), TEXT_CELL(line_name(line)), NO_CELL, NO_CELL, NO_CELL,
                   NO_CELL, NO_CELL, MONEY_CELL(line->amount, currency), TEXT_CELL(line->label),
                   COUNT_CELL(index + 1));
        return;
    }
    bool priced = line->price_nanos >= 0;
    g_autofree char *detail = presented_line_detail(line, call_words(call));
    call_cells(call, TEXT_CELL(number), TEXT_CELL(line_name(line)), TEXT_CELL(line->sku),
               QUANTITY_CELL(line->quantity, line->meter), UNIT_CELL(line->meter),
               priced ? PRICE_CELL(line->price_nanos, currency) : NO_CELL,
               priced ? TEXT_CELL(line->meter->priced_unit) : NO_CELL,
               priced ? MONEY_CELL(line->amount, currency) : NO_CELL, TEXT_CELL(detail),
               COUNT_CELL(index + 1));
}

static bool show_document(Call *call, GError **error)
{
    g_auto(Presented) shown = {0};
    if (!invoices_find(call, &shown, error))
        return false;
    json_t *summary = invoices_summary(call, &shown);
    json_object_set_new(summary, "details", json_loads(shown.document.details, 0, NULL));
    json_object_set_new(summary, "includes_tax",
                        json_boolean(shown.document.tax_terms.is_included));
    Tenant tenant = tenant_default(shown.document.tenant);
    store_get_tenant(call->context->store, shown.document.tenant, &tenant);
    json_object_set_new(summary, "tenant_language", json_string(tenant.language));
    json_object_set_new(call->extras, "document", summary);
    show_heading(call, &shown, words_argument(summary, "reason"));
    for (guint i = 0; i < shown.lines->len; i++)
        show_line(call, &shown, i);
    show_totals(call, &shown);
    return true;
}

const Operation invoices_show_operation = {
    .command = "invoices show",
    .summary = "Show an invoice, a correction or a draft, line by line",
    .method = "GET",
    .route = "/api/v1/invoices/{number}",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters = (const Parameter[]){DOCUMENT_CHOICE, IN_LANGUAGE, {0}},
    .columns = line_columns,
    .extras = "document:object",
    .handle = show_document,
};
