#include "accounts/receivables/wallets_flow.h"

#include "accounts/receivables/account_status_flow.h"
#include "accounts/receivables/balance_flow.h"
#include "accounts/receivables/documents_sql.h"
#include "accounts/receivables/ledger_flow.h"
#include "accounts/receivables/settlement_flow.h"
#include "accounts/receivables/stored_currency.h"
#include "accounts/receivables/wallet.h"
#include "accounts/receivables/wallets_sql.h"
#include "model/name.h"
#include "platform/db/transaction.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenants_sql.h"

typedef struct {
    Context *context;
    Receipt *receipt;
    WalletTransaction stated;
} Receiving;

static bool find_document(Store *store, const char *number, Document *document, GError **error)
{
    return store_get_document(store, number, document) ||
           fail(error, ERROR_NOT_FOUND, "there is no document %s; see `invoices list`", number);
}

typedef struct {
    Context *context;
    const WalletTransaction *transaction;
    Currency *currency;
} CurrencySearch;

static bool find_currency(void *data, GError **error)
{
    const CurrencySearch *search = data;
    const WalletTransaction *transaction = search->transaction;
    if (!wallet_transaction_is(transaction, TRANSACTION_PAYMENT)) {
        *search->currency = *tenant_currency(search->context, transaction->tenant);
        return true;
    }
    Document document;
    return find_document(search->context->store, transaction->document, &document, error) &&
           stored_currency_find(document.currency, document.number, search->currency, error);
}

bool wallet_find_currency(Context *context, const WalletTransaction *transaction,
                          Currency *currency, GError **error)
{
    return store_read(context->store, find_currency,
                      &(CurrencySearch){context, transaction, currency}, error);
}

static bool find_tenant(Store *store, WalletTransaction *transaction, GError **error)
{
    Document document;
    Tenant tenant;
    if (!wallet_transaction_is(transaction, TRANSACTION_PAYMENT))
        return store_get_tenant(store, transaction->tenant, &tenant) ||
               fail(error, ERROR_NOT_FOUND, "there is no tenant \"%s\"; add it with `tenants load`",
                    transaction->tenant);
    if (!find_document(store, transaction->document, &document, error))
        return false;
    transaction->tenant = document.tenant;
    return document.total >= 0 || fail(error, ERROR_CONFLICT,
                                       "%s is a credit note, which cannot be paid; `wallets "
                                       "refund` pays out what the tenant is owed",
                                       document.number);
}

static int64_t cash_of(Store *store, const char *tenant)
{
    g_autoptr(GArray) transactions = store_list_wallet_transactions(store, tenant);
    g_auto(Wallet) wallet = wallet_of(transactions);
    return wallet.cash;
}

/* How much a negative wallet transaction like this one can reverse, of what came by `until_ms`. */
static Wide reversible(const GArray *transactions, const WalletTransaction *stated,
                       int64_t until_ms)
{
    Wide amount = 0;
    g_auto(Wallet) wallet = wallet_of(transactions);
    for (guint i = 0; i < wallet.grants->len; i++) {
        const Grant *grant = &g_array_index(wallet.grants, Grant, i);
        amount += text_equal(grant->id, stated->grant) ? grant_left(grant) : 0;
    }
    for (guint i = 0; !*stated->grant && i < transactions->len; i++) {
        const WalletTransaction *transaction = &g_array_index(transactions, WalletTransaction, i);
        if (wallet_transaction_is(transaction, stated->kind) &&
            text_equal(transaction->document, stated->document) &&
            (transaction->amount < 0 || transaction->time_ms <= until_ms))
            amount += transaction->amount;
    }
    return amount;
}

static ShortText for_people(const Currency *currency, Wide amount)
{
    return money_for_people(currency, money_format(currency, amount));
}

