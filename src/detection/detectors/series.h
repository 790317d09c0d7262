/* One measure over time. It keeps the running total and the rate at each instant at which either
 * changes, so the use in any range is the difference of two totals, found by binary search. */
#pragma once

#include "base/decimal.h"
#include "base/instant.h"

typedef struct {
    GArray *steps;
} Series;

Series series_new(void);
void series_clear(Series *series);

/* Add rates and sums in any order, and finish the series before reading it. A span may be endless.
 */
void series_add_rate(Series *series, Range span, Wide per_ms);
void series_add_sum(Series *series, int64_t instant_ms, Wide quantity);
void series_finish(Series *series);

Wide series_sum(const Series *series, Range range);

/* The first instant from this one on at which the rate changes or a sum falls; else NEVER_MS. */
int64_t series_next_change_ms(const Series *series, int64_t instant_ms);

/* The most that was used in any window of this width that lies in the range and does not touch the
 * interval set `left_out`. The search stops at the first window that reaches `enough`. */
Wide series_peak(const Series *series, Range range, int64_t width_ms, const GArray *left_out,
                 Wide enough);

/* A table of series by name. Getting a name that it lacks adds an empty series. */
GHashTable *series_table_new(void);
Series *series_table_get(GHashTable *table, const char *name);
void series_table_finish(GHashTable *table);
