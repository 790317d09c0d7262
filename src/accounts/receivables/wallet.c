#include "accounts/receivables/wallet.h"

#include "base/interval_set.h"
#include "model/wallet_transaction.h"

static Grant *find_grant(const Wallet *wallet, const char *id)
{
    for (guint i = wallet->grants->len; i-- > 0;)
        if (text_equal(g_array_index(wallet->grants, Grant, i).id, id))
            return &g_array_index(wallet->grants, Grant, i);
    return NULL;
}

static int compare_expiries(gconstpointer left, gconstpointer right)
{
    return compare_int64(((const Grant *)left)->expires_ms, ((const Grant *)right)->expires_ms);
}

Wallet wallet_of(const GArray *transactions)
{
    Wallet wallet = {.grants = g_array_new(false, false, sizeof(Grant))};
    for (guint i = 0; i < transactions->len; i++) {
        const WalletTransaction *transaction = &g_array_index(transactions, WalletTransaction, i);
        Grant *grant = *transaction->grant ? find_grant(&wallet, transaction->grant) : NULL;
        if (grant && wallet_transaction_is(transaction, TRANSACTION_GRANT))
            grant->unspent += transaction->amount;
        else if (wallet_transaction_is(transaction, TRANSACTION_GRANT))
            g_array_append_vals(wallet.grants,
                                &(Grant){transaction->id, transaction->expires_ms,
                                         transaction->amount, .starts_ms = transaction->starts_ms},
                                1);
        else if (grant && wallet_transaction_is(transaction, TRANSACTION_EXPIRY))
            grant->written_off += transaction->amount;
        else if (grant)
            grant->unspent -= transaction->amount;
        else if (wallet_transaction_is(transaction, TRANSACTION_TOP_UP))
            wallet.cash += transaction->amount;
        else if (!wallet_transaction_is(transaction, TRANSACTION_PAYMENT))
            wallet.cash -= transaction->amount;
    }
    g_array_sort(wallet.grants, compare_expiries); /* which is stable */
    return wallet;
}

void wallet_clear(Wallet *wallet)
{
    g_clear_pointer(&wallet->grants, g_array_unref);
}

int64_t wallet_on_ledger(const Wallet *wallet)
{
    int64_t amount = wallet->cash;
    for (guint i = 0; i < wallet->grants->len; i++)
        amount += grant_left(&g_array_index(wallet->grants, Grant, i));
    return amount;
}

static int64_t drawn_for(const char *grant, const char *period, const GArray *documents,
                         const GArray *transactions)
{
    int64_t drawn = 0;
    for (guint i = 0; i < documents->len; i++) {
        const Document *document = &g_array_index(documents, Document, i);
        for (guint j = 0; text_equal(document->period, period) && j < transactions->len; j++) {
            const WalletTransaction *transaction =
                &g_array_index(transactions, WalletTransaction, j);
            if (wallet_transaction_is(transaction, TRANSACTION_DRAW) &&
                text_equal(transaction->grant, grant) &&
                text_equal(transaction->document, document->number))
                drawn += transaction->amount;
        }
    }
    return drawn;
}

static int64_t cost_until(const MonthCost *cost, int64_t instant_ms)
{
    int64_t amount = instant_ms <= cost->range.from_ms ? 0
                     : instant_ms >= cost->range.to_ms ? cost->total
                                                       : cost->before(cost->source, instant_ms);
    return MAX(0, MIN(amount, cost->total));
}

/* The month's cost is laid out from 0 to its total in the order of use, so an interval set can say
 * which parts of it are paid. This gives the set of those in the grant's time that are not. */
static GArray *payable_by(const Grant *grant, const MonthCost *cost, const GArray *paid)
{
    g_autoptr(GArray) own = interval_set_new();
    interval_set_add(
        own, (Range){cost_until(cost, grant->starts_ms), cost_until(cost, grant->expires_ms)});
    return interval_set_without(own, paid);
}

static void pay_earliest(GArray *paid, const GArray *payable, int64_t amount)
{
    for (guint i = 0; i < payable->len && amount > 0; i++) {
        Range part = g_array_index(payable, Range, i);
        part.to_ms = MIN(part.to_ms, part.from_ms + amount);
        amount -= part.to_ms - part.from_ms;
        g_array_append_val(paid, part);
    }
    interval_set_normalize(paid);
}

