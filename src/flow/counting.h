/* The write side of usage. One transaction's records are folded in memory, and each sum that they
 * touch is written once. */
#pragma once

#include "flow/context.h"
#include "record/record.h"

typedef struct Counting Counting;

/* Lives inside one write transaction. */
Counting *counting_new(Context *context);
void counting_free(Counting *counting);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Counting, counting_free)

/* Counts the records of an agent's decoded batch. */
void counting_add_readings(Counting *counting, const GArray *records, Range covers);
void counting_add_request(Counting *counting, const Record *request);

/* Stores `lease` as the standing one, in place of `previous`, which may be NULL. */
void counting_put_lease(Counting *counting, const Record *previous, const Record *lease);

bool counting_commit(Counting *counting, GError **error);

/* How many tenants the records have created. */
int64_t counting_new_tenants(const Counting *counting);

/* A cover of the moments in the range at which the tenant has a lease on any card. */
GArray *leased_time(Store *store, const char *tenant, Range range);
