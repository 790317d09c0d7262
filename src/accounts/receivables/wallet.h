/* The wallet: what a tenant has and owes. It is not stored, but worked out from the tenant's
 * documents and wallet transactions.
 *
 * A wallet has cash and grants. Cash comes from top-ups, pays any document, and can be refunded.
 * A grant is credit that the operator gives. It pays only for usage from its start until its
 * expiry, and is never paid out. Grants pay before cash. The one that expires first pays first, for
 * the earliest usage that it may pay for, which leaves the most for the others.
 *
 * Take a month of $100, of which $40 was used before the 10th. A grant of $80 that expires on the
 * 10th pays $40, and one of $50 with no expiry pays $50. Cash pays the last $10. A correction
 * works out these shares again for the whole month, and draws or gives back the difference.
 *
 * No money moves when a month is voided. What was paid on its void documents, by payments, cash
 * and grants, is reserved, and counts as paid on the replacement as soon as that is issued. The
 * replacement then draws or gives back the difference, as a correction does. */
#pragma once

#include "base/decimal.h"
#include "model/document.h"

typedef struct {
    const char *id;
    int64_t expires_ms;
    int64_t unspent;     /* what no document has drawn, even if it is written off */
    int64_t written_off; /* the part of `unspent` that an expiry has taken off the ledger */
    int64_t starts_ms;   /* or 0 */
} Grant;

/* What the ledger still has of the grant. */
static inline int64_t grant_left(const Grant *grant)
{
    return grant->unspent - grant->written_off;
}

static inline bool grant_has_started(const Grant *grant, int64_t now_ms)
{
    return grant->starts_ms <= now_ms;
}

static inline bool grant_has_expired(const Grant *grant, int64_t now_ms)
{
    return grant->expires_ms <= now_ms;
}

typedef struct {
    int64_t cash;
    GArray *grants; /* of Grant: the one that expires first comes first */
} Wallet;

/* Takes an array of WalletTransaction, whose text it borrows. */
Wallet wallet_of(const GArray *transactions);
void wallet_clear(Wallet *wallet);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Wallet, wallet_clear)

/* Cash and grants, as the ledger has them. */
int64_t wallet_on_ledger(const Wallet *wallet);

/* What one month costs with its tax. */
typedef struct {
    const char *period;
    Range range;
    int64_t total, unbilled;
    /* What the usage before an instant in the month costs. */
    int64_t (*before)(void *source, int64_t instant_ms);
    void *source;
} MonthCost;

/* Works out each grant's share of the month, and draws the difference from what the grant has paid
 * on the month's documents so far. A draw may be negative, and is at most what is unbilled.
 * Takes the draws off the wallet, and returns them as an array of int64_t in the grants' order. */
GArray *wallet_draw_grants(Wallet *wallet, MonthCost cost, const GArray *documents,
                           const GArray *transactions);

/* What has been paid on the month's void documents. */
int64_t wallet_paid_on_void(const char *period, const GArray *documents,
                            const GArray *transactions);

typedef struct {
    int64_t paid;     /* by payments, the wallet and grants */
    int64_t due;      /* negative if it is owed to the tenant */
    int64_t reserved; /* what was paid on a void document, until the replacement is issued */
    bool is_void;
} Dues;

/* An array of Dues, one for each Document of a tenant in order of period. Within a month, a credit
 * note first cancels an earlier debit note of the same amount. Any other credit goes to the oldest
 * document that is still open. So does an overpayment, which then counts as paid on that document.
 */
GArray *dues_of(const GArray *documents, const GArray *transactions);

static inline bool dues_are_paid(const Document *document, Dues dues)
{
    return document->total > 0 && dues.paid > 0 && dues.due <= 0;
}
