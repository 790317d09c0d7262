#include "store/store.h"

#include "store/connection.h"
#include "store/schema.h"

#include <inttypes.h>

enum {
    WRITE_ATTEMPTS_MAX = 24
};

static bool refuse_newer(int64_t found, int64_t known, GError **error)
{
    return found <= known ||
           fail(error, ERROR_SYSTEM,
                "the store is from a newer release (schema version %" PRId64
                "; this release knows up to %" PRId64 ") and was left untouched; upgrade gpumeter",
                found, known);
}

/* A newer release may have migrated the store since we opened it. */
static bool check_version(Store *store, GError **error)
{
    int64_t version = 0;
    return store->engine->read_version(store->connection, &version, error) &&
           refuse_newer(version, store->version, error);
}

static bool commit(Store *store, bool wrote, GError **error)
{
    if (wrote && store->commits_to_fail > 0) {
        store->commits_to_fail--;
        return fail(error, store->commit_failure, "the commit was told to fail");
    }
    return store->engine->run_script(store->connection, "COMMIT", error);
}

static bool transact(Store *store, bool to_write, StoreWork work, void *context, GError **error)
{
    g_assert(!store->in_transaction);
    if (!store->engine->begin(store->connection, to_write, error))
        return false;
    g_string_chunk_clear(store->strings);
    store->in_transaction = true;
    bool done = (!to_write || check_version(store, error)) && work(context, error);
    store->in_transaction = false;
    if (store->failure) { /* Whatever the work concluded, it did so from missing rows. */
        g_clear_error(error);
        g_propagate_error(error, g_steal_pointer(&store->failure));
        done = false;
    }
    if (done && commit(store, to_write, error))
        return true;
    store->engine->run_script(store->connection, "ROLLBACK", NULL);
    return false;
}

bool store_read(Store *store, StoreWork work, void *context, GError **error)
{
    return transact(store, false, work, context, error);
}

bool store_write(Store *store, StoreWork work, void *context, GError **error)
{
    for (int attempt = 1;; attempt++) {
        g_autoptr(GError) failure = NULL;
        if (transact(store, true, work, context, &failure))
            return true;
        if (attempt == WRITE_ATTEMPTS_MAX || !g_error_matches(failure, ERROR_DOMAIN, ERROR_BUSY)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
    }
}

void store_lock(Store *store, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *name = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!store->failure)
        store->engine->lock(store->connection, name, &store->failure);
}

void store_let_others_write(void)
{
    g_usleep(3 * WRITER_POLL_MICROSECONDS);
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

void store_spoil(Store *store, const GError *cause)
{
    if (!store->failure)
        g_set_error(&store->failure, ERROR_DOMAIN, ERROR_SYSTEM, "the store is damaged: %s",
                    cause->message);
}

void store_fail_commits(Store *store, int count, ErrorCode code)
{
    store->commits_to_fail = count;
    store->commit_failure = code;
}

typedef struct {
    Store *store;
    const Schema *schema;
} Migration;

static bool migrate(void *context, GError **error)
{
    const Migration *migration = context;
    const Engine *engine = migration->store->engine;
    Connection *connection = migration->store->connection;
    int64_t version = 0;
    store_lock(migration->store, "schema");
    if (!engine->read_version(connection, &version, error))
        return false;
    for (; version < migration->schema->version; version++) {
        g_autofree char *sql = schema_step_sql(migration->schema, version, engine->dialect);
        if (!engine->run_script(connection, sql, error))
            return fail_within(error, "upgrading to schema version %" PRId64 ": ", version + 1);
    }
    return engine->write_version(connection, version, error);
}

static bool connect_store(Store *store, const char *location, const Schema *schema, bool create,
                          GError **error)
{
    if (strstr(location, "://"))
        return fail(error, ERROR_INPUT, "this release keeps its store in a folder, not at a URL");
    store->connection = store->engine->open(location, create, error);
    int64_t version = 0;
    if (!store->connection || !store->engine->read_version(store->connection, &version, error))
        return false;
    if (version < 0)
        return fail(error, ERROR_SYSTEM, "the store is damaged: its schema version is negative");
    return refuse_newer(version, schema->version, error) &&
           store->engine->adopt(store->connection, error) &&
           (version == schema->version ||
            store_write(store, migrate, &(Migration){store, schema}, error));
}

Store *store_open_with(const char *location, const Schema *schema, bool create, GError **error)
{
    g_autoptr(Store) store = g_new(Store, 1);
    *store = (Store){.engine = &sqlite_engine,
                     .version = schema->version,
                     .prepared = g_hash_table_new(NULL, NULL),
                     .strings = g_string_chunk_new(4096)};
    return connect_store(store, location, schema, create, error) ? g_steal_pointer(&store) : NULL;
}

Store *store_open(const char *location, GError **error)
{
    return store_open_with(location, &current_schema, false, error);
}

Store *store_open_or_create(const char *location, GError **error)
{
    return store_open_with(location, &current_schema, true, error);
}

bool store_exists(const char *location)
{
    return sqlite_engine.exists(location);
}

bool store_copy(const char *from_location, const char *to_location, GError **error)
{
    const Engine *engine = &sqlite_engine;
    Connection *from = engine->open(from_location, false, error);
    Connection *to = from ? engine->open(to_location, true, error) : NULL;
    bool copied = to && engine->copy(from, to, error);
    g_clear_pointer(&to, engine->close);
    g_clear_pointer(&from, engine->close);
    return copied;
}

void store_close(Store *store)
{
    if (store->connection)
        store->engine->close(store->connection);
    g_hash_table_unref(store->prepared);
    g_string_chunk_free(store->strings);
    g_free(store);
}
