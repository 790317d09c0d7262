/* Prices, and which of them applies when. */
#pragma once

#include "model/meters.h"

enum {
    PRICE_PLACES = 9
};
#define PRICE_MAX_NANOS INT64_C(1000000000000000000)
#define ANY_SKU "*"

/* In place of a price: the meter has no price at all for the tenant, so it is not billed. */
#define PRICE_NOT_BILLED INT64_C(-1)
/* In place of a price: the meter has prices, but none for this SKU at this time. */
#define PRICE_MISSING INT64_C(-2)

typedef struct {
    int64_t position; /* in the order of loading */
    const Meter *meter;
    const char *sku;    /* or ANY_SKU */
    const char *tenant; /* empty for all */
    int64_t from_ms;    /* 0 for always */
    int64_t nanos;      /* billionths of the currency's unit, per the meter's priced unit */
} Price;

/* A stretch of time with one price, as long as it can be. */
typedef struct {
    Range range;
    int64_t nanos;       /* or PRICE_NOT_BILLED or PRICE_MISSING */
    bool is_for_any_sku; /* as it starts */
} PriceSpan;

/* The prices that can apply to one tenant. Use a book from one thread. */
typedef struct PriceBook PriceBook;

/* Takes an array of Price in the order of loading, whose text it borrows. */
PriceBook *price_book_new(GArray *prices);
void price_book_free(PriceBook *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PriceBook, price_book_free)

PriceSpan price_book_span(PriceBook *book, const Meter *meter, const char *sku, int64_t instant_ms);

/* The first later instant at which any price comes into force, or NEVER_MS. */
int64_t price_book_next_change_ms(const PriceBook *book, int64_t instant_ms);
