/* Ways to cut time into windows. */
#pragma once

#include "model/price.h"
#include "model/sku.h"
#include "model/tenant.h"

typedef enum {
    WINDOWS_NONE, /* all time is one window */
    WINDOWS_FINE, /* 5 minutes */
    WINDOWS_UTC_DAY,
    WINDOWS_HOUR, /* this and the next four follow the tenant's calendar */
    WINDOWS_DAY,
    WINDOWS_MONTH,
    WINDOWS_QUARTER,
    WINDOWS_YEAR,
    WINDOWS_PRICED, /* the tenant's months, cut again wherever the price changes */
} WindowKind;

typedef struct {
    WindowKind kind;
    const Calendar *calendar;
    PriceBook *prices;
    Skus *skus; /* NULL keeps the names of models as they are given; else it needs the prices */
} Windows;

Range window_around(const Windows *windows, const Meter *meter, const char *sku,
                    int64_t instant_ms);

/* The first later instant at which the window of any meter or SKU can end. */
int64_t windows_next_cut_ms(const Windows *windows, int64_t instant_ms);
