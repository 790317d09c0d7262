/* Money that moves to, from or within a tenant's account, other than by a document. */
#pragma once

#include "base/instant.h"

#define TRANSACTION_TOP_UP "top_up"
#define TRANSACTION_GRANT "grant"
#define TRANSACTION_REFUND "refund"
#define TRANSACTION_PAYMENT "payment"
#define TRANSACTION_DRAW "draw"     /* from the wallet or a grant, to pay a document */
#define TRANSACTION_EXPIRY "expiry" /* of what is left of a grant */

/* A transaction never changes. Any but a refund may be negative, which reverses an earlier one. */
typedef struct {
    int64_t position; /* from 1 */
    const char *kind, *tenant;
    const char *id; /* the caller's, unique by kind and document; empty for a draw or an expiry */
    int64_t amount;
    int64_t time_ms;
    int64_t expires_ms;   /* of a grant, or NEVER_MS; else 0 */
    const char *document; /* of a payment or a draw: its number; else empty */
    const char *grant; /* the id of the grant that it expires, draws on or reverses; else empty */
    const char *comment;
    int64_t starts_ms; /* of a grant that pays only for later usage; else 0 */
} WalletTransaction;

static inline bool wallet_transaction_is(const WalletTransaction *transaction, const char *kind)
{
    return text_equal(transaction->kind, kind);
}

/* Its name in the ledger and the audit log. */
static inline ShortText wallet_transaction_number(const WalletTransaction *transaction)
{
    ShortText number;
    g_snprintf(number.text, sizeof number.text, "MOV-%06" G_GINT64_FORMAT, transaction->position);
    return number;
}
