/* The arithmetic of a document's lines. */
#pragma once

#include "base/currency.h"
#include "model/document.h"

/* Adds to the line with the same kind, meter, SKU and price, or makes one. Returns its index. */
guint lines_add(GArray *lines, Line line);

/* The same, for a caller that knows that no line before the index `first` is like it. */
guint lines_add_from(GArray *lines, guint first, Line line);

/* The same for an array of Line, in linear time. A sign of -1 subtracts them. */
void lines_add_all(GArray *lines, const GArray *others, int sign);

/* What divides a quantity times its price into an amount. The line must have a meter. */
Wide lines_price_divisor(const Line *line, const Currency *currency);

/* Sets the amount to the quantity times the price, rounded once to the currency's minor unit.
 * Returns false, and sets it to 0, if it would pass MONEY_MAX. */
MUST_USE bool lines_set_amount(Line *line, const Currency *currency);

typedef struct {
    int64_t subtotal, tax, total;
} Totals;

/* Takes the sum of a month's lines, and rounds the tax once. At 20%, lines of $120 give a total of
 * $144, or a subtotal of $100 if prices include tax. */
Totals totals_of(int64_t amount, Tax tax);

/* What each line comes to without tax, as an array of int64_t that adds up to the subtotal.
 * Where prices include tax, the largest line takes up the difference from rounding. */
GArray *lines_without_tax(const Document *document, const GArray *lines);

/* Splits an amount by weights that are not negative, so that the shares add up to it and each is
 * within one unit of its exact share. If all weights are 0, the first share is the whole. */
void lines_apportion(int64_t amount, const Wide *weights, size_t count, int64_t *shares);
