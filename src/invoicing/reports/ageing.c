#include "invoicing/reports/ageing.h"

#include "accounts/receivables/wallet.h"
#include "model/wallet_transaction.h"

Age ageing_age_of(int64_t due_ms, int64_t at_ms)
{
    return at_ms < due_ms
               ? AGE_NOT_DUE
               : (Age)MIN(AGE_UP_TO_30_DAYS + (at_ms - due_ms) / (30 * DAY_MS), AGE_OVER_90_DAYS);
}

void ageing_add(const GArray *documents, const GArray *transactions, int64_t until_ms,
                int64_t at_ms, Wide sums[AGES])
{
    g_autoptr(GArray) issued = g_array_new(false, false, sizeof(Document));
    g_autoptr(GArray) paid = g_array_new(false, false, sizeof(WalletTransaction));
    Wide unapplied = 0;
    for (guint i = 0; i < documents->len; i++) {
        const Document *document = &g_array_index(documents, Document, i);
        if (document_is_issued(document) && document->made_ms < until_ms) {
            g_array_append_vals(issued, document, 1);
            unapplied += document->total;
        }
    }
    for (guint i = 0; i < transactions->len; i++) {
        const WalletTransaction *transaction = &g_array_index(transactions, WalletTransaction, i);
        if (*transaction->document && transaction->time_ms < until_ms) {
            g_array_append_vals(paid, transaction, 1);
            unapplied -= transaction->amount;
        }
    }
    g_autoptr(GArray) dues = dues_of(issued, paid);
    for (guint i = 0; i < dues->len; i++) {
        int64_t due = MAX(0, g_array_index(dues, Dues, i).due);
        sums[ageing_age_of(g_array_index(issued, Document, i).due_ms, at_ms)] += due;
        unapplied -= due;
    }
    sums[AGE_UNAPPLIED] += unapplied;
}
