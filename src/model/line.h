/* One line of an invoice or a correction.
 *
 * The store, the hashes and proofs have one field, `meter`, for both a line's kind and its meter.
 * It holds the line's key: "card_time" for usage of GPU time, and "discount" for a discount. */
#pragma once

#include "model/line_kind.h"
#include "model/meters.h"

/* On a correction, the quantity and the amount are differences, and may be negative. */
typedef struct {
    LineKind kind;
    const Meter *meter; /* NULL for an amount */
    union {
        const char *sku;
        const char *label; /* of an amount: a discount's rate, a commitment's size, or a reason */
    };
    int64_t price_nanos; /* or PRICE_NOT_BILLED or PRICE_MISSING; 0 for an amount */
    Wide quantity;
    int64_t amount;
    int64_t first_ms;           /* when its usage began; it is not stored */
    int64_t price_class, above; /* the class and the tier of its price, for people to read */
    /* The labels of its price, or of each of its prices between semicolons. NULL or empty if any
     * has none. Usage with equal unit prices shares a line, whatever gave it that price. */
    const char *labels;
} Line;

static inline bool line_is_amount(const Line *line)
{
    return line_kinds[line->kind].basis == BASIS_AMOUNT;
}

static inline bool line_is_usage_of(const Line *line, const Meter *meter)
{
    return line->kind == LINE_USAGE && meter_hourly(line->meter) == meter;
}

/* What output and the ledger call the line: its kind's name, or for usage its meter's. */
const char *line_name(const Line *line);

/* The same, but with the whole definition of a meter that an operator has defined, and with
 * "/month" if the line's price is per month. */
const char *line_key(const Line *line);

/* Sets the line's kind and meter. False if the text is no line's key. */
MUST_USE bool line_read_key(Line *line, const char *key);
