/* Splits what a month was billed over those who used it: its sessions, or its API keys. */
#pragma once

#include "billing/rating.h"

typedef enum {
    SHARE_NAMED,  /* a session, or a key */
    SHARE_OTHER,  /* all use that has no such name */
    SHARE_AMOUNT, /* a commitment's true-up, or an adjustment */
} ShareKind;

typedef struct {
    ShareKind kind;
    const char *name;
    const Meter *meter; /* of an amount */
    Range span;
    Wide card_time, tokens[TOKEN_KINDS];
    Wide watched, idle; /* the card time for which it is known how busy the cards were */
    int64_t idle_amount;
    Totals totals;

    int64_t amount, card_amount; /* as the lines have them, with tax or without */
} Share;

typedef struct Statement Statement;

/* Takes over the rating's observer. */
Statement *statement_new(Rating *rating, bool by_key);
void statement_free(Statement *statement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Statement, statement_free)

/* In place of rating_add(). */
void statement_add(Statement *statement, const Use *use);

/* Once the rating is finished: pointers to Share, whose totals add up to those of the rating. */
const GPtrArray *statement_shares(Statement *statement, Tax tax);
