#include "flow/journal.h"

#include "billing/postings.h"
#include "model/words.h"
#include "store/chains.h"

void journal_audit(Context *context, const char *code, const char *const *names_and_values)
{
    g_autofree char *arguments = words_pack(names_and_values);
    AuditEntry entry = {
        .time_ms = context->now_ms, .actor = context->actor, .code = code, .arguments = arguments};
    ChainHead head = store_take_chain_head(context->store, CHAIN_AUDIT);
    chain_link_audit(&head, &entry);
    store_add_audit_entry(context->store, &entry);
    chain_sign(&head, &context->signer);
    store_put_chain_head(context->store, &head);
}

void journal_post(Context *context, const Document *document, const GArray *lines)
{
    g_autoptr(GArray) postings = postings_of(document, lines);
    ChainHead head = store_take_chain_head(context->store, CHAIN_LEDGER);
    for (guint i = 0; i < postings->len; i++) {
        const Posting *posting = &g_array_index(postings, Posting, i);
        LedgerEntry entry = {.time_ms = context->now_ms,
                             .document = document->number,
                             .tenant = document->tenant,
                             .account = posting->account,
                             .currency = document->currency,
                             .amount = posting->amount};
        chain_link_ledger(&head, &entry);
        store_add_ledger_entry(context->store, &entry);
    }
    chain_sign(&head, &context->signer);
    store_put_chain_head(context->store, &head);
}
