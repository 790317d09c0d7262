/* Rating: from a month's usage to its lines. */
#pragma once

#include "base/currency.h"
#include "model/document.h"
#include "model/price.h"

typedef struct {
    GArray *lines;         /* of Line: one for each meter, SKU and unit price */
    const Usage *unpriced; /* the first use whose meter has prices but none for it, or NULL */
    bool too_large;        /* an amount does not fit; it was left at 0 */
} Rating;

/* `usage` holds pointers to Usage, none of which crosses a change of its price.
 * The rating borrows their text. */
Rating rate_usage(const GPtrArray *usage, PriceBook *prices, const Currency *currency);
void rating_clear(Rating *rating);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rating, rating_clear)

/* Adds to the line with the same meter, SKU and price, or makes one. */
void lines_add(GArray *lines, Line line);
