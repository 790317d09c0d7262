/* PostgreSQL's dialect. CI makes the schema with it and prepares every statement there, which
 * keeps the SQL within what both engines understand. */
#include "store/engine.h"

const Dialect postgres_dialect = {
    .integer = "BIGINT NOT NULL",
    .text = "TEXT COLLATE \"C\" NOT NULL", /* byte order, as in SQLite and in paging */
    .blob = "BYTEA NOT NULL",
    .table = "",
    .keyed_table = "",
};
