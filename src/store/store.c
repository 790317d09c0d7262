#include "store/store.h"

#include "store/connection.h"
#include "store/schema.h"
#include "store/state.h"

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

/* A newer release may have migrated the store since we opened it, or `migrate` moved it. */
static bool may_write(Store *store, GError **error)
{
    int64_t version = 0;
    return store->engine->read_version(store->connection, &version, error) &&
           refuse_newer(version, store->version, error) &&
           (version == 0 || store->ignores_move || !store_get_mark(store, MOVED_MARK) ||
            fail(error, ERROR_UNAVAILABLE,
                 "this store has moved to PostgreSQL, and can only be read; use the new URL"));
}

static bool commit(Store *store, bool wrote, GError **error)
{
    if (wrote && store->commits_to_fail > 0) {
        store->commits_to_fail--;
        return fail(error, store->commit_failure, "the commit was told to fail");
    }
    return store->engine->commit(store->connection, wrote, error);
}

static bool transact(Store *store, Access access, StoreWork work, void *context, GError **error)
{
    g_assert(!store->in_transaction);
    if (!store->engine->begin(store->connection, access, error))
        return false;
    g_string_chunk_clear(store->strings);
    store->in_transaction = true;
    store->access = access;
    bool done = (access == ACCESS_READ || may_write(store, error)) && work(context, error);
    store->in_transaction = false;
    g_hash_table_remove_all(store->steady_marks);
    g_hash_table_remove_all(store->presences);
    segment_cache_empty(&store->segments);
    store->noted_days = NO_TIME;
    if (store->failure) { /* Whatever the work concluded, it did so from missing rows. */
        g_clear_error(error);
        g_propagate_error(error, g_steal_pointer(&store->failure));
        done = false;
    }
    if (done && commit(store, access != ACCESS_READ, error))
        return true;
    store->engine->roll_back(store->connection);
    return false;
}

bool store_read(Store *store, StoreWork work, void *context, GError **error)
{
    return transact(store, ACCESS_READ, work, context, error);
}

static bool write_with_retries(Store *store, Access first_access, StoreWork work, void *context,
                               GError **error)
{
    for (int attempt = 1;; attempt++) {
        g_autoptr(GError) failure = NULL;
        if (transact(store, attempt == 1 ? first_access : ACCESS_ALONE, work, context, &failure))
            return true;
        if (attempt == WRITE_ATTEMPTS_MAX || !g_error_matches(failure, ERROR_DOMAIN, ERROR_BUSY)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
    }
}

bool store_write(Store *store, StoreWork work, void *context, GError **error)
{
    return write_with_retries(store, ACCESS_ALONE, work, context, error);
}

bool store_write_alongside(Store *store, StoreWork work, void *context, GError **error)
{
    return write_with_retries(store, store->engine->try_lock ? ACCESS_ALONGSIDE : ACCESS_ALONE,
                              work, context, error);
}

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
    if (!engine->read_version(connection, &version, error))
        return false;
    for (; version < migration->schema->version; version++) {
        g_autofree char *sql = schema_step_sql(migration->schema, version, engine->dialect);
        if (!engine->run_script(connection, sql, error))
            return fail_within(error, "upgrading to schema version %" PRId64 ": ", version + 1);
    }
    return engine->write_version(connection, version, error);
}

bool store_is_remote(const char *location)
{
    return g_str_has_prefix(location, "postgresql://") || g_str_has_prefix(location, "postgres://");
}

static const Engine *engine_of(const char *location)
{
    return store_is_remote(location) ? &postgres_engine : &sqlite_engine;
}

static bool connect_store(Store *store, const char *location, const Schema *schema, bool create,
                          GError **error)
{
    if (strstr(location, "://") && !store_is_remote(location))
        return fail(error, ERROR_INPUT,
                    "a store is a folder, or a URL that starts with postgresql://");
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
    *store = (Store){.engine = engine_of(location),
                     .version = schema->version,
                     .prepared = g_hash_table_new(NULL, NULL),
                     .presences = g_hash_table_new(NULL, NULL),
                     .strings = g_string_chunk_new(4096),
                     .steady_marks = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                     .segments.contents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                                (GDestroyNotify)g_bytes_unref)};
    g_mutex_init(&store->segments.lock);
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
    return engine_of(location)->exists(location);
}

char *store_location_shown(const char *location)
{
    g_autofree char *text = g_filename_display_name(location);
    g_autoptr(GRegex) secrets = g_regex_new("(?<=://)[^/]*@|[?].*", G_REGEX_DOTALL, 0, NULL);
    return store_is_remote(location) ? g_regex_replace_literal(secrets, text, -1, 0, "", 0, NULL)
                                     : g_steal_pointer(&text);
}

void store_ignore_move(Store *store)
{
    store->ignores_move = true;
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

void store_close(Store *store)
{
    if (store->connection)
        store->engine->close(store->connection);
    g_free(store->folder);
    g_hash_table_unref(store->steady_marks);
    g_hash_table_unref(store->presences);
    g_hash_table_unref(store->segments.contents);
    g_mutex_clear(&store->segments.lock);
    g_hash_table_unref(store->prepared);
    g_string_chunk_free(store->strings);
    g_free(store);
}
