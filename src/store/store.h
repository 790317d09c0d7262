/* The store: the only state that processes share. A handle is one connection, for one thread.
 *
 * Everything is read and written inside store_read() or store_write(). The first statement that
 * fails spoils its transaction: later ones do nothing and find nothing, nothing is committed, and
 * the wrapper reports that failure. So the functions of the tables return no errors of their own.
 *
 * Text in the rows that they return lasts until the handle's next transaction. Text in rows that
 * they pass to a visitor lasts until the visitor returns. */
#pragma once

#include "base/error.h"

typedef struct Store Store;

/* Opens the store at a location and brings its schema up to date.
 * A store from a newer release is refused, and left as it was. */
Store *store_open(const char *location, GError **error);
Store *store_open_or_create(const char *location, GError **error);
void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

bool store_exists(const char *location);

/* Makes the database at one location a copy of a snapshot of that at another, in one transaction.
 * Others may have either open. */
bool store_copy(const char *from_location, const char *to_location, GError **error);

typedef bool (*StoreWork)(void *context, GError **error);

/* Runs `work` on one snapshot. */
bool store_read(Store *store, StoreWork work, void *context, GError **error);

/* Runs `work` and commits it durably, or leaves no trace of it. When writers collide it runs
 * `work` again, so `work` must start afresh each time. ERROR_LIMIT means that a sum overflowed. */
bool store_write(Store *store, StoreWork work, void *context, GError **error);

/* Keeps other writers that ask for this name waiting until the transaction ends. */
void store_lock(Store *store, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For long work that is cut into transactions: call it between two, so that no writer starves. */
void store_let_others_write(void);

/* A copy that lasts as long as the text in returned rows. */
const char *store_keep_text(Store *store, const char *text);

/* Ends the life of the text in rows returned so far, to keep a long transaction small. */
void store_forget_text(Store *store);

/* Spoils the transaction, for a fault that the caller has found in what it read. */
void store_spoil(Store *store, const GError *cause);

/* Makes the next `count` commits fail with this code, to test what follows. */
void store_fail_commits(Store *store, int count, ErrorCode code);
