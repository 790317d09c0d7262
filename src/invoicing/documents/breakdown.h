/* A breakdown gives each line of one document as rows, which add up to the line exactly.
 *
 * A document bills the month as it was then, less the month as the document before it had billed
 * it. So its breakdown is the parts of one statement, less those of another. A debit note for a
 * late job has a row for that job alone.
 *
 * Under graduated tiers, a change can move other usage between lines. Take $3 an hour, or $1 above
 * 100 hours, and an invoice for one job of 110 hours. A late job of 10 hours ran before that one.
 * It takes 10 hours at $3, and moves 10 hours of the first job from $3 to $1. The line for $3 is
 * unchanged, so the debit note leaves it out. Its two rows add up to nothing, and go under the
 * note's line for the same meter and SKU, which so shows its cause:
 *
 *   late    10 hours at $3    $30
 *   first  -10 hours at $3   -$30
 *   first   10 hours at $1    $10
 *
 * If the document has no such line, the rows belong to none. */
#pragma once

#include "invoicing/documents/statement.h"

#define BREAKDOWN_NO_LINE G_MAXUINT

typedef struct {
    guint line;  /* its index in the document, or BREAKDOWN_NO_LINE */
    Line priced; /* the row's own kind, meter, SKU, price, quantity and amount */
    ShareId id;
    Range span; /* of its usage on that line, before the change or after it */
} BreakdownRow;

typedef struct Breakdown Breakdown;

/* Borrows the document's array of Line. */
Breakdown *breakdown_new(const GArray *lines);
void breakdown_free(Breakdown *breakdown);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Breakdown, breakdown_free)

/* Adds the parts of a finished statement, or subtracts them if the sign is -1. Copies their text.
 */
void breakdown_add(Breakdown *breakdown, const Rating *rating, const Statement *statement,
                   int sign);

/* Gives all that the rows leave of each line to one more row, with these labels. */
void breakdown_add_rest(Breakdown *breakdown, const char *labels);

/* Joins the rows of each line that have the same labels, after `choose` has reduced those to what
 * matters, in a copy. The joined rows are of the kind SHARE_OTHER, and have no name. */
void breakdown_group(Breakdown *breakdown,
                     char *(*choose)(const char *labels, const char *const *names),
                     const char *const *names);

/* Whether the rows add up to the document's lines. */
bool breakdown_adds_up(const Breakdown *breakdown);

/* A new array of BreakdownRow, in order of line, and with the largest amounts first. It borrows
 * text from the breakdown. */
GArray *breakdown_rows(const Breakdown *breakdown);

/* What each of all those rows comes to without tax, as an array of int64_t. Like the amounts with
 * tax, they add up to each line of the document, as lines_without_tax() has it. */
GArray *breakdown_without_tax(const GArray *rows, const Document *document, const GArray *lines);
