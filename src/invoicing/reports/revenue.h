/* Revenue: what a month's documents have posted to the ledger's revenue accounts.
 *
 * It is an array of Line, with one for each kind, meter and SKU, and with amounts that leave out
 * tax. Their prices and quantities are 0, and a discount, true-up or adjustment has no SKU. */
#pragma once

#include "model/document.h"

/* Takes the document's array of Line, and borrows its text. */
void revenue_add_document(GArray *revenue, const Document *document, const GArray *lines);

/* A new array, in which each line is split by labels. `labelled` is an array of Line, each of which
 * has some usage's labels and its amount on the bill. The parts are in proportion to those amounts,
 * and add up exactly. A line for which it has no amount gets `other_labels`. */
GArray *revenue_split(const GArray *revenue, const GArray *labelled, const char *other_labels);

/* Takes each discount off the usage that it was given on, in proportion to the amounts of the usage
 * with the same labels. The total stays the same. */
void revenue_spread_discounts(GArray *revenue);
