/* Tiers: the unit price depends on how much a tenant uses in the month.
 *
 * A series is all of a month's usage of one meter and SKU whose prices have the same class and
 * labels. Each series is counted alone, from 0 and in order of time, and goes on counting across a
 * change of prices.
 *
 * Take $3 an hour, or $2 above 100 hours, and 110 hours of usage. Graduated tiers bill 100 hours at
 * $3 and 10 at $2. Volume tiers bill all 110 at $2. Exactly 100 hours cost $3 each in both.
 *
 * A refund takes off the last hours before it: of 30 refunded hours, graduated tiers give back 10
 * at $2 and 20 at $3. Refunded hours still count towards a volume tier, so that a refund never
 * raises a bill. */
#pragma once

#include "model/line.h"
#include "model/price.h"

/* All usage of one kind, meter and SKU under one schedule of prices, between two cuts. */
typedef struct {
    LineKind kind;
    const Meter *meter;
    const char *sku;
    PriceSpan price;
    int64_t priced_from_ms, from_ms, first_ms; /* when its price, its cut and its usage start */
    Wide quantity;
} Lot;

/* The part of a lot that falls in one tier. */
typedef struct {
    guint lot, line;
    Wide quantity; /* negative for a refund */
} Portion;

/* Takes an array of Lot. Fills an array of Line, in a document's order and with no amounts yet, and
 * an array of Portion that says which lots each line comes from. */
void tiers_apply(const GArray *lots, GArray *lines, GArray *portions);

/* Sets the labels of those lines. Their text lives in `strings`. */
void tiers_label_lines(const GArray *lots, GArray *lines, const GArray *portions,
                       GStringChunk *strings);