GArray *wallet_draw_grants(Wallet *wallet, MonthCost cost, const GArray *documents,
                           const GArray *transactions)
{
    GArray *draws = g_array_new(false, false, sizeof(int64_t));
    g_autoptr(GArray) paid = interval_set_new();
    for (guint i = 0; i < wallet->grants->len; i++) {
        Grant *grant = &g_array_index(wallet->grants, Grant, i);
        g_autoptr(GArray) payable = payable_by(grant, &cost, paid);
        int64_t drawn = drawn_for(grant->id, cost.period, documents, transactions);
        int64_t share = MIN(interval_set_length_ms(payable), grant->unspent + drawn);
        int64_t draw = MIN(share - drawn, MAX(cost.unbilled, 0));
        g_array_append_val(draws, draw);
        grant->unspent -= draw;
        cost.unbilled -= draw;
        pay_earliest(paid, payable, drawn + draw);
    }
    return draws;
}

int64_t wallet_paid_on_void(const char *period, const GArray *documents, const GArray *transactions)
{
    const Document *note = document_find_void_note(documents, period);
    int64_t paid = 0;
    for (const Document *document = (const Document *)documents->data; note && document <= note;
         document++) {
        for (guint i = 0; text_equal(document->period, period) && i < transactions->len; i++) {
            const WalletTransaction *transaction =
                &g_array_index(transactions, WalletTransaction, i);
            paid += text_equal(transaction->document, document->number) ? transaction->amount : 0;
        }
    }
    return paid;
}

/* Nothing is due on a void document. What was paid on it goes to the replacement, or is reserved.
 */
static void carry_over_void(const Document *documents, Dues *month, guint count)
{
    guint next = count;
    while (next > 0 && !document_is_void_note(&documents[next - 1]))
        next--;
    bool is_replaced = next < count && document_is_issued(&documents[next]);
    for (guint i = 0; i < next; i++) {
        if (is_replaced) {
            month[next].paid += month[i].paid;
            month[next].due -= month[i].paid;
        }
        month[i] = (Dues){.reserved = is_replaced ? 0 : month[i].paid, .is_void = true};
    }
}

static void cancel_debit_notes(const Document *documents, Dues *month, guint count)
{
    for (guint credit = 0; credit < count; credit++)
        for (guint debit = credit; documents[credit].total < 0 && debit-- > 0;) {
            if (documents[debit].total != -documents[credit].total ||
                !document_is_correction(&documents[debit]))
                continue;
            int64_t offset = MAX(0, MIN(month[debit].due, -month[credit].due));
            month[debit].due -= offset;
            month[credit].due += offset;
        }
}

static void offset_credits(const Document *documents, Dues *month, guint count)
{
    for (Dues *credit = month; credit < month + count; credit++) {
        bool is_overpaid = documents[credit - month].total >= 0;
        for (Dues *open = month; credit->due < 0 && open < month + count; open++) {
            int64_t offset = CLAMP(open->due, 0, -credit->due);
            open->due -= offset;
            credit->due += offset;
            open->paid += is_overpaid ? offset : 0;
            credit->paid -= is_overpaid ? offset : 0;
        }
    }
}

GArray *dues_of(const GArray *documents, const GArray *transactions)
{
    GArray *all = g_array_set_size(g_array_new(false, true, sizeof(Dues)), documents->len);
    const Document *each = (const Document *)documents->data;
    g_autoptr(GHashTable) by_number = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < documents->len; i++) {
        if (document_is_issued(&each[i])) {
            g_array_index(all, Dues, i).due = each[i].total;
            g_hash_table_insert(by_number, (char *)each[i].number, &g_array_index(all, Dues, i));
        }
    }
    for (guint i = 0; i < transactions->len; i++) {
        const WalletTransaction *transaction = &g_array_index(transactions, WalletTransaction, i);
        Dues *dues = g_hash_table_lookup(by_number, transaction->document);
        if (!dues)
            continue;
        dues->paid += transaction->amount;
        dues->due -= transaction->amount;
    }
    for (guint first = 0, end = 0; first < documents->len; first = end) {
        while (end < documents->len && text_equal(each[end].period, each[first].period))
            end++;
        carry_over_void(each + first, &g_array_index(all, Dues, first), end - first);
        cancel_debit_notes(each + first, &g_array_index(all, Dues, first), end - first);
        offset_credits(each + first, &g_array_index(all, Dues, first), end - first);
    }
    return all;
}
