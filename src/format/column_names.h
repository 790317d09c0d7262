/* The kinds of file, and the headings under which people give their columns.
 *
 * Headings are compared by key: "GPU Model", "gpuModel" and the full-width "ＧＰＵ－ＭＯＤＥＬ" all
 * have the key "gpumodel". docs/files.md lists the synonyms. */
#pragma once

#include <glib.h>

#include "base/text.h"

typedef enum {
    TABLE_OTHER, /* its columns have only their own names */
    TABLE_JOBS,
    TABLE_TOKENS,
    TABLE_PRICES,
    TABLE_CONTRACTS,
    TABLE_OWNERS,
    TABLE_ALIASES,
    TABLE_TENANTS,
    TABLE_COSTS,
    TABLE_KINDS,
} TableKind;

/* Returns text that the caller frees. */
char *column_key(const char *heading);

/* The name of the column that a heading with this key gives in this kind of file, or NULL.
 * A unit in brackets is left aside; see column_units.h. */
const char *column_of_key(TableKind kind, const char *key);

/* Whether the rows of this kind are usage, whose repeats must match what is stored. */
bool table_kind_is_usage(TableKind kind);

/* The kind of file that has a header with these keys, if that is not `expected`; else TABLE_OTHER.
 * `fits` says that the header has every column that the expected kind requires. */
TableKind table_kind_mistaken_for(TableKind expected, bool fits, const GPtrArray *keys);

/* Such as "a jobs file", and "import jobs". */
const char *table_kind_noun(TableKind kind);
const char *table_kind_command(TableKind kind);
