/* The revenue of one tenant's month. */
#pragma once

#include "invoicing/documents/breakdown.h"
#include "platform/kernel/context.h"

typedef struct {
    GArray *lines;        /* as revenue.h has them, each with labels */
    const char *currency; /* NULL if the month has nothing */
    bool is_draft;
    Breakdown *breakdown; /* which has the text of the labels; or NULL */
} Revenue;

/* Both need a transaction, whose text they borrow. They split by the labels with these names, which
 * end with NULL. The first has only what is issued, corrections and voids included. The second
 * takes the draft while the month has no invoice, with no true-up before the month is over. */
Revenue revenue_issued(Context *context, const char *tenant, Month month, const char *const *names);
Revenue revenue_so_far(Context *context, const char *tenant, Month month, const char *const *names);

void revenue_clear(Revenue *revenue);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Revenue, revenue_clear)
