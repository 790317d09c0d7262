#include "server/admin/move_flow.h"

#include "platform/db/copy.h"
#include "platform/db/open.h"
#include "platform/db/state.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "server/admin/copying_flow.h"

typedef struct {
    Context *from, *to;
    const char *url;
} Move;

static bool verify_source(void *context, GError **error)
{
    return copying_verifies(context) ||
           fail(error, ERROR_CONFLICT,
                "the store does not verify, and was not moved; `gpumeter verify` says why");
}

static bool verify_and_audit_move(void *data, GError **error)
{
    const Move *move = data;
    g_autofree char *name = g_filename_display_name(move->from->location);
    if (!copying_verifies(move->to))
        return fail(error, ERROR_SYSTEM, "the copy does not verify; drop that database");
    audit(move->to, "store.moved", "folder", name);
    return true;
}

/* In a write transaction of the old store, so that the copy misses nothing. */
static bool move_store(void *data, GError **error)
{
    Move *move = data;
    const Context *from = move->from;
    g_autofree char *folder =
        context_folder_for(move->url, store_get_counter(from->store, STORE_ID_COUNTER));
    if (copying_finds_other_key(folder, &from->signer.public_key))
        return fail(
            error, ERROR_CONFLICT,
            "%s holds the signing key of another store; name another folder in $GPUMETER_FOLDER",
            folder);
    g_autoptr(Store) reader = store_open(from->location, error);
    if (!reader || !copying_signing_key(from->location, folder, error) ||
        !copying_segments(reader, from->location, folder, false, NULL, error) ||
        !store_copy(from->location, move->url, error))
        return false;
    g_clear_pointer(&move->to, context_close);
    move->to = context_open(move->url, error);
    if (!move->to)
        return false;
    move->to->actor = from->actor;
    move->to->reason = from->reason;
    move->to->now_ms = from->now_ms;
    store_put_counter(from->store, MOVED_COUNTER, from->now_ms);
    return store_write(move->to->store, verify_and_audit_move, move, error);
}

Context *move_to_postgres(Context *context, const char *url, GError **error)
{
    Move move = {context, .url = url};
    int64_t present_id = 0;
    bool is_moved =
        ((!store_is_remote(context->location) && store_is_remote(url)) ||
         fail(error, ERROR_USAGE,
              "`migrate` moves a store from a folder to a postgresql:// URL; to go the other way, "
              "use `backup`")) &&
        copying_store_id(url, &present_id, error) &&
        (!present_id ||
         fail(error, ERROR_CONFLICT, "that database holds a store already; give an empty one")) &&
        store_read(context->store, verify_source, context, error) &&
        store_write(context->store, move_store, &move, error);
    if (!is_moved)
        g_clear_pointer(&move.to, context_close);
    context->reason = NULL; /* The new store has logged it, and this one takes no more writes. */
    return move.to;
}
