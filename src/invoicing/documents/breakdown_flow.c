#include "invoicing/documents/breakdown_flow.h"

#include "accounts/receivables/documents_sql.h"
#include "invoicing/documents/share_labels_flow.h"
#include "invoicing/documents/statement_flow.h"
#include "metering/evidence/quarantine_flow.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/tenants/tenant_labels_sql.h"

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
                          const char *const *names, GError **error)
{
    const Document *document = &shown->document;
    if (!month_has_evidence(context->store, month_of_period(document->period), error))
        return NULL;
    g_autoptr(ShareLabels) labels =
        share_labels_new(context->store, document->tenant, names, document->range);
    Split split = {true, true, events_of, share_labels_source(labels)};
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

/* NULL unless the live usage gives exactly the invoice's lines. */
static Breakdown *load_unchanged(Context *context, const Presented *shown, const char *const *names)
{
    const Document *document = &shown->document;
    Month month = month_of_period(document->period);
    if (document_is_correction(document) || !month_has_evidence(context->store, month, NULL))
        return NULL;
    g_autoptr(ShareLabels) labels =
        share_labels_new(context->store, document->tenant, names, NO_TIME);
    g_autoptr(MonthStatement) live =
        month_statement_live(context, document->tenant, month,
                             (Split){true, true, NULL, share_labels_source(labels)}, false);
    g_autoptr(Breakdown) breakdown = breakdown_new(shown->lines);
    breakdown_add(breakdown, &live->rating, live->statement, 1);
    return breakdown_adds_up(breakdown) ? g_steal_pointer(&breakdown) : NULL;
}

Breakdown *breakdown_load_by_labels(Context *context, const Presented *shown,
                                    const char *const *names)
{
    Breakdown *breakdown = load_unchanged(context, shown, names);
    if (!breakdown)
        breakdown = breakdown_load(context, shown, NULL, names, NULL);
    if (!breakdown) {
        breakdown = breakdown_new(shown->lines);
        breakdown_add_rest(
            breakdown,
            store_get_tenant_labels(context->store, shown->document.tenant, EPOCH_LATEST).labels);
    }
    breakdown_group(breakdown, share_labels_choose, names);
    return breakdown;
}
