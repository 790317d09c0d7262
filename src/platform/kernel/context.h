/* What every _flow function is handed: a store, its settings and signing key, who is acting, and
 * the time. */
#pragma once

#include "model/change.h"
#include "model/settings.h"
#include "platform/db/store.h"
#include "record/signing.h"

typedef struct {
    Store *store;
    char *location;
    Settings settings;
    Signer signer;
    GHashTable *node_keys; /* a cache of the nodes' signing keys; may be NULL */
    /* The driver sets these before each piece of work. */
    const char *actor;
    const char *reason; /* for the audit log; may be NULL */
    const char *editor; /* tells apart two editors with one name, such as two tabs; may be NULL */
    struct EditBasis *basis; /* while a handler runs whose caller has named its page; else NULL */
    int64_t audit_entries;   /* how many this context has written, kept or not */
    int64_t now_ms;
    int64_t server_id; /* the id under which a server claims work; 0 for a command */
    /* The change that is being stored, or NULL, and the number of batches signed for it so far. */
    Change *change;
    int64_t change_batches;
    struct ChangeGuard *guard; /* while a guarded operation runs; else NULL */
} Context;

/* The signing key is kept outside the database, so that editing the database is not enough to forge
 * a signature. */
#define KEY_FILE "server.key"
#define KEY_ADVICE                                                                                 \
    "Its signing key is %s/" KEY_FILE                                                              \
    ". Keep a copy, and put it on every machine that runs a server."

/* The local folder that has the signing key of the store with this location and id. The caller
 * frees it. */
char *context_folder_for(const char *location, int64_t store_id);
#define STORE_ID_COUNTER "store_id"

/* One context serves one thread. */
MUST_USE Context *context_open(const char *location, GError **error);

/* The steps of opening, inside a transaction. The second takes the context, and reads its settings
 * and its key. */
MUST_USE bool context_load_key(Context *context, bool create, GError **error);
MUST_USE bool context_read(void *data, GError **error);

/* Reads the settings again. */
MUST_USE bool context_refresh(Context *context, GError **error);

void context_close(Context *context);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Context, context_close)

/* The zone of this name or, if that is empty, the store's. */
const Zone *context_zone(Context *context, const char *name);

/* Inside a transaction. Returns false if the store has no settings yet. */
bool context_load_settings(Context *context);
