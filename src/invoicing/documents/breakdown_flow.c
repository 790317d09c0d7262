#include "invoicing/documents/breakdown_flow.h"

#include "accounts/receivables/documents_sql.h"
#include "invoicing/documents/statement_flow.h"
#include "metering/evidence/quarantine_flow.h"

static void add_month(Context *context, Breakdown *breakdown, const Presented *shown, Split split)
{
    const Document *document = &shown->document;
    g_autoptr(MonthStatement) month =
        text_equal(shown->status, STATUS_DRAFT)
            ? month_statement_live(context, document->tenant, month_of_period(document->period),
                                   split, false)
            : month_statement_recounted(context, document, document->epoch, split);
    breakdown_add(breakdown, &month->rating, month->statement, 1);
}

static void subtract_billed(Context *context, Breakdown *breakdown, const Document *correction,
                            Split split)
{
    g_autoptr(GArray) documents =
        store_list_documents_in(context->store, correction->tenant, correction->period);
    for (guint i = 0; i < documents->len; i++) {
        const Document *earlier = &g_array_index(documents, Document, i);
        if (earlier->revision != correction->revision - 1)
            continue;
        g_autoptr(MonthStatement) month =
            month_statement_recounted(context, earlier, earlier->epoch, split);
        breakdown_add(breakdown, &month->rating, month->statement, -1);
    }
}

Breakdown *breakdown_load(Context *context, const Presented *shown, const char *events_of,
                          GError **error)
{
    const Document *document = &shown->document;
    if (!month_has_evidence(context->store, month_of_period(document->period), error))
        return NULL;
    Split split = {.sessions = true, .api_keys = true, .events_of = events_of};
    g_autoptr(Breakdown) breakdown = breakdown_new(shown->lines);
    if (!document_is_void_note(document))
        add_month(context, breakdown, shown, split);
    if (document_is_correction(document))
        subtract_billed(context, breakdown, document, split);
    if (breakdown_adds_up(breakdown) ||
        fail(error, ERROR_SYSTEM,
             "the evidence of %s does not give this document's lines; run `reconcile` and `verify`",
             document->period))
        return g_steal_pointer(&breakdown);
    return NULL;
}
