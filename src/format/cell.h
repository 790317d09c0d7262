/* The typed values of a result, and how each reads to a program and to a person. */
#pragma once

#include "base/currency.h"
#include "base/zone.h"
#include "model/meters.h"

#include <jansson.h>

typedef enum {
    COLUMN_TEXT,
    COLUMN_COUNT,
    COLUMN_DECIMAL,
    COLUMN_TIME,
    COLUMN_MONEY,
    COLUMN_PRICE,
    COLUMN_QUANTITY,
    COLUMN_UNIT,
} ColumnType;

typedef struct {
    const char *name; /* NULL ends a list of columns */
    ColumnType type;
    int key_rank;       /* from 1, for the columns by which rows are ordered and paged */
    bool programs_only; /* left out of the table for people */
    bool (*applies)(const void *request); /* NULL for a column that is always there */
    bool is_slow; /* to work out, so a list may leave it empty in rows that no page shows */
    const char *const *choices; /* a text column's values in their order, up to NULL; or NULL */
    bool is_message; /* its text is an English message, which a reader gets in their language */
} Column;

/* A zeroed cell has no value: empty in a table or CSV, null in JSON. */
typedef struct {
    const char *text; /* beside a number, what people see in its place */
    Wide number;
    bool has_number;
    union {
        int places;
        const Zone *zone;
        const Currency *currency;
        const Meter *meter;
    };
} Cell;

#define NO_CELL ((Cell){0})
#define TEXT_CELL(value) ((Cell){.text = (value)})
#define NUMBER_CELL(value, ...) ((Cell){.number = (value), .has_number = true, __VA_ARGS__})
#define COUNT_CELL(value) NUMBER_CELL(value, .places = 0)
#define DECIMAL_CELL(value, in_places) NUMBER_CELL(value, .places = (in_places))
#define TIME_CELL(instant_ms, in_zone) NUMBER_CELL(instant_ms, .zone = (in_zone))
#define MONEY_CELL(amount, in_currency) NUMBER_CELL(amount, .currency = (in_currency))
#define PRICE_CELL(nanos, in_currency) NUMBER_CELL(nanos, .currency = (in_currency))
#define QUANTITY_CELL(steps, of_meter) NUMBER_CELL(steps, .meter = (of_meter))
#define UNIT_CELL(of_meter) NUMBER_CELL(0, .meter = (of_meter))

/* Both return text that lives in the cell or in `space`, or NULL if the cell has no value. */
const char *cell_exact(ColumnType type, const Cell *cell, ShortText *space);
const char *cell_for_people(ColumnType type, const Cell *cell, ShortText *space);

/* A count is a number. Any other value is a string, which no reader rounds. */
json_t *cell_json(ColumnType type, const Cell *cell);

static inline bool column_is_number(ColumnType type)
{
    return type != COLUMN_TEXT && type != COLUMN_TIME && type != COLUMN_UNIT;
}
