/* The stored sums of usage, which can be rebuilt from evidence. counting_flow.h describes them. */
#pragma once

#include "model/meters.h"
#include "model/priced_labels.h"
#include "platform/db/store.h"

typedef void (*UsageVisitor)(const Usage *usage, void *context);

/* Both add to what is stored. A window's width says whether it is a day or 5 minutes. */
void store_add_window_usage(Store *store, const Usage *usage);
void store_add_session_usage(Store *store, const Usage *usage);

/* Both visit the sums whose windows start in the range. */
void store_visit_window_usage(Store *store, const char *tenant, int64_t width_ms, Range range,
                              UsageVisitor visit, void *context);
void store_visit_posted_usage(Store *store, const char *tenant, Range range, UsageVisitor visit,
                              void *context);

/* The same for the part of those windows' events that has labels on which prices depend. */
void store_add_labelled_usage(Store *store, const Usage *usage);
void store_visit_labelled_usage(Store *store, const char *tenant, int64_t width_ms, Range range,
                                UsageVisitor visit, void *context);
void store_drop_labelled_usage(Store *store, Range range);

/* The labels by which those sums are kept, or NULL if there are none. The caller frees them. */
PricedLabels *store_load_priced_labels(Store *store);
void store_put_priced_label(Store *store, const char *label, int64_t from_ms);

/* From the start of the first day on which the tenant has a sum to the end of the last. */
Range store_usage_extent(Store *store, const char *tenant);

/* The first of those days with a sum of anything but cores, RAM and storage, or NEVER_MS. */
int64_t store_first_day_apart_from_resources_ms(Store *store, const char *tenant);

/* The 5-minute windows before this instant are deleted or incomplete. */
int64_t store_fine_windows_from_ms(Store *store);
void store_expire_fine_windows(Store *store, int64_t before_ms);

/* Empties the sums, and every other table that follows from evidence. */
void store_clear_derived(Store *store);
