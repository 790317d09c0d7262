#include "invoicing/reports/revenue_flow.h"

#include "accounts/receivables/documents_sql.h"
#include "invoicing/documents/breakdown_flow.h"
#include "invoicing/documents/presented_flow.h"
#include "invoicing/reports/revenue.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/tenants/tenant_labels_sql.h"

/* `bill` has all that the month now costs, as one invoice. */
static void split(Context *context, const char *tenant, Revenue *revenue, const Presented *bill,
                  const char *const *names)
{
    if (revenue->lines->len == 0)
        return;
    g_autoptr(GArray) labelled = g_array_new(false, false, sizeof(Line));
    if (*names && bill->lines->len > 0) {
        revenue->breakdown = breakdown_load_by_labels(context, bill, names);
        g_autoptr(GArray) rows = breakdown_rows(revenue->breakdown);
        for (guint i = 0; i < rows->len; i++) {
            BreakdownRow *row = &g_array_index(rows, BreakdownRow, i);
            row->priced.labels = row->id.labels;
            g_array_append_val(labelled, row->priced);
        }
    }
    g_autoptr(GArray) whole = revenue->lines;
    revenue->lines = revenue_split(
        whole, labelled,
        *names ? store_get_tenant_labels(context->store, tenant, EPOCH_LATEST).labels : "");
}

/* A month's documents add up to its latest rating. So one breakdown of their sum serves for all,
 * and it needs no recount unless the month has changed since the last of them. */
static Revenue of_documents(Context *context, const char *tenant, const GArray *documents,
                            const char *const *names)
{
    Revenue revenue = {g_array_new(false, false, sizeof(Line))};
    g_auto(Presented)
        bill = {.lines = g_array_new(false, false, sizeof(Line)), .status = STATUS_ISSUED};
    for (guint i = 0; i < documents->len; i++) {
        const Document *document = &g_array_index(documents, Document, i);
        if (!document_is_issued(document))
            continue;
        g_autoptr(GArray) lines = store_list_lines(context->store, document);
        revenue_add_document(revenue.lines, document, lines);
        revenue.currency = document->currency;
        if (document_is_void_note(document))
            g_array_set_size(bill.lines, 0);
        else
            lines_add_all(bill.lines, lines, 1);
        bill.document = *document;
        bill.document.kind = KIND_INVOICE;
    }
    split(context, tenant, &revenue, &bill, names);
    return revenue;
}

Revenue revenue_issued(Context *context, const char *tenant, Month month, const char *const *names)
{
    g_autoptr(GArray) documents =
        store_list_documents_in(context->store, tenant, month_format(month).text);
    return of_documents(context, tenant, documents, names);
}

Revenue revenue_so_far(Context *context, const char *tenant, Month month, const char *const *names)
{
    ShortText period = month_format(month);
    g_autoptr(GArray) documents = store_list_documents_in(context->store, tenant, period.text);
    if (document_find_invoice(documents, period.text))
        return of_documents(context, tenant, documents, names);
    g_auto(Presented) draft = presented_draft(context, tenant, month);
    Revenue revenue = {g_array_new(false, false, sizeof(Line)),
                       store_keep_text(context->store, draft.currency.code), true};
    revenue_add_document(revenue.lines, &draft.document, draft.lines);
    for (guint i = revenue.lines->len; context->now_ms < draft.document.range.to_ms && i-- > 0;)
        if (g_array_index(revenue.lines, Line, i).kind == LINE_COMMITMENT)
            g_array_remove_index(revenue.lines, i);
    split(context, tenant, &revenue, &draft, names);
    return revenue;
}

void revenue_clear(Revenue *revenue)
{
    g_clear_pointer(&revenue->lines, g_array_unref);
    g_clear_pointer(&revenue->breakdown, breakdown_free);
}
