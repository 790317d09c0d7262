#include "accounts/receivables/balance.h"
#include "model/wallet_transaction.h"

/* When the first of the grants starts or expires after this much time has passed, or NEVER_MS. */
static int64_t next_grant_date_ms(const DatedCredit *grants, int count, int64_t passed_ms)
{
    int64_t next_ms = NEVER_MS;
    for (const DatedCredit *grant = grants; grant < grants + count; grant++)
        if (grant->expires_in_ms > passed_ms)
            next_ms = MIN(next_ms, grant->starts_in_ms > passed_ms ? grant->starts_in_ms
                                                                   : grant->expires_in_ms);
    return next_ms;
}

/* Pays the cost of a step from what is `unused` of the grants. No grant starts or expires within
 * the step. Returns the credit that starts at its end, less the credit that expires then. */
static Wide step_grants(const DatedCredit *grants, int count, Wide *unused, Range step, Wide cost)
{
    Wide change = 0;
    for (int i = 0; i < count; i++) {
        bool pays = grants[i].starts_in_ms <= step.from_ms && grants[i].expires_in_ms >= step.to_ms;
        Wide paid = pays ? MIN(cost, unused[i]) : 0;
        unused[i] -= paid;
        cost -= paid;
        change += grants[i].starts_in_ms == step.to_ms    ? unused[i]
                  : grants[i].expires_in_ms == step.to_ms ? -unused[i]
                                                          : 0;
    }
    return change;
}

int64_t balance_lasts_ms(const Balance *balance)
{
    /* Amounts are multiplied by HOUR_MS, so that a millisecond costs a whole number. */
    Wide left = (Wide)balance_net(balance) * HOUR_MS, burn = MAX(balance->burn_per_hour, 0);
    Wide spent_in_month = 0, unused[DATED_GRANTS];
    int count = 0;
    for (; count < DATED_GRANTS && balance->grants[count].amount > 0; count++)
        unused[count] = (Wide)balance->grants[count].amount * HOUR_MS;
    int64_t passed_ms = 0;
    const Commitment *month = balance->commitments;
    while (left > 0) {
        bool has_month =
            month < balance->commitments + COMMITMENT_MONTHS && month->ends_in_ms > passed_ms;
        int64_t next_ms = MIN(has_month ? month->ends_in_ms : NEVER_MS,
                              next_grant_date_ms(balance->grants, count, passed_ms));
        Wide cost = burn * (next_ms - passed_ms);
        if (next_ms == NEVER_MS || cost > left)
            break;
        spent_in_month += cost;
        if (has_month && month->ends_in_ms == next_ms) {
            cost += MAX(0, (Wide)month->amount * HOUR_MS - spent_in_month);
            spent_in_month = 0;
            month++;
        }
        left +=
            step_grants(balance->grants, count, unused, (Range){passed_ms, next_ms}, cost) - cost;
        passed_ms = next_ms;
    }
    if (left <= 0)
        return passed_ms;
    return burn == 0 ? NEVER_MS : (int64_t)MIN(passed_ms + left / burn, NEVER_MS);
}

const DatedCredit *balance_next_grant(const Balance *balance)
{
    const DatedCredit *next = NULL;
    for (const DatedCredit *grant = balance->grants; grant < balance->grants + DATED_GRANTS;
         grant++)
        if (grant->starts_in_ms > 0 && (!next || grant->starts_in_ms < next->starts_in_ms))
            next = grant;
    return next;
}

int64_t balance_runs_out_ms(const Balance *balance, int64_t now_ms)
{
    int64_t lasts_ms = balance_lasts_ms(balance);
    return lasts_ms < INSTANT_MAX_MS - now_ms ? now_ms + lasts_ms : NEVER_MS;
}

bool balance_ends_with_true_up(const Balance *balance)
{
    Commitment month = balance->commitments[0];
    return month.amount >= balance_net(balance) && month.ends_in_ms > 0 &&
           balance_lasts_ms(balance) == month.ends_in_ms;
}

