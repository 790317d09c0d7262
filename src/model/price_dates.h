/* When each price of the price book is in force.
 *
 * A stored price may start or end with a month, which is another instant for each tenant. Later
 * rows of its scope can also shorten it:
 *
 *   - An end row ends every price that starts before it. Of rows with one start, it ends those
 *     that were loaded before it.
 *   - A price takes the place of one that has the same start, even after it has itself ended.
 *
 * For these two rules, a month starts as it does in the store's zone. So they give the same order
 * for every tenant, and a price from 2026-12 replaces one from 2026-12-01. */
#pragma once

#include "model/price.h"
#include "model/tenant.h"

/* Takes an array of stored Price, in the order of loading. Returns a new one, in that order and
 * without the end rows, whose from_ms and until_ms say when each is in force in this calendar. */
GArray *prices_resolve(const GArray *stored, const Calendar *calendar);

typedef enum {
    PRICE_IN_FORCE,
    PRICE_UPCOMING,
    PRICE_REPLACED,  /* by a later price of its scope */
    PRICE_CORRECTED, /* by a later row with the same start, so it applies to nothing */
    PRICE_ENDED,
    PRICE_WAITING, /* for approval */
} PriceStatus;

/* Ends with NULL. */
extern const char *const price_status_names[];

/* The status of each row of an array from prices_resolve(). The caller frees it. */
PriceStatus *prices_statuses(const GArray *resolved, int64_t now_ms);

/* The schedules of an array of Price, by scope, then by start, and then in the array's order. */
GArray *prices_sort_schedules(const GArray *prices);

/* The month if it is not 0, else the instant, else "always". */
ShortText price_date_format(int64_t instant_ms, int64_t month, const Zone *zone);

/* The start of the time whose bills a stored price can change, to the nearest month. */
int64_t price_first_effect_ms(const Price *price);
