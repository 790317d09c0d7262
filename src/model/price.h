/* Prices, and which of them applies when.
 *
 * A price has a scope (a meter, a SKU or *, a class, labels, and a tenant, a plan or everyone), a
 * start, and perhaps an end. A stored price never changes: a later row replaces or ends it, as
 * price_dates.h explains. A price's tiers together are a schedule.
 *
 * Of the prices that have started and not ended, and whose labels the usage has, the most specific
 * applies. A label `state` counts most, then the session's class, then the tenant, then the plan,
 * then the number of labels, and then the SKU. Of equally specific prices the one
 * that started last applies, and of those the one that was loaded last. So acme's own $2 for *
 * applies to its H100s, even after everyone's price for H100 rises to $3. */
#pragma once

#include "base/currency.h"
#include "model/meters.h"
#include "model/priced_labels.h"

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
/* In place of a stored price: the row is an end row, which ends the prices of its scope. */
#define PRICE_END_ROW INT64_C(-3)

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

/* One tier of a schedule. In any array of prices, a schedule's tiers are adjacent and rise from 0.
 */
typedef struct {
    int64_t position;   /* in the order of loading */
    const Meter *meter; /* its monthly twin, if the price is per month */
    const char *sku;    /* or ANY_SKU */
    const char *tenant; /* empty for all */
    int64_t from_ms;    /* 0 for always */
    int64_t nanos;      /* billionths of the currency's unit, per the meter's priced unit */
    const char *plan;   /* empty for all */
    int64_t price_class;
    int64_t above; /* where the tier starts, in thousandths of the priced unit */

    /* The same in all tiers of a schedule. */
    int64_t is_volume;
    int64_t minimum_seconds, increment_seconds;
    int64_t until_ms; /* 0 for no end */

    /* Each is 0, or the Month with whose start the price starts or ends for each tenant. In a
     * stored price, from_ms is then that month's start in the store's zone, and until_ms is 0. */
    int64_t from_month, until_month;

    int64_t change_id;  /* of its load; 0 if that came before changes were recorded */
    const char *labels; /* those that usage must have to get this price; see price_labels() */
} Price;

static inline const char *price_labels(const Price *price)
{
    return price->labels ? price->labels : "";
}

static inline int64_t price_end_ms(const Price *price)
{
    return price->until_ms ? price->until_ms : NEVER_MS;
}

typedef struct {
    const Price *tiers;
    size_t count; /* 0 for no price */
} Schedule;

/* The schedule that starts at this index of an array of Price. */
Schedule schedule_at(const GArray *prices, guint index);

/* Whether they charge the same, for usage of the same class and labels. */
bool schedule_equal(Schedule left, Schedule right);

/* Whether two stored prices start and end alike. */
bool price_has_same_dates(const Price *left, const Price *right);

/* The price that applies to a month's quantity just over `above`. */
int64_t schedule_nanos_above(Schedule schedule, int64_t above);

/* "3, above 100: 1 (volume)". The caller frees it. `verify` compares it with the audit log's copy,
 * so it must not change. */
char *schedule_describe(Schedule schedule);

/* "H100", or "H100 [qos=high]". The caller frees it. `verify` compares it too. */
char *price_describe_sku(const Price *price);

/* Whether two prices have the same meter, SKU, class, labels, tenant and plan, whatever their
 * dates. */
bool price_has_same_scope(const Price *left, const Price *right);

/* The longest interval around an instant in which the price stays the same. */
typedef struct {
    Range range;
    int64_t nanos;       /* of the first tier; or PRICE_NOT_BILLED or PRICE_MISSING */
    bool is_for_any_sku; /* the price at its start is one for * */
    Schedule schedule;
} PriceSpan;

/* A tenant is on this plan until the next starts. */
typedef struct {
    int64_t from_ms;
    const char *plan;
} PlanStart;

/* The prices that can apply to one tenant. Use a book from one thread. */
typedef struct PriceBook PriceBook;

/* Takes an array of Price from prices_resolve(), and one of PlanStart in order of time or NULL.
 * Borrows their text. */
PriceBook *price_book_new(GArray *prices, const GArray *plans);
void price_book_free(PriceBook *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PriceBook, price_book_free)

/* Gives the labels that apply where usage has none of that name. Call it before any other use. */
void price_book_set_tenant_labels(PriceBook *book, const char *labels);

/* The book for usage with these labels and this API key, each of which may be NULL. It belongs to
 * the book from price_book_new(), which is itself for usage with no labels of its own. */
PriceBook *price_book_for(PriceBook *book, const char *labels, const char *api_key);

/* Those that any of its prices depends on, or NULL if there are none. */
const PricedLabels *price_book_labels(const PriceBook *book);

/* A class with no price of its own in force has the on-demand one. */
PriceSpan price_book_span(PriceBook *book, const Meter *meter, const char *sku,
                          PriceClass price_class, int64_t instant_ms);

/* The meter that usage is billed under. A part of a token count that has no price of its own in
 * force stays in that count, and so shares its lines and its tiers. */
static inline const Meter *price_book_billed_meter(PriceBook *book, const Meter *meter,
                                                   const char *sku, int64_t instant_ms)
{
    return meter->part_of &&
                   price_book_span(book, meter, sku, CLASS_ON_DEMAND, instant_ms).nanos < 0
               ? meter->part_of
               : meter;
}

/* Whether any price, of any time, is for this meter. */
bool price_book_has_meter(const PriceBook *book, const Meter *meter);

/* The first later instant at which any price starts or ends, or NEVER_MS. */
int64_t price_book_next_change_ms(const PriceBook *book, int64_t instant_ms);

/* How the price that applies to one SKU stands against that of another. */
typedef struct {
    int specificity; /* higher for a more specific price, and -1 for none */
    bool names_sku;
    int64_t until_ms;
} PriceRank;

PriceRank price_book_rank(PriceBook *book, const Meter *meter, const char *sku,
                          PriceClass price_class, int64_t instant_ms);

/* Compares two Price values by their start. */
int price_compare_dates(gconstpointer left, gconstpointer right);
