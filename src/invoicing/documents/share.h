/* A share is what one session, one API key or one event has of a month's bill. */
#pragma once

#include "accounts/pricing/lines.h"

typedef enum {
    SHARE_SESSION,
    SHARE_API_KEY, /* its events, or one of them */
    SHARE_OTHER,   /* all usage that has no such name */
    SHARE_AMOUNT,  /* a commitment's true-up, or an adjustment */
} ShareKind;

/* Whose share it is. No text is NULL. */
typedef struct {
    ShareKind kind;
    const char *name;
    const char *event_source, *event_id; /* empty unless it is one event's */
    /* A session has all of its labels here. Other usage has those that it is split by, and a share
     * for each set of them. */
    const char *labels;
} ShareId;

int share_id_compare(const ShareId *left, const ShareId *right);
guint share_id_hash(gconstpointer key);
gboolean share_id_equal(gconstpointer left, gconstpointer right);

/* A copy whose text lives in `strings`. */
ShareId share_id_keep(ShareId id, GStringChunk *strings);

typedef struct {
    ShareId id;
    LineKind line_kind; /* of an amount */
    Range span;
    Wide gpu_time, tokens[TOKEN_KINDS];
    Wide sampled, idle; /* the GPU time whose busy time is known, and the idle part of that */
    int64_t idle_amount, idle_total; /* without tax, and with it */
    Totals totals;

    Wide line_quantity; /* on the lines that statement_split_line() was given */
    int64_t line_amount;

    int64_t amount, gpu_amount; /* as the lines have them, with tax or without */
} Share;

/* What one share has of one line. */
typedef struct {
    guint line;
    Share *share;
    Range span;
    Wide quantity;
    int64_t amount;
} LinePart;

enum {
    IDLE_PLACES = 4
};

/* The share must have sampled GPU time. */
static inline Wide share_idle_fraction(const Share *share)
{
    return divide_rounded(share->idle * power_of_ten(IDLE_PLACES), share->sampled);
}