static bool check_amount(Context *context, const WalletTransaction *stated, GError **error)
{
    const Currency *currency = tenant_currency(context, stated->tenant);
    g_autoptr(GArray) transactions = store_list_wallet_transactions(context->store, stated->tenant);
    Wide turnover = ABS(stated->amount), most = reversible(transactions, stated, NEVER_MS);
    for (guint i = 0; i < transactions->len; i++) {
        const WalletTransaction *transaction = &g_array_index(transactions, WalletTransaction, i);
        turnover += *transaction->id ? ABS(transaction->amount) : 0;
    }
    if (turnover > MONEY_MAX)
        return fail(error, ERROR_LIMIT,
                    "%s would take the wallet transactions of %s past their limit of %s in all; "
                    "check the amount",
                    for_people(currency, stated->amount).text, stated->tenant,
                    for_people(currency, MONEY_MAX).text);
    if (most + stated->amount < 0)
        return fail(error, ERROR_CONFLICT, "cannot take back %s: only %s %s",
                    for_people(currency, -stated->amount).text, for_people(currency, most).text,
                    *stated->grant      ? "is left of that grant; check its id in `payments list`"
                    : *stated->document ? "was paid on that document by payments; a negative "
                                          "top-up takes back what the wallet paid"
                                        : "was topped up");
    /* A date stands for the start of its day, so a day of slack lets it follow that day's payment.
     */
    if (stated->amount < 0 && stated->time_ms < context->now_ms - DAY_MS &&
        reversible(transactions, stated, stated->time_ms + DAY_MS) + stated->amount < 0)
        return fail(error, ERROR_CONFLICT,
                    "cannot take back %s as of %s, which is before it was paid; give a later time",
                    for_people(currency, -stated->amount).text,
                    instant_format(stated->time_ms, context->settings.zone).text);
    if (!wallet_transaction_is(stated, TRANSACTION_REFUND))
        return true;
    g_auto(Account) account = account_load(context, stated->tenant);
    Balance balance = balance_of(context, &account);
    if (balance.is_incomplete)
        return fail(error, ERROR_CONFLICT,
                    "cannot refund %s while some archived usage of %s cannot be read; run `verify`",
                    for_people(currency, stated->amount).text, stated->tenant);
    int64_t refundable = balance.refundable;
    return stated->amount <= refundable ||
           fail(error, ERROR_CONFLICT,
                "cannot refund %s: only %s can be refunded, since the rest is used or was granted",
                for_people(currency, stated->amount).text, for_people(currency, refundable).text);
}

static bool refuse_id(Context *context, const WalletTransaction *stored, GError **error)
{
    return fail(error, ERROR_CONFLICT,
                "the id \"%s\" is taken by a different %s, of %s for %s (%s in `payments list`); "
                "give a new id",
                stored->id, stored->kind,
                for_people(tenant_currency(context, stored->tenant), stored->amount).text,
                stored->tenant, wallet_transaction_number(stored).text);
}

/* Gives the receipt the stored transaction if this one repeats it, and fails if the id is taken.
 * The parts of one payment share its id, each on a different document of one tenant. */
static bool check_id(Context *context, const WalletTransaction *stated, Receipt *receipt,
                     GError **error)
{
    receipt->was_known = false;
    g_autoptr(GArray) known =
        store_list_wallet_transactions_with_id(context->store, stated->kind, stated->id);
    for (guint i = 0; i < known->len; i++) {
        const WalletTransaction *stored = &g_array_index(known, WalletTransaction, i);
        if (!text_equal(stored->tenant, stated->tenant))
            return refuse_id(context, stored, error);
        if (!text_equal(stored->document, stated->document))
            continue;
        receipt->was_known = true;
        receipt->transaction = *stored;
        return (stored->amount == stated->amount && text_equal(stored->grant, stated->grant) &&
                stored->starts_ms == stated->starts_ms &&
                stored->expires_ms == stated->expires_ms) ||
               refuse_id(context, stored, error);
    }
    /* One payment at the provider is either a top-up or a document's payment, so they share ids. */
    bool is_top_up = wallet_transaction_is(stated, TRANSACTION_TOP_UP);
    if (!is_top_up && !wallet_transaction_is(stated, TRANSACTION_PAYMENT))
        return true;
    g_autoptr(GArray) others = store_list_wallet_transactions_with_id(
        context->store, is_top_up ? TRANSACTION_PAYMENT : TRANSACTION_TOP_UP, stated->id);
    return others->len == 0 ||
           refuse_id(context, &g_array_index(others, WalletTransaction, 0), error);
}

static bool receive(void *data, GError **error)
{
    Context *context = ((Receiving *)data)->context;
    Receipt *receipt = ((Receiving *)data)->receipt;
    Store *store = context->store;
    WalletTransaction stated = ((Receiving *)data)->stated, *stored = &receipt->transaction;
    if (!find_tenant(store, &stated, error))
        return false;
    store_lock(store, "wallet transaction %s", stated.id);
    account_lock_months(store, stated.tenant);
    if (!check_id(context, &stated, receipt, error))
        return false;
    if (receipt->was_known)
        return true;
    if (!check_amount(context, &stated, error))
        return false;
    *stored = stated;
    ledger_post_transaction(context, stored);
    if (stated.amount < 0 && wallet_transaction_is(&stated, TRANSACTION_PAYMENT))
        settlement_reverse_payment(context, &stated);
    int64_t cash = cash_of(store, stated.tenant);
    settlement_pay_dues(context, stated.tenant);
    receipt->paid_off = cash - cash_of(store, stated.tenant);
    if (wallet_transaction_is(&stated, TRANSACTION_GRANT))
        settlement_expire_grants(context, stated.tenant);
    account_status_update(context, stated.tenant,
                          stated.amount > 0 && !wallet_transaction_is(&stated, TRANSACTION_REFUND));
    return true;
}

bool wallet_receive(Context *context, Receipt *receipt, GError **error)
{
    return store_write(context->store, receive,
                       &(Receiving){context, receipt, receipt->transaction}, error);
}
