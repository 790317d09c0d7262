/* Rating: from one tenant's usage in one month to the lines of its bill.
 *
 *   1. Each use is cut where its price changes, and added to a lot: the sum of all usage that has
 *      the same kind, meter, SKU and prices. Refunds and the rounding of sessions make lots too.
 *   2. The lots are split over the tiers of their prices, into one line for each unit price.
 *   3. Each line's amount is rounded, once, to the currency's minor unit.
 *   4. The discount, the true-up to the commitment, and the adjustments follow, in that order.
 *
 * Take 40 GPU-hours at $2, a discount of 10% and a commitment of $100. The lines are $80.00,
 * -$8.00 and a true-up of $28.00. Tax is not part of rating; see totals_of().
 *
 * Quantities are summed exactly before step 3, so neither the order of the uses nor the way in
 * which they were split into records changes a line. */
#pragma once

#include "accounts/pricing/contract.h"
#include "accounts/pricing/lines.h"
#include "accounts/pricing/rounding.h"
#include "accounts/pricing/tariff.h"

typedef struct {
    Tariff tariff; /* borrowed */
    Range period;
    Range billed; /* the period from the billing start on; all other usage is ignored */

    /* The caller may set these before it adds usage. A cut is an instant at which lots are
     * split although the price stays the same, so that the cost up to it can be found.
     * The observer is told of all that is added to a lot. The quantity is spread evenly over the
     * span; a sum, or the rounding of a session, has a span of one millisecond. */
    SessionSource sessions;
    const GArray *cuts; /* of int64_t; for rating_amount_before() */
    void (*observe)(guint lot, Range span, Wide quantity, const char *session, void *observer);
    void *observer;

    /* The results. */
    GArray *lines;  /* of Line: one for each kind, meter, SKU and price, then the amounts */
    int64_t amount; /* their sum */
    bool too_large; /* an amount does not fit; it was left at 0 */
    GArray *lots, *portions;

    GHashTable *lot_keys;
    Rounding *rounding;
    GStringChunk *strings;
} Rating;

Rating rating_new(const Tariff *tariff, Range period);
void rating_clear(Rating *rating);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rating, rating_clear)

/* Applies no minimum or increment, for a caller that rates only a part of a session. */
void rating_skip_rounding(Rating *rating);

/* The range whose usage must be added to rate a period. Rounding needs more than the period. */
Range rating_range(const Tariff *tariff, Range period);

/* Takes uses in any order, and bills the part that lies in `billed`. Copies its text. */
void rating_add(Rating *rating, const Use *use);

/* Takes a sum that crosses no cut, no change of price and no billing start. No minimum or
 * increment applies to it. */
void rating_add_sum(Rating *rating, const Usage *usage);

/* The same for expected usage. It has the price at its start, and comes last in the tiers. */
void rating_add_forecast(Rating *rating, const Usage *usage);

typedef struct {
    const Currency *currency;
    Contract contract;
    GArray *adjustments; /* of Adjustment, or NULL */
} MonthTerms;

void month_terms_clear(MonthTerms *terms);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MonthTerms, month_terms_clear)

/* Works out the lines. It can be repeated, with sums added in between. */
void rating_finish(Rating *rating, MonthTerms terms);

int64_t rating_less_discount(int64_t amount, const Contract *contract);

/* What the usage before a cut costs, less the discount. The rating must be finished. */
int64_t rating_amount_before(const Rating *rating, MonthTerms terms, int64_t cut_ms);
