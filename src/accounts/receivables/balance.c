#include "accounts/receivables/balance.h"

int64_t balance_lasts_ms(const Balance *balance)
{
    /* Amounts are multiplied by HOUR_MS, so that a millisecond costs a whole number. */
    Wide left = (Wide)balance_net(balance) * HOUR_MS, burn = MAX(balance->burn_per_hour, 0);
    Wide spent_in_month = 0, spent_past_grants = 0; /* the second, beyond what expired ones paid */
    int64_t passed_ms = 0;
    const Commitment *month = balance->commitments;
    const ExpiringCredit *grant = balance->expiring;
    while (left > 0) {
        bool has_month =
            month < balance->commitments + COMMITMENT_MONTHS && month->ends_in_ms > passed_ms;
        bool has_grant = grant < balance->expiring + EXPIRING_GRANTS && grant->amount > 0;
        int64_t next_ms = MIN(has_month ? month->ends_in_ms : NEVER_MS,
                              has_grant ? grant->expires_in_ms : NEVER_MS);
        Wide cost = burn * (next_ms - passed_ms);
        if (next_ms == NEVER_MS || cost >= left)
            break;
        passed_ms = next_ms;
        spent_in_month += cost;
        if (has_month && month->ends_in_ms == next_ms) {
            cost += MAX(0, (Wide)month->amount * HOUR_MS - spent_in_month);
            spent_in_month = 0;
            spent_past_grants += cost;
            month++;
        } else {
            Wide unused = (Wide)grant->amount * HOUR_MS - spent_past_grants - cost;
            spent_past_grants = MAX(0, -unused);
            cost += MAX(0, unused);
            grant++;
        }
        left -= cost;
    }
    if (left <= 0)
        return passed_ms;
    return burn == 0 ? NEVER_MS : (int64_t)MIN(passed_ms + left / burn, NEVER_MS);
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
    sum.balance.was_funded = transactions->len > 0;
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
    int expiring = 0;
    for (guint i = 0; i < sum->wallet.grants->len; i++) {
        const Grant *grant = &g_array_index(sum->wallet.grants, Grant, i);
        if (grant_has_expired(grant, now_ms))
            balance.expired += grant_left(grant);
        else if (grant->expires_ms != NEVER_MS && grant_left(grant) > 0 &&
                 expiring < EXPIRING_GRANTS)
            balance.expiring[expiring++] =
                (ExpiringCredit){grant->expires_ms - now_ms, grant_left(grant)};
    }
    balance.available = balance.on_ledger - balance.unbilled - balance.expired;
    balance.refundable = MAX(0, sum->wallet.cash - MAX(0, balance.unbilled - sum->paid_by_grants));
    g_autoptr(GArray) dues = dues_of(sum->documents, sum->transactions);
    for (guint i = 0; i < dues->len; i++)
        balance.due = add_bounded(balance.due, g_array_index(dues, Dues, i).due);
    wallet_clear(&sum->wallet);
    return balance;
}
