/* A statement splits a month's bill over its sessions and its API keys, to the last minor unit.
 *
 * It observes a rating, and splits each line into parts: lot_shares.h finds their quantities, and
 * part_amounts.h their amounts. The discount is split by cost. A true-up or an adjustment is a
 * share of its own. A share costs the sum of its parts, and the tax is split by that. */
#pragma once

#include "accounts/pricing/rating.h"
#include "invoicing/documents/share.h"

/* Finds the labels of a share from one of its uses, or of an amount from NULL. Unless the share is
 * a session's, it gives only those by which usage is split. They last until its next call. */
typedef struct {
    const char *(*find)(const Use *use, ShareKind kind, void *data);
    void *data;
} LabelSource;

/* What gets a share of its own. All other usage is one share. */
typedef struct {
    bool sessions, api_keys;
    const char *events_of; /* each event with this API key, which may be empty; or NULL */
    LabelSource labels;    /* without one, no share has labels */
} Split;

typedef struct Statement Statement;

/* Takes over the rating's observer. */
Statement *statement_new(Rating *rating, Split split);
void statement_free(Statement *statement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Statement, statement_free)

/* In place of rating_add(). */
void statement_add(Statement *statement, const Use *use);

/* In place of rating_add_sum(). For a sum of busy time, `sampled` is the GPU time that it covers.
 */
void statement_add_sum(Statement *statement, const Usage *sum, Wide sampled);

/* In place of rating_finish(), and only once. The three functions below need it. */
void statement_finish(Statement *statement, MonthTerms terms, Tax tax);

/* Pointers to Share, whose totals add up to those of the rating. */
const GPtrArray *statement_shares(const Statement *statement);

/* An array of LinePart, in order of line and share, which add up to each of the rating's lines. */
const GArray *statement_parts(const Statement *statement);

/* Adds the parts of one line to each share's line_quantity and line_amount. */
void statement_split_line(Statement *statement, guint line);
