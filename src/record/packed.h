/* A table of integers, packed column by column. Each block of a column is its least value, and then
 * each value's distance from that in as few bits as the largest needs. */
#pragma once

#include "record/wire.h"

/* No value is this far from zero. */
#define PACKED_LIMIT (INT64_C(1) << 55)

/* `table` is an array of structs that consist of int64_t. */
void packed_put(GByteArray *out, const GArray *table);

/* Makes `table` that many rows long, and fills it. Check the values, and the reader. */
void packed_take(WireReader *reader, GArray *table, guint rows);
