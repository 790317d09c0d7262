#include "invoicing/documents/presented_flow.h"

#include "accounts/receivables/documents_sql.h"
#include "accounts/receivables/live_month_flow.h"
#include "accounts/receivables/stored_currency.h"
#include "accounts/receivables/wallet.h"
#include "accounts/receivables/wallets_sql.h"
#include "invoicing/documents/drafting_flow.h"
#include "platform/kernel/epochs_sql.h"

static Presented present(Context *context, const Document *document, const char *status,
                         Currency currency)
{
    return (Presented){*document, .status = status, .currency = currency,
                       .zone = context_zone(context, document->timezone),
                       .now_ms = context->now_ms};
}

static void link_void_notes(Presented *shown, const GArray *month)
{
    int64_t revision = shown->document.revision;
    for (guint i = 0; i < month->len; i++) {
        const Document *note = &g_array_index(month, Document, i);
        if (!document_is_void_note(note))
            continue;
        if (note->revision == revision - 1)
            shown->replaces = note->corrects;
        if (note->revision >= revision) {
            shown->voided_by = note->revision > revision ? note->number : NULL;
            return;
        }
    }
}

bool presented_in_month(Context *context, const Document *document, const GArray *month,
                        const GArray *dues_of_month, Presented *shown, GError **error)
{
    Currency currency;
    if (!stored_currency_find(document->currency, document->number, &currency, error))
        return false;
    *shown = present(context, document,
                     document_is_issued(document) ? STATUS_ISSUED : STATUS_ON_HOLD, currency);
    for (guint i = 0; i < month->len; i++) {
        if (g_array_index(month, Document, i).revision != document->revision)
            continue;
        Dues dues = g_array_index(dues_of_month, Dues, i);
        shown->paid = dues.paid;
        shown->due = dues.due;
        shown->reserved = dues.reserved;
        shown->status = dues.is_void                    ? STATUS_VOID
                        : dues_are_paid(document, dues) ? STATUS_PAID
                                                        : shown->status;
    }
    link_void_notes(shown, month);
    return true;
}

bool presented_load(Context *context, const Document *document, bool with_lines, Presented *shown,
                    GError **error)
{
    g_autoptr(GArray) month =
        store_list_documents_in(context->store, document->tenant, document->period);
    g_autoptr(GArray) transactions =
        store_list_wallet_transactions(context->store, document->tenant);
    g_autoptr(GArray) dues = dues_of(month, transactions);
    if (!presented_in_month(context, document, month, dues, shown, error))
        return false;
    shown->lines = with_lines ? store_list_lines(context->store, document) : NULL;
    return true;
}

Presented presented_draft(Context *context, const char *tenant, Month month)
{
    g_auto(Account) account = account_load(context, tenant);
    g_autoptr(LiveMonth) live = live_month_new(context, &account, month, NULL);
    g_auto(MonthDraft) drafted = month_draft(context, &account, month, &live->rating, EPOCH_LATEST);
    Presented shown = present(context, &drafted.draft.document, STATUS_DRAFT, *account.currency);
    shown.document.hold_arguments = store_keep_text(context->store, shown.document.hold_arguments);
    shown.lines = g_steal_pointer(&drafted.draft.lines);
    for (guint i = 0; i < shown.lines->len; i++) {
        Line *line = &g_array_index(shown.lines, Line, i);
        line->sku = store_keep_text(context->store, line->sku);
        line->labels = line->labels ? store_keep_text(context->store, line->labels) : NULL;
    }
    return shown;
}
