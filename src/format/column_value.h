/* A cell's value as lists sort and filter it. */
#pragma once

#include "format/cell.h"

typedef enum {
    VALUE_NUMBER,
    VALUE_TEXT,
    VALUE_EMPTY,
} ValueKind;

/* A number is `number / divisor` of the unit that CSV shows, and a time is in milliseconds. One of
 * a column's `choices` is the number of its place among them. */
typedef struct {
    ValueKind kind;
    Wide number;
    int64_t divisor;
    const char *text; /* borrowed from the cell */
} ColumnValue;

ColumnValue column_value_of(const Column *column, const Cell *cell);

/* Numbers come before text, and empty values last. Text is in the order of its first
 * TEXT_ORDER_BYTES_MAX bytes, in which the case of A to Z only breaks ties. */
int column_value_compare(ColumnValue left, ColumnValue right);

enum {
    TEXT_ORDER_BYTES_MAX = 300
};

/* The index of the column with this name, or -1. A column that does not apply to the request is
 * treated as one that does not exist. */
MUST_USE int column_find(const Column *columns, const void *request, const char *name,
                         GError **error);