BilledMonth balance_billed_month(const GArray *documents, const char *period)
{
    BilledMonth billed = {0};
    for (guint i = 0; i < documents->len; i++) {
        const Document *document = &g_array_index(documents, Document, i);
        if (!text_equal(document->period, period))
            continue;
        billed.is_on_hold = !document_is_issued(document);
        if (!billed.is_on_hold) {
            billed.total += document->total;
            billed.last = document_is_void_note(document) ? NULL : document;
        }
    }
    return billed;
}

int64_t balance_month_total(const Rating *rating, Tax tax, BilledMonth billed)
{
    return rating->too_large ? MONEY_MAX
                             : MAX(MIN(billed.total, 0), totals_of(rating->amount, tax).total);
}

const Line *balance_unpriced_line(const Rating *rating)
{
    for (guint i = rating->lines->len; i-- > 0;) {
        const Line *line = &g_array_index(rating->lines, Line, i);
        if (line->price_nanos == PRICE_MISSING ||
            (line->price_nanos == PRICE_NOT_BILLED && !rating->tariff.has_prices))
            return line;
    }
    return NULL;
}

static int64_t add_bounded(int64_t sum, int64_t amount)
{
    return CLAMP(sum + amount, -2 * MONEY_MAX, 2 * MONEY_MAX);
}

BalanceSum balance_start(const GArray *documents, const GArray *transactions)
{
    BalanceSum sum = {documents, transactions, wallet_of(transactions)};
    sum.balance.on_ledger = wallet_on_ledger(&sum.wallet);
    return sum;
}

void balance_add_month(BalanceSum *sum, MonthCost cost)
{
    if (!document_find_invoice(sum->documents, cost.period))
        cost.unbilled -= wallet_paid_on_void(cost.period, sum->documents, sum->transactions);
    else if (cost.unbilled == 0) /* No correction will be issued, so no grant's share changes. */
        return;
    g_autoptr(GArray) draws =
        wallet_draw_grants(&sum->wallet, cost, sum->documents, sum->transactions);
    for (guint i = 0; i < draws->len; i++)
        sum->paid_by_grants += g_array_index(draws, int64_t, i);
    sum->balance.unbilled = add_bounded(sum->balance.unbilled, cost.unbilled);
}

Balance balance_finish(BalanceSum *sum, int64_t now_ms)
{
    Balance balance = sum->balance;
    int dated = 0;
    for (guint i = 0; i < sum->wallet.grants->len; i++) {
        const Grant *grant = &g_array_index(sum->wallet.grants, Grant, i);
        bool has_started = grant_has_started(grant, now_ms),
             expires = grant->expires_ms != NEVER_MS;
        balance.was_funded |= has_started;
        balance.upcoming += has_started ? 0 : grant_left(grant);
        if (grant_has_expired(grant, now_ms))
            balance.expired += grant_left(grant);
        else if ((expires || !has_started) && grant_left(grant) > 0 && dated < DATED_GRANTS)
            balance.grants[dated++] =
                (DatedCredit){expires ? grant->expires_ms - now_ms : NEVER_MS, grant_left(grant),
                              MAX(0, grant->starts_ms - now_ms)};
    }
    for (guint i = 0; i < sum->transactions->len; i++)
        balance.was_funded |= !wallet_transaction_is(
            &g_array_index(sum->transactions, WalletTransaction, i), TRANSACTION_GRANT);
    balance.available = balance.on_ledger - balance.unbilled - balance.expired - balance.upcoming;
    balance.refundable = MAX(0, sum->wallet.cash - MAX(0, balance.unbilled - sum->paid_by_grants));
    g_autoptr(GArray) dues = dues_of(sum->documents, sum->transactions);
    for (guint i = 0; i < dues->len; i++)
        balance.due = add_bounded(balance.due, g_array_index(dues, Dues, i).due);
    wallet_clear(&sum->wallet);
    return balance;
}
