#include "platform/db/sql.h"

#include "platform/db/connection.h"

enum {
    SHAPE_FIELDS_MAX = 40
};

const StoredField integer_shape[] = {{"value", STORED_INTEGER, 0, sizeof(int64_t)}, {0}};
const StoredField text_shape[] = {{"value", STORED_TEXT, 0, sizeof(char *)}, {0}};

char *query_sql(const Query *query)
{
    g_autoptr(GString) columns = g_string_new(NULL);
    g_autoptr(GString) values = g_string_new(NULL);
    for (int i = 0; query->shape && query->shape[i].column; i++) {
        g_string_append_printf(columns, "%s%s", i ? ", " : "", query->shape[i].column);
        g_string_append_printf(values, "%s$%d", i ? ", " : "", i + 1);
    }
    GString *sql = g_string_new(query->sql);
    g_string_replace(sql, "{columns}", columns->str, 0);
    g_string_replace(sql, "{values}", values->str, 0);
    return g_string_free(sql, false);
}

static CachedQuery *find_or_prepare(Store *store, const Query *query)
{
    CachedQuery *cached = g_hash_table_lookup(store->queries, query);
    if (cached)
        return cached;
    g_autofree char *sql = query_sql(query);
    Prepared *prepared = store->engine->prepare(store->connection, sql, &store->failure);
    if (!prepared)
        return NULL;
    cached = g_memdup2(&(CachedQuery){prepared}, sizeof *cached);
    g_hash_table_insert(store->queries, (gpointer)query, cached);
    return cached;
}

ResultSet result_set_open(Store *store, const Query *query, Parameters parameters)
{
    g_assert(store->in_transaction);
    ResultSet results = {store, query->shape, NULL};
    CachedQuery *cached = store->failure ? NULL : find_or_prepare(store, query);
    if (cached && cached->is_open) {
        g_set_error(&store->failure, ERROR_DOMAIN, ERROR_SYSTEM,
                    "a query was run again while its rows were being read; please report this "
                    "bug: %s",
                    query->sql);
    } else if (cached && store->engine->bind(cached->prepared, parameters.values, parameters.count,
                                             &store->failure)) {
        cached->is_open = true;
        results.query = cached;
    }
    return results;
}

void result_set_close(ResultSet *results)
{
    if (!results->query)
        return;
    results->store->engine->reset(results->query->prepared);
    results->query->is_open = false;
    results->query = NULL;
}

static void read_field(const ResultSet *results, int column, void *member)
{
    const StoredField *field = &results->shape[column];
    bool is_blob = field->type == STORED_BLOB || field->type == STORED_BYTES;
    Value value = {.type = field->type == STORED_INTEGER ? VALUE_INTEGER
                           : is_blob                     ? VALUE_BLOB
                                                         : VALUE_TEXT};
    results->store->engine->read(results->query->prepared, column, &value);
    bool sound = true;
    switch (field->type) {
    case STORED_INTEGER:
        *(int64_t *)member = value.integer;
        break;
    case STORED_TEXT:
        *(const char **)member = value.text;
        break;
    case STORED_BLOB:
        *(Blob *)member = value.blob;
        break;
    case STORED_BYTES:
        sound = value.blob.size == field->size;
        if (sound)
            memcpy(member, value.blob.data, field->size);
        break;
    case STORED_WIDE:
        *(Wide *)member = wide_parse(value.text);
        break;
    case STORED_METER:
        *(const Meter **)member = meter_of_key(value.text);
        sound = *(const Meter **)member != NULL;
        break;
    }
    if (!sound) {
        g_autoptr(GError) cause = g_error_new(
            ERROR_DOMAIN, ERROR_SYSTEM, "a value in the column %s is unreadable", field->column);
        store_abort(results->store, cause);
    }
}

bool result_set_next(ResultSet *results, void *row)
{
    Store *store = results->store;
    if (store->failure)
        return false;
    g_assert(results->query);
    if (!store->engine->step(results->query->prepared, &store->failure))
        return false;
    for (int column = 0; row && results->shape[column].column; column++)
        read_field(results, column, (char *)row + results->shape[column].offset);
    return !store->failure;
}

