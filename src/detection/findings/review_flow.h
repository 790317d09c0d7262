/* An operator's decisions on findings and freezes. Each function runs one transaction, which is
 * safe to repeat. The context's reason becomes the comment. */
#pragma once

#include "model/finding.h"
#include "platform/kernel/context.h"

typedef struct {
    const GArray *ids; /* of int64_t; or NULL for every open finding that `selects` accepts */
    bool (*selects)(const Finding *finding, void *selector);
    void *selector;
    FindingState state;

    /* The results. */
    GArray *resolved; /* the caller's array of Finding; its text lasts as the store's rows do */
    int64_t gaps_left, unfrozen, keys_unfrozen, released;
} Review;

/* A tenant or an API key is unfrozen once every finding that froze it is dismissed or planned. */
MUST_USE bool review_resolve_findings(Context *context, Review *review, GError **error);

/* The finding holds invoices again, but freezes nobody. Its text lasts as the store's rows do. */
MUST_USE bool review_reopen_finding(Context *context, int64_t id, Finding *finding, GError **error);

/* Unfreezing also ends the suspension that leaked API keys have caused. Those stay frozen. */
MUST_USE bool review_freeze_tenant(Context *context, const char *tenant, bool is_frozen,
                                   bool *changed, GError **error);

/* Unlike the others, the rest run inside the caller's transaction. */
MUST_USE bool review_find(Store *store, int64_t id, Finding *finding, GError **error);
void review_reopen(Context *context, Finding *finding);

/* Unfreezes the tenant if this finding was the last cause of its freeze, and says whether it did.
 */
bool review_lift_freeze(Context *context, const Finding *resolved);
