/* Currencies. An amount of money is an integer count of its currency's minor unit.
 *
 * A store may count in a unit of its own, such as SU for service units, which then serves as a
 * currency with two decimal places. A unit's name never has the form of an ISO 4217 code, so the
 * name alone tells the two apart wherever it is stored or exported. */
#pragma once

#include "base/decimal.h"

enum {
    ISO_CODE_BYTES = 3,
    UNIT_BYTES_MAX = 15,
};

typedef struct {
    char code[UNIT_BYTES_MAX + 1];
    int minor_places; /* ISO 4217: 2 for USD, 0 for JPY */
    const char *sign; /* NULL where the code serves */
    bool is_unit;     /* of the store, and not of ISO 4217 */
} Currency;

/* Takes an ISO 4217 code in either case. */
MUST_USE bool currency_find_iso(const char *code, Currency *currency, GError **error);

/* Takes a stored code: that of a currency, or the name of a unit. */
MUST_USE bool currency_find(const char *code, Currency *currency, GError **error);

/* What an operator writes: "USD", or "unit:SU". The prefix keeps a mistyped code from becoming a
 * unit. */
MUST_USE bool currency_parse(const char *text, Currency *currency, GError **error);
ShortText currency_format(const Currency *currency);

/* The largest amount. It leaves room to add up a document's lines, tax and corrections in 64 bits.
 */
#define MONEY_MAX INT64_C(1000000000000000000)

/* Reads "-12.50". It never rounds. */
MUST_USE bool money_parse(const Currency *currency, const char *text, int64_t *amount,
                          GError **error);

/* 123450 cents become "1234.50". */
ShortText money_format(const Currency *currency, Wide amount);

/* "1234.50" becomes "$1,234.50", "CHF 1,234.50" or "1,234.50 SU". */
ShortText money_for_people(const Currency *currency, ShortText number);

/* The sign, code or Chinese name of the currency that an amount such as "9.50元" has, or NULL. */
const char *currency_mark_in(const Currency *currency, const char *amount);

/* Whether the text is the code, in any letter case, or the sign or a Chinese name of the currency.
 */
bool currency_is_named(const char *code, const char *text);
