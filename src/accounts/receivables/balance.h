/* A tenant's balance at this moment.
 *
 * The ledger changes only when a document is issued or money moves, so the balance also counts
 * the usage that is not yet billed. Each such month is rated and paid from a copy of the wallet,
 * oldest first, just as it will be when it is invoiced. That shows how much of each grant will
 * be used before it expires.
 *
 * Take $100 of cash, a grant of $50 that expired on the 10th, and unbilled usage of $20 before
 * that day and $30 after it. The ledger has $150, $50 is unbilled and $30 has expired, so $70 is
 * available. The grant pays $20 and cash will pay $30, so $70 is also what can be refunded. */
#pragma once

#include "accounts/pricing/rating.h"
#include "accounts/receivables/wallet.h"

/* The least that a month will still cost. What usage does not reach is charged at its end. */
typedef struct {
    int64_t ends_in_ms, amount;
} Commitment;

/* What is left of a grant that will start or expire. */
typedef struct {
    int64_t expires_in_ms; /* or NEVER_MS */
    int64_t amount;
    int64_t starts_in_ms; /* 0 once it has started */
} DatedCredit;

/* How far ahead the time left counts true-ups, and how many grants' dates. */
enum {
    COMMITMENT_MONTHS = 24,
    DATED_GRANTS = 24,
};

/* All amounts include tax. */
typedef struct {
    int64_t on_ledger;  /* cash and grants */
    int64_t unbilled;   /* usage and adjustments that are on no issued document yet */
    int64_t expired;    /* grant credit that expired before it was used */
    int64_t upcoming;   /* grant credit that has not started */
    int64_t available;  /* on_ledger - unbilled - expired - upcoming */
    int64_t refundable; /* the cash that unbilled usage will not need */
    int64_t due;        /* on issued documents */
    int64_t burn_per_hour;
    int64_t spent;              /* in the current month */
    bool was_funded;            /* it has had any wallet transaction but an upcoming grant */
    const char *unpriced_meter; /* the name of a line that has no price, or NULL */
    const char *unpriced_sku;
    /* Usage in a segment that cannot be read is left out, so the balance may be too high. */
    bool is_incomplete;
    int64_t damaged_day_ms; /* the day of such a segment that is missing or changed, or 0 */
    /* From the current month on. The first amount is the true-up if no more were used. */
    Commitment commitments[COMMITMENT_MONTHS];
    DatedCredit grants[DATED_GRANTS]; /* in order of expiry; an amount of 0 ends them */
} Balance;

/* What is available, less any debt. Both can exist at once, since a grant pays no old invoice. */
static inline int64_t balance_net(const Balance *balance)
{
    return balance->available - MAX(balance->due, 0);
}

/* How long balance_net() stays above zero, at the burn rate and with each true-up and each grant's
 * start and expiry, or NEVER_MS. $100 at $1 an hour lasts 100 hours, but only 10 if the month ends
 * in 10 hours and its commitment is still $100 away, or if all of it is a grant that expires then.
 */
int64_t balance_lasts_ms(const Balance *balance);

/* The grant that starts next, or NULL. */
const DatedCredit *balance_next_grant(const Balance *balance);

/* The instant at which that time ends, or NEVER_MS if it is beyond the accepted years. */
int64_t balance_runs_out_ms(const Balance *balance, int64_t now_ms);

/* Whether the current month's true-up is what will use up the balance. */
bool balance_ends_with_true_up(const Balance *balance);

/* What has been issued for one month. */
typedef struct {
    int64_t total;
    const Document *last; /* NULL if the month has no invoice */
    bool is_on_hold;      /* a further document is on hold */
} BilledMonth;

/* Takes the tenant's array of Document, in order of period and revision. */
BilledMonth balance_billed_month(const GArray *documents, const char *period);

/* What a month costs with tax, by its finished rating. A credit counts only as far as it has been
 * issued, and an amount too large to store counts as MONEY_MAX. */
int64_t balance_month_total(const Rating *rating, Tax tax, BilledMonth billed);

/* The last line that should have a price and has none, or NULL. */
const Line *balance_unpriced_line(const Rating *rating);

/* A balance while its months are added. */
typedef struct {
    const GArray *documents, *transactions;
    Wallet wallet;          /* as it will be once the months so far are billed */
    int64_t paid_by_grants; /* of what is unbilled */
    Balance balance;
} BalanceSum;

/* Borrows the tenant's arrays of Document and of WalletTransaction. */
BalanceSum balance_start(const GArray *documents, const GArray *transactions);

/* Takes the months that are not wholly billed, oldest first. */
void balance_add_month(BalanceSum *sum, MonthCost cost);

/* Frees what the sum holds. */
Balance balance_finish(BalanceSum *sum, int64_t now_ms);
