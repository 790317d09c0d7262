/* What a document does to the double-entry ledger. */
#pragma once

#include "model/document.h"

/* Debits are positive and credits negative. */
typedef struct {
    char account[64];
    int64_t amount;
} Posting;

/* An array of Posting that sums to zero: the total to the tenant's receivable, each meter's
 * amount from revenue, and the tax from what is owed to the state. */
GArray *postings_of(const Document *document, const GArray *lines);
