/* Numbers as people and spreadsheets write them. docs/files.md lists the spellings. */
#pragma once

#include "base/currency.h"
#include "base/decimal.h"

/* Like decimal_parse(), and also takes decimal commas, marks between thousands and 1E-05.
 * `decimal_mark` is the one that the file's separator suggests. It decides how "1,234" is read. */
MUST_USE bool written_number_parse(const char *text, char decimal_mark, int places, int64_t maximum,
                                   int64_t *value, GError **error);

/* Whether the amount is like ¥50,000, in a currency that is written with a decimal point. */
bool written_money_has_grouping_comma(const Currency *currency, const char *amount);

/* Like money_parse(), and also takes "1,000", "-$5" and "9,50 EUR". */
MUST_USE bool written_money_parse(const Currency *currency, const char *text, int64_t *amount,
                                  GError **error);
