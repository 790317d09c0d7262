/* All that turns one tenant's use into SKUs and unit prices. */
#pragma once

#include "model/price.h"
#include "model/sku.h"

typedef struct {
    PriceBook *prices;
    Skus *skus;
    bool has_prices;
} Tariff;

/* Takes an array of Price in the order of loading, and one of Alias. Borrows their text. */
Tariff tariff_new(GArray *prices, const GArray *aliases);
void tariff_clear(Tariff *tariff);
