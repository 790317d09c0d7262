/* A tariff: the prices and aliases that turn one tenant's usage into SKUs and unit prices. */
#pragma once

#include "accounts/pricing/refund.h"
#include "model/price.h"
#include "model/sku.h"

/* Where rating finds the terms of single sessions. */
typedef struct {
    PriceClass (*find_class)(void *source, const char *session); /* NULL if all are on demand */
    void *source;
    GHashTable *refunds; /* of refunds_new(), or NULL */
    /* Those of its lease, for a use that does not have them; NULL if no session has any. */
    const char *(*find_labels)(void *source, const char *session);
} SessionSource;

typedef struct {
    PriceBook *prices;
    Skus *skus;
    bool has_prices;
    bool has_classes, has_rounding; /* with either, sessions must be rated one by one */
    bool has_token_parts;
    bool has_session_labels;    /* a price of a timed meter depends on labels; as has_classes */
    PricedLabels *event_labels; /* those that prices of other meters depend on, or NULL */
    int64_t billed_from_ms;     /* the billing start, or 0 */
} Tariff;

/* The part of a range that lies after the billing start. It may be empty. */
static inline Range tariff_billed_part(const Tariff *tariff, Range range)
{
    return (Range){MIN(MAX(tariff->billed_from_ms, range.from_ms), range.to_ms), range.to_ms};
}

/* What a month's commitment comes to: the share of it that lies after the billing start. */
int64_t tariff_commitment(const Tariff *tariff, Range month, int64_t commitment);

/* Whether two sessions can have different prices for one meter and SKU at one time. */
static inline bool tariff_prices_sessions_apart(const Tariff *tariff)
{
    return tariff->has_classes || tariff->has_session_labels;
}

/* The start of the range, up to the first change of any price. */
static inline Range tariff_first_interval(const Tariff *tariff, Range range)
{
    return (Range){range.from_ms,
                   MIN(range.to_ms, price_book_next_change_ms(tariff->prices, range.from_ms))};
}

#define FOR_EACH_PRICE_INTERVAL(interval, tariff, range)                                           \
    for (Range interval = tariff_first_interval(tariff, range); !range_is_empty(interval);         \
         (interval) = tariff_first_interval(tariff, (Range){(interval).to_ms, (range).to_ms}))

/* The book that prices a use. */
PriceBook *tariff_prices_of(const Tariff *tariff, SessionSource sessions, const Use *use);

/* Takes the arrays of price_book_new(), and one of Alias. Borrows their text. */
Tariff tariff_new(GArray *prices, const GArray *plans, const GArray *aliases);
void tariff_clear(Tariff *tariff);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tariff, tariff_clear)
