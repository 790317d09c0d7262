/* What detection goes by: rules, announced bursts, and which use was not metered live. */
#pragma once

#include "model/rule.h"
#include "store/usage.h"

void store_put_rule(Store *store, const Rule *rule);
bool store_drop_rule(Store *store, const char *tenant, const char *name);

/* An array of Rule: the global ones, and the tenant's own. */
GArray *store_list_rules(Store *store, const char *tenant);

/* It replaces one of the tenant with the same start. */
void store_put_burst(Store *store, const Burst *burst);
bool store_drop_burst(Store *store, const char *tenant, int64_t from_ms);

/* An array of Burst in order of tenant and start; with NULL, everyone's. */
GArray *store_list_bursts(Store *store, const char *tenant);

/* Up to this time, what a source tells of was imported, moved or overdue. */
typedef struct {
    const char *tenant; /* empty for a node */
    const char *source;
    int64_t until_ms;
} Backfill;

/* Keeps the later time, but an end replaces NEVER_MS. */
void store_add_backfill(Store *store, const Backfill *backfill);
int64_t store_backfilled_until_ms(Store *store, const char *tenant, const char *source);

/* The part of the 5-minute sums that was so. The second visits those that start in the range. */
void store_add_backfilled_usage(Store *store, const Usage *usage);
void store_visit_backfilled_usage(Store *store, const char *tenant, Range range, UsageVisitor visit,
                                  void *context);

/* Removes both kinds. */
void store_expire_backfills(Store *store, int64_t before_ms);
