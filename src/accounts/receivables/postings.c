#include "accounts/receivables/postings.h"

#include "accounts/pricing/lines.h"

#define CASH "assets:cash"
#define GRANTS_GIVEN "expenses:grants"

static void post(GArray *postings, const char *account, int64_t amount)
{
    for (guint i = 0; i < postings->len; i++) {
        Posting *same = &g_array_index(postings, Posting, i);
        if (text_equal(same->account, account)) {
            same->amount += amount;
            return;
        }
    }
    Posting posting = {.amount = amount};
    g_strlcpy(posting.account, account, sizeof posting.account);
    g_array_append_val(postings, posting);
}

GArray *postings_of_document(const Document *document, const GArray *lines)
{
    GArray *postings = g_array_new(false, false, sizeof(Posting));
    g_autoptr(GArray) amounts = lines_without_tax(document, lines);
    post(postings, ACCOUNT_RECEIVABLE, document->total);
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = &g_array_index(lines, Line, i);
        g_autofree char *account = g_strconcat("revenue:", line_name(line), NULL);
        if (line->price_nanos >= 0)
            post(postings, account, -g_array_index(amounts, int64_t, i));
    }
    if (document->tax != 0)
        post(postings, "liabilities:tax", -document->tax);

    Wide balance = 0;
    for (guint i = 0; i < postings->len; i++)
        balance += g_array_index(postings, Posting, i).amount;
    g_assert(balance == 0);
    return postings;
}

GArray *postings_of_transaction(const WalletTransaction *transaction)
{
    const struct {
        const char *kind, *debit, *credit;
    } accounts[] = {
        {TRANSACTION_TOP_UP, CASH, ACCOUNT_WALLET},
        {TRANSACTION_GRANT, GRANTS_GIVEN, ACCOUNT_GRANTS},
        {TRANSACTION_REFUND, ACCOUNT_WALLET, CASH},
        {TRANSACTION_PAYMENT, CASH, ACCOUNT_RECEIVABLE},
        {TRANSACTION_DRAW, *transaction->grant ? ACCOUNT_GRANTS : ACCOUNT_WALLET,
         ACCOUNT_RECEIVABLE},
        {TRANSACTION_EXPIRY, ACCOUNT_GRANTS, GRANTS_GIVEN},
    };
    GArray *postings = g_array_new(false, false, sizeof(Posting));
    for (size_t i = 0; i < G_N_ELEMENTS(accounts); i++) {
        if (wallet_transaction_is(transaction, accounts[i].kind)) {
            post(postings, accounts[i].debit, transaction->amount);
            post(postings, accounts[i].credit, -transaction->amount);
        }
    }
    return postings;
}
