/* The store: the only state that processes share. A handle is one connection, for one thread.
 *
 * Everything is read and written inside a transaction, as transaction.h explains. A failed query
 * aborts its transaction, so the functions in _sql files return no errors of their own.
 *
 * Text in the rows that they return lasts until the handle's next transaction. Text in rows that
 * they pass to a visitor lasts until the visitor returns. */
#pragma once

#include "base/error.h"

typedef struct Store Store;

/* The local folder for what is not in the database: the signing key, and segments if no archive is
 * set. Whoever opens the store sets it. */
void store_use_folder(Store *store, const char *folder);
const char *store_folder(const Store *store);

/* Takes a named lock until the transaction ends. If another writer has the lock, the transaction is
 * aborted, and runs again alone. */
void store_lock(Store *store, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For work that finds that it must change more than it can lock. Unless the transaction is already
 * alone, it is aborted, and runs again alone. */
void store_insist_on_being_alone(Store *store);

/* A copy that lasts as long as the text in returned rows. */
const char *store_keep_text(Store *store, const char *text);

/* Frees the text of all rows returned so far, to keep a long transaction small. */
void store_forget_text(Store *store);

/* Whether the transaction is aborted, so that rows may have been missing. */
bool store_has_failed(const Store *store);

/* Aborts the transaction with a copy of this error, for a caller that cannot return one. */
void store_abort_with(Store *store, const GError *error);

/* Aborts the transaction, because the caller has found damage in what it read. */
void store_abort(Store *store, const GError *cause);
