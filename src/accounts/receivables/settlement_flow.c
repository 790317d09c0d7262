#include "accounts/receivables/settlement_flow.h"

#include "accounts/receivables/documents_sql.h"
#include "accounts/receivables/ledger_flow.h"
#include "accounts/receivables/live_month_flow.h"
#include "accounts/receivables/settlement.h"
#include "accounts/receivables/wallets_sql.h"
#include "platform/kernel/closed_months_sql.h"

static void post_transaction(Context *context, const char *kind, const char *tenant, int64_t amount,
                             const char *document, const char *grant)
{
    if (amount != 0)
        ledger_post_transaction(context,
                                &(WalletTransaction){0, kind, tenant, "", amount, context->now_ms,
                                                     0, document, grant, ""});
}

typedef struct {
    Context *context;
    const Account *account;
    Month month;
    const Wallet *wallet;
    LiveMonth *live; /* only once a grant is found to start or expire within the month */
} Costing;

static int64_t cost_before(void *data, int64_t instant_ms)
{
    Costing *costing = data;
    if (!costing->live)
        costing->live =
            live_month_new(costing->context, costing->account, costing->month, costing->wallet);
    return live_month_before(costing->live, instant_ms);
}

static void draw_on_grants(Context *context, const Document *document, Wallet *wallet,
                           const GArray *transactions)
{
    g_auto(Account) account = account_load(context, document->tenant);
    Costing costing = {context, &account, .wallet = wallet};
    costing.month = month_of_period(document->period);
    MonthCost cost = settlement_month_cost(document, account.documents);
    if (!document_is_correction(document))
        cost.unbilled -= wallet_paid_on_void(document->period, account.documents, transactions);
    cost.before = cost_before;
    cost.source = &costing;
    g_autoptr(GArray) draws = wallet_draw_grants(wallet, cost, account.documents, transactions);
    g_clear_pointer(&costing.live, live_month_free);
    for (guint i = 0; i < draws->len; i++)
        post_transaction(context, TRANSACTION_DRAW, document->tenant,
                         g_array_index(draws, int64_t, i), document->number,
                         g_array_index(wallet->grants, Grant, i).id);
}

void settlement_pay_document(Context *context, const Document *document)
{
    g_autoptr(GArray) transactions =
        store_list_wallet_transactions(context->store, document->tenant);
    g_auto(Wallet) wallet = wallet_of(transactions);
    if (wallet.grants->len > 0) {
        draw_on_grants(context, document, &wallet, transactions);
        settlement_expire_grants(context, document->tenant);
    }
    if (transactions->len > 0 || document->total < 0)
        settlement_pay_dues(context, document->tenant);
}

static void post_cash_draws(Context *context, const GArray *draws, const GArray *documents)
{
    for (guint i = 0; i < draws->len; i++) {
        CashDraw draw = g_array_index(draws, CashDraw, i);
        const Document *document = &g_array_index(documents, Document, draw.document);
        post_transaction(context, TRANSACTION_DRAW, document->tenant, draw.amount, document->number,
                         "");
    }
}

void settlement_pay_dues(Context *context, const char *tenant)
{
    g_autoptr(GArray) transactions = store_list_wallet_transactions(context->store, tenant);
    g_autoptr(GArray) documents = store_list_documents_of(context->store, tenant);
    g_autoptr(GArray) dues = dues_of(documents, transactions);
    g_auto(Wallet) wallet = wallet_of(transactions);
    g_autoptr(GArray) draws = settlement_draw_cash(wallet.cash, dues);
    post_cash_draws(context, draws, documents);
}

void settlement_reverse_payment(Context *context, const WalletTransaction *reversal)
{
    g_autoptr(GArray) transactions =
        store_list_wallet_transactions(context->store, reversal->tenant);
    g_autoptr(GArray) documents = store_list_documents_of(context->store, reversal->tenant);
    for (guint i = 0; i < documents->len; i++) {
        if (!text_equal(g_array_index(documents, Document, i).number, reversal->document))
            continue;
        g_autoptr(GArray) draws =
            settlement_return_excess(i, -reversal->amount, documents, transactions);
        post_cash_draws(context, draws, documents);
    }
}

void settlement_expire_grants(Context *context, const char *tenant)
{
    g_autoptr(GArray) transactions = store_list_wallet_transactions(context->store, tenant);
    g_auto(Wallet) wallet = wallet_of(transactions);
    g_auto(Account) account = account_load(context, tenant);
    for (guint i = 0; i < wallet.grants->len; i++) {
        const Grant *grant = &g_array_index(wallet.grants, Grant, i);
        if (!grant_has_expired(grant, context->now_ms))
            break;
        Month month = settlement_last_month(grant, &account.calendar);
        int64_t closed_ms = store_month_closed_ms(context->store, month_format(month).text);
        post_transaction(context, TRANSACTION_EXPIRY, tenant,
                         settlement_write_off(grant, &account.calendar, closed_ms), "", grant->id);
    }
}
