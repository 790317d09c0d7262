/* Queries, declared once for SQLite and PostgreSQL.
 *
 * A shape lists the columns of a struct. It supplies the query's column list, binds a struct's
 * members as parameters, and reads a row back into a struct. For example:
 *
 *     static const StoredField alias_shape[] = {COLUMN(Alias, model), COLUMN(Alias, sku), {0}};
 *     QUERY(insert_alias, alias_shape, "INSERT INTO aliases ({columns}) VALUES ({values})");
 *     sql_put(store, &insert_alias, &alias);
 *
 * runs INSERT INTO aliases (model, sku) VALUES ($1, $2). The SQL must be valid on both engines.
 * A connection prepares a query on first use, and keeps it. QUERY() also lists the query in a
 * section of the program, from which a test has PostgreSQL prepare every one. */
#pragma once

#include "model/meters.h"
#include "platform/db/engine.h"
#include "platform/db/store.h"
#include "record/signing.h"

typedef enum {
    STORED_INTEGER,
    STORED_TEXT,
    STORED_BLOB,
    STORED_BYTES, /* a struct of a fixed number of bytes */
    STORED_WIDE,  /* as decimal text */
    STORED_METER, /* by key */
} StoredType;

typedef struct {
    const char *column; /* NULL ends a shape */
    StoredType type;
    size_t offset, size;
} StoredField;

// clang-format off
#define COLUMN_AS(column, Struct, member)                                                          \
    {column,                                                                                       \
     _Generic(((Struct *)0)->member,                                                               \
              int64_t: STORED_INTEGER, const char *: STORED_TEXT, Blob: STORED_BLOB,               \
              Digest: STORED_BYTES, PublicKey: STORED_BYTES, Signature: STORED_BYTES,              \
              Wide: STORED_WIDE, const Meter *: STORED_METER),                                     \
     offsetof(Struct, member), sizeof(__typeof__(((Struct *)0)->member))}
// clang-format on
#define COLUMN(Struct, member) COLUMN_AS(#member, Struct, member)

/* For a query that gives one value. */
extern const StoredField integer_shape[], text_shape[];

/* In the SQL, {columns} stands for the shape's columns and {values} for their parameters. */
typedef struct {
    const StoredField *shape;
    const char *sql;
} Query;

/* Declares a query, and lists it for the check on PostgreSQL. */
#define QUERY(name, shape, sql)                                                                    \
    static const Query name = {shape, sql};                                                        \
    static const Query *const name##_listed __attribute__((used, section("sql_statements"))) = &name

/* The engines have no such function in common. */
#define GREATER(left, right) "CASE WHEN " left " > " right " THEN " left " ELSE " right " END"

/* The caller frees the full SQL. */
char *query_sql(const Query *query);

typedef struct {
    const Value *values;
    size_t count;
} Parameters;

#define INTEGER(value) ((Value){.type = VALUE_INTEGER, .integer = (value)})
#define TEXT(value) ((Value){.type = VALUE_TEXT, .text = (value)})
#define BLOB(value) ((Value){.type = VALUE_BLOB, .blob = (value)})
#define WITH(...)                                                                                  \
    ((Parameters){(Value[]){__VA_ARGS__}, sizeof((Value[]){__VA_ARGS__}) / sizeof(Value)})
#define WITH_NOTHING ((Parameters){0})

/* Each returns the number of rows changed. The last two take their first parameters from a row. */
int64_t sql_run(Store *store, const Query *query, Parameters parameters);
int64_t sql_put(Store *store, const Query *query, const void *row);
int64_t sql_put_with(Store *store, const Query *query, const void *row, Parameters more);

/* Aborts the transaction, because a value does not fit its column. */
void sql_overflowed(Store *store);

/* Reads the first row, if there is one. Members outside the shape are left as they are. */
bool sql_get(Store *store, const Query *query, Parameters parameters, void *row);

/* Whether a query with no parameters returns a row. The answer is cached for the transaction, so
 * code that adds such a row must call sql_mark_present(). */
bool sql_has_any(Store *store, const Query *query);
void sql_mark_present(Store *store, const Query *query);

/* The caller frees the array of all rows. */
GArray *sql_list(Store *store, const Query *query, Parameters parameters, size_t row_size);
GArray *sql_list_like(Store *store, const Query *query, Parameters parameters,
                      const void *blank_row, size_t row_size);

typedef struct {
    Prepared *prepared;
    bool is_open;
} CachedQuery;

/* Streams rows, whose text lasts until the next one. Parameters must outlive the query. A
 * connection has one copy of each query, so opening one that is open aborts the transaction. */
typedef struct {
    Store *store;
    const StoredField *shape;
    CachedQuery *query;
} ResultSet;

ResultSet result_set_open(Store *store, const Query *query, Parameters parameters);
bool result_set_next(ResultSet *results, void *row);
/* Makes the text of the row that was just read last as long as that of sql_list(). */
void result_set_keep_text(const ResultSet *results, void *row);
void result_set_close(ResultSet *results);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ResultSet, result_set_close)
