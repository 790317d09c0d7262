#include "platform/db/store.h"

#include "platform/db/connection.h"

void store_lock(Store *store, const char *format, ...)
{
    g_assert(store->access != ACCESS_READ);
    if (store->access == ACCESS_ALONE || store->failure)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *name = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    store->engine->try_lock(store->connection, name, &store->failure);
}

void store_insist_on_being_alone(Store *store)
{
    if (store->access == ACCESS_ALONGSIDE && !store->failure)
        g_set_error(&store->failure, ERROR_DOMAIN, ERROR_BUSY, BUSY_MESSAGE);
}

const char *store_keep_text(Store *store, const char *text)
{
    /* Long text, such as the details of documents, tends to recur. */
    return (strlen(text) > 128 ? g_string_chunk_insert_const
                               : g_string_chunk_insert)(store->strings, text);
}

void store_forget_text(Store *store)
{
    g_string_chunk_clear(store->strings);
}

bool store_has_failed(const Store *store)
{
    return store->failure != NULL;
}

void store_abort_with(Store *store, const GError *error)
{
    if (!store->failure)
        store->failure = g_error_copy(error);
}

void store_abort(Store *store, const GError *cause)
{
    if (!store->failure)
        g_set_error(&store->failure, ERROR_DOMAIN, ERROR_SYSTEM,
                    "the store is damaged: %s; run `gpumeter verify`, or restore a backup",
                    cause->message);
}

void store_use_folder(Store *store, const char *folder)
{
    g_free(store->folder);
    store->folder = g_strdup(folder);
}

const char *store_folder(const Store *store)
{
    return store->folder;
}
