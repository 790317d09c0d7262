#include "accounts/receivables/ledger_flow.h"

#include "accounts/receivables/postings.h"
#include "accounts/receivables/wallets_sql.h"
#include "platform/db/state.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/chains_sql.h"
#include "platform/tenants/currency_flow.h"
#include "record/chain.h"

/* Frees the postings. */
static void post(Context *context, LedgerEntry entry, GArray *postings)
{
    ChainHead head = store_take_chain_head(context->store, CHAIN_LEDGER);
    for (guint i = 0; i < postings->len; i++) {
        entry.account = g_array_index(postings, Posting, i).account;
        entry.amount = g_array_index(postings, Posting, i).amount;
        chain_link_ledger(&head, &entry);
        store_add_ledger_entry(context->store, &entry);
    }
    chain_sign(&head, &context->signer);
    store_put_chain_head(context->store, &head);
    g_array_unref(postings);
}

void ledger_post_document(Context *context, const Document *document, const GArray *lines)
{
    post(context,
         (LedgerEntry){0, context->now_ms, document->number, document->tenant,
                       .currency = document->currency},
         postings_of_document(document, lines));
}

void ledger_post_transaction(Context *context, WalletTransaction *transaction)
{
    const Currency *currency = tenant_currency(context, transaction->tenant);
    transaction->position = store_next_number(context->store, "movements");
    ShortText number = wallet_transaction_number(transaction);
    store_add_wallet_transaction(context->store, transaction);
    post(context,
         (LedgerEntry){0, transaction->time_ms, number.text, transaction->tenant,
                       .currency = currency->code},
         postings_of_transaction(transaction));
    audit(context, "money.moved", "number", number.text, "kind", transaction->kind, "tenant",
          transaction->tenant, "amount", money_format(currency, transaction->amount).text, "digest",
          digest_format(chain_transaction_digest(transaction)).text, "document",
          transaction->document);
}
