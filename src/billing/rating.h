/* Rating: from a month's use to its lines. */
#pragma once

#include "base/currency.h"
#include "model/document.h"
#include "model/tariff.h"

typedef struct {
    GArray *lines; /* of Line: one for each meter, SKU and unit price */
    bool has_prices;
    bool too_large; /* an amount does not fit; it was left at 0 */
    GStringChunk *strings;
} Rating;

Rating rating_new(const Tariff *tariff);
void rating_clear(Rating *rating);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rating, rating_clear)

/* Takes the part of a use that lies in the period, in any order. Copies its text. */
void rating_add(Rating *rating, const Tariff *tariff, const Use *use, Range period);

/* Puts the lines in order and works out their amounts. `adjustments` is an array of Adjustment,
 * or NULL. Returns the subtotal. */
int64_t rating_finish(Rating *rating, const GArray *adjustments, const Currency *currency);

/* Adds to the line with the same meter, SKU and price, or makes one. Returns that line. */
Line *lines_add(GArray *lines, Line line);
