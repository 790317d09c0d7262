/* The ledger and the audit log, which are append-only hash chains.
 *
 * Each entry's hash covers its own content and the hash of the entry before it. The chain's head
 * has the number of entries and the last hash, and is signed with the server's key, which is not
 * in the database. For example, editing entry 5 of 9 breaks its hash. Recomputing hashes 5 to 9,
 * or deleting entries 8 and 9, no longer matches the signed head. `verify` finds all three.
 * record/chain.h has the format. */
#pragma once

#include "platform/db/store.h"
#include "record/chain.h"

/* The head of a chain with no entries has only its name. */
ChainHead store_get_chain_head(Store *store, const char *name);

/* Takes the chain's lock, and gives its head. Put the head back after adding entries. */
ChainHead store_take_chain_head(Store *store, const char *name);
void store_put_chain_head(Store *store, const ChainHead *head);

void store_add_ledger_entry(Store *store, const LedgerEntry *entry);
void store_add_audit_entry(Store *store, const AuditEntry *entry);
bool store_get_audit_entry(Store *store, int64_t position, AuditEntry *entry);

/* A visitor returns true to continue. Entries come in order, from the one after this position. */
void store_visit_ledger(Store *store, int64_t after_position,
                        bool (*visit)(const LedgerEntry *entry, void *context), void *context);
void store_visit_ledger_back(Store *store, int64_t before_position,
                             bool (*visit)(const LedgerEntry *entry, void *context), void *context);
void store_visit_audit(Store *store, int64_t after_position, bool backwards,
                       bool (*visit)(const AuditEntry *entry, void *context), void *context);

/* Whether the audit log has an import of usage by this actor at exactly this time. */
bool store_has_audited_import(Store *store, const char *actor, int64_t time_ms);
