/* The stored sums of events as they arrived. arrival_sums_flow.h describes them. */
#pragma once

#include "metering/live/usage_sql.h"

/* The name of a series is one of these, or a label that has a budget, as NAME=VALUE. */
#define SERIES_WAITING "waiting"
#define SERIES_SKEW "skew"
#define SERIES_KEYS "keys"

/* Adds to the series that is named in `session`. A sum that comes to nothing is deleted. */
void store_add_arrived_usage(Store *store, const Usage *usage);

/* Visits the sums whose windows start in the range. */
void store_visit_arrived_usage(Store *store, const char *tenant, const char *series,
                               int64_t width_ms, Range range, UsageVisitor visit, void *context);

/* The start of the first window in the range in which late events wait, or NEVER_MS. */
int64_t store_first_waiting_ms(Store *store, const char *tenant, Range range);

/* The number of a tenant's events of one kind in a UTC hour. */
typedef struct {
    const char *tenant;
    const char *kind;    /* api_key=ID, model=NAME, or empty for all events */
    const char *network; /* empty unless the kind is an API key */
    int64_t hour_ms, events;
} HourlyEvents;

void store_add_hourly_events(Store *store, const HourlyEvents *count);

/* From the first to the last hour with events, of those that start in the range, which lies in one
 * UTC day. Only the networks from `least` to `most` count. It is NO_TIME if there is none. */
Range store_hours_with_events(Store *store, const char *tenant, const char *kind, const char *least,
                              const char *most, Range range);

/* An array of text: the tenants that have events in the hour of this instant, or later. */
GArray *store_list_tenants_with_events(Store *store, int64_t since_ms);

/* The labels that a tenant's events are summed by. Adding returns whether the label is new, and
 * dropping also deletes its sums. */
bool store_has_any_budgeted_label(Store *store);
bool store_has_budgeted_labels(Store *store, const char *tenant);
bool store_is_label_budgeted(Store *store, const char *tenant, const char *label);
bool store_add_budgeted_label(Store *store, const char *tenant, const char *label);
void store_drop_budgeted_label(Store *store, const char *tenant, const char *label);

/* Whether a late batch of events, while it waits, is in the series of waiting events. One that the
 * first release stored is not, and nor is one that comes from quarantine. */
bool store_sums_late_batch(Store *store, int64_t arrived_ms, Range covers);

/* Late events that still wait are never deleted. */
void store_expire_arrivals(Store *store, int64_t keys_before_ms, int64_t before_ms);
void store_clear_arrivals(Store *store);
