/* What documents and wallet transactions do to the double-entry ledger. Each gives an array of
 * Posting that sums to zero. */
#pragma once

#include "model/document.h"
#include "model/wallet_transaction.h"

#define ACCOUNT_RECEIVABLE "assets:receivable"
#define ACCOUNT_WALLET "liabilities:wallet"
#define ACCOUNT_GRANTS "liabilities:grants"

/* Debits are positive and credits negative. */
typedef struct {
    char account[64];
    int64_t amount;
} Posting;

GArray *postings_of_document(const Document *document, const GArray *lines);
GArray *postings_of_transaction(const WalletTransaction *transaction);