void result_set_keep_text(const ResultSet *results, void *row)
{
    for (const StoredField *field = results->shape; field->column; field++) {
        g_assert(field->type != STORED_BLOB);
        const char **text = (const char **)((char *)row + field->offset);
        if (field->type == STORED_TEXT)
            *text = **text ? g_string_chunk_insert(results->store->strings, *text) : "";
    }
}

/* Reads a row whose text outlasts the query. */
static bool next_kept(ResultSet *results, void *row)
{
    if (!result_set_next(results, row))
        return false;
    result_set_keep_text(results, row);
    return true;
}

bool sql_get(Store *store, const Query *query, Parameters parameters, void *row)
{
    g_auto(ResultSet) results = result_set_open(store, query, parameters);
    return next_kept(&results, row);
}

bool sql_has_any(Store *store, const Query *query)
{
    gpointer has_any;
    if (!g_hash_table_lookup_extended(store->presences, query, NULL, &has_any)) {
        has_any = GINT_TO_POINTER(sql_get(store, query, WITH_NOTHING, &(int64_t){0}));
        g_hash_table_insert(store->presences, (gpointer)query, has_any);
    }
    return has_any;
}

void sql_mark_present(Store *store, const Query *query)
{
    g_hash_table_insert(store->presences, (gpointer)query, GINT_TO_POINTER(true));
}

GArray *sql_list(Store *store, const Query *query, Parameters parameters, size_t row_size)
{
    return sql_list_like(store, query, parameters, NULL, row_size);
}

GArray *sql_list_like(Store *store, const Query *query, Parameters parameters,
                      const void *blank_row, size_t row_size)
{
    GArray *rows = g_array_new(false, false, (guint)row_size);
    g_autofree void *row = blank_row ? g_memdup2(blank_row, row_size) : g_malloc0(row_size);
    g_auto(ResultSet) results = result_set_open(store, query, parameters);
    while (next_kept(&results, row))
        g_array_append_vals(rows, row, 1);
    return rows;
}

int64_t sql_run(Store *store, const Query *query, Parameters parameters)
{
    g_auto(ResultSet) results = result_set_open(store, query, parameters);
    result_set_next(&results, NULL);
    return store->failure ? 0 : store->engine->changed_rows(results.query->prepared);
}

static Value value_of(const StoredField *field, const void *member, ShortText *space)
{
    switch (field->type) {
    case STORED_INTEGER:
        return INTEGER(*(const int64_t *)member);
    case STORED_TEXT:
        return TEXT(*(const char *const *)member);
    case STORED_BLOB:
        return BLOB(*(const Blob *)member);
    case STORED_BYTES:
        return BLOB(((Blob){member, field->size}));
    case STORED_WIDE:
        *space = decimal_format(*(const Wide *)member, 1, 0);
        return TEXT(space->text);
    case STORED_METER:
        return TEXT((*(const Meter *const *)member)->key);
    }
    g_assert_not_reached();
}

int64_t sql_put_with(Store *store, const Query *query, const void *row, Parameters more)
{
    Value values[SHAPE_FIELDS_MAX];
    ShortText spaces[SHAPE_FIELDS_MAX];
    size_t count = 0;
    for (const StoredField *field = query->shape; field->column; field++, count++) {
        g_assert(count + more.count < SHAPE_FIELDS_MAX);
        values[count] = value_of(field, (const char *)row + field->offset, &spaces[count]);
    }
    for (size_t i = 0; i < more.count; i++)
        values[count++] = more.values[i];
    return sql_run(store, query, (Parameters){values, count});
}

int64_t sql_put(Store *store, const Query *query, const void *row)
{
    return sql_put_with(store, query, row, WITH_NOTHING);
}

void sql_overflowed(Store *store)
{
    if (!store->failure)
        g_set_error(&store->failure, ERROR_DOMAIN, ERROR_LIMIT, OVERFLOW_MESSAGE);
}
