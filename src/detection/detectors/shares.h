/* How a total divides among names. */
#pragma once

#include "base/decimal.h"

typedef struct {
    Wide weight;
    char name[];
} Share;

typedef struct Shares {
    GHashTable *by_name;
    Wide total; /* includes what was added with an empty name */
} Shares;

Shares shares_new(void);
void shares_clear(Shares *shares);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Shares, shares_clear)

void shares_add(Shares *shares, const char *name, Wide weight);

/* The weight of a name, which is 0 if it was never added. */
Wide shares_of(const Shares *shares, const char *name);

/* A list of Share, which the caller frees. Its items last as long as the shares. */
GList *shares_largest_first(const Shares *shares);

/* Whether a part is at least 80% of a whole. */
bool share_is_dominant(Wide part, Wide whole);

/* The name that has at least 80% of the total, or NULL. */
const char *shares_dominant(const Shares *shares);
