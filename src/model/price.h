/* Prices, and which of them applies when. */
#pragma once

#include "base/currency.h"
#include "model/meters.h"

enum {
    PRICE_PLACES = 9,
    TIER_PLACES = 3,
};
#define PRICE_MAX_NANOS INT64_C(1000000000000000000)
#define TIER_MAX INT64_C(1000000000000000)
#define ROUNDING_MAX_SECONDS INT64_C(86400)
#define ANY_SKU "*"

/* In place of a price: the meter has no price at all for the tenant, so it is not billed. */
#define PRICE_NOT_BILLED INT64_C(-1)
/* In place of a price: the meter has prices, but none for this SKU at this time. */
#define PRICE_MISSING INT64_C(-2)

typedef enum {
    CLASS_ON_DEMAND,
    CLASS_SPOT,
    CLASS_RESERVED,
} PriceClass;

/* Ends with NULL. */
extern const char *const class_names[];

static inline const char *class_name(int64_t price_class)
{
    return (uint64_t)price_class <= CLASS_RESERVED ? class_names[price_class] : "?";
}

/* One tier. In any array of prices, that from 0 is followed by the rest of its schedule, rising. */
typedef struct {
    int64_t position; /* in the order of loading */
    const Meter *meter;
    const char *sku;    /* or ANY_SKU */
    const char *tenant; /* empty for all */
    int64_t from_ms;    /* 0 for always */
    int64_t nanos;      /* billionths of the currency's unit, per the meter's priced unit */
    const char *plan;   /* empty for all */
    int64_t price_class;
    int64_t above; /* thousandths of the priced unit */

    /* The same in all tiers of a schedule. */
    int64_t is_volume;
    int64_t minimum_seconds, increment_seconds;
} Price;

typedef struct {
    const Price *tiers;
    size_t count; /* 0 for no price */
} Schedule;

/* The one that starts at this index of an array of Price. */
Schedule schedule_at(const GArray *prices, guint index);

/* Whether they charge the same. */
bool schedule_equal(Schedule left, Schedule right);

/* The price that applies to a month's quantity just over `above`. */
int64_t schedule_nanos_above(Schedule schedule, int64_t above);

/* "3, above 100: 1 (volume)". The caller frees it. */
char *schedule_describe(Schedule schedule);

/* Whether they are for the same meter, SKU, class and tenants, at whatever dates. */
bool prices_are_rivals(const Price *left, const Price *right);

/* A stretch of time with one price, as long as it can be. */
typedef struct {
    Range range;
    int64_t nanos;       /* of the first tier; or PRICE_NOT_BILLED or PRICE_MISSING */
    bool is_for_any_sku; /* as it starts */
    Schedule schedule;
} PriceSpan;

/* A tenant is on this plan until the next starts. */
typedef struct {
    int64_t from_ms;
    const char *plan;
} PlanStart;

/* The prices that can apply to one tenant. Use a book from one thread. */
typedef struct PriceBook PriceBook;

/* Takes an array of Price in the order of loading, and one of PlanStart in order of time or NULL.
 * Borrows their text. */
PriceBook *price_book_new(GArray *prices, const GArray *plans);
void price_book_free(PriceBook *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PriceBook, price_book_free)

/* A class with no price of its own in force has the on-demand one. */
PriceSpan price_book_span(PriceBook *book, const Meter *meter, const char *sku,
                          PriceClass price_class, int64_t instant_ms);

/* The first later instant at which any price comes into force, or NEVER_MS. */
int64_t price_book_next_change_ms(const PriceBook *book, int64_t instant_ms);

/* Orders two of Price by when they come into force. */
int price_compare_dates(gconstpointer left, gconstpointer right);
