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

/* A location is a URL of PostgreSQL, or else a folder. */
bool store_is_remote(const char *location);

/* For a message: without a URL's password and parameters. The caller frees it. */
char *store_location_shown(const char *location);

/* Where this machine keeps what is not in the database: the key, and segments that have no other
 * place. Whoever opens the store says where that is. */
void store_use_folder(Store *store, const char *folder);
const char *store_folder(const Store *store);

typedef bool (*StoreWork)(void *context, GError **error);

/* Runs `work` on one snapshot. */
bool store_read(Store *store, StoreWork work, void *context, GError **error);

/* Runs `work` while nobody else writes, and commits it durably, or leaves no trace of it. When
 * writers collide it runs `work` again, so `work` must start afresh each time. ERROR_LIMIT means
 * that a sum overflowed. */
bool store_write(Store *store, StoreWork work, void *context, GError **error);

/* The same, but beside other such writers where the engine allows it. So `work` must only add to
 * sums, insert under a key, or change what it has locked. After a collision it runs again alone. */
bool store_write_alongside(Store *store, StoreWork work, void *context, GError **error);

/* Holds a name until the transaction ends. If another writer has it, that is a collision. */
void store_lock(Store *store, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For work that turns out to change more than it can lock: a collision, unless it is alone. */
void store_insist_on_being_alone(Store *store);

/* Unless this mark is 0 the store has moved, and refuses every write. */
#define MOVED_MARK "moved_ms"

/* Lets this handle write all the same: it is of a copy that is to stand alone. */
void store_ignore_move(Store *store);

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
