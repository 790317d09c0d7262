/* Wallet transactions, which are append-only, and each account's last known conditions. */
#pragma once

#include "accounts/receivables/condition.h"
#include "model/wallet_transaction.h"
#include "platform/db/store.h"

void store_add_wallet_transaction(Store *store, const WalletTransaction *transaction);

/* Arrays of WalletTransaction in order of position. */
GArray *store_list_wallet_transactions_with_id(Store *store, const char *kind, const char *id);
GArray *store_list_wallet_transactions(Store *store, const char *tenant);

/* In order, from the one after this position, for as long as the visitor returns true. */
void store_visit_wallet_transactions(Store *store, int64_t after_position,
                                     bool (*visit)(const WalletTransaction *transaction,
                                                   void *context),
                                     void *context);

/* The same, from the one before this position back to the first. */
void store_visit_wallet_transactions_back(Store *store, int64_t before_position,
                                          bool (*visit)(const WalletTransaction *transaction,
                                                        void *context),
                                          void *context);

/* A table of int64_t by document number: the sum of the transactions that name the document. */
GHashTable *store_sum_paid_by_document(Store *store);

/* An array of text: the tenants with a grant that expires in the range. */
GArray *store_list_grantees(Store *store, Range range);

Conditions store_get_conditions(Store *store, const char *tenant);
/* A table of Conditions by tenant, for the tenants that are in any. */
GHashTable *store_get_all_conditions(Store *store);
void store_put_conditions(Store *store, const char *tenant, const Conditions *conditions);

/* An array of text, in order: the tenants that are prepaid, have a budget or are in a condition. */
GArray *store_list_limited_tenants(Store *store);
