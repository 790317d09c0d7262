/* Nodes: what each last reported about itself, and the time that its batches cover. */
#pragma once

#include "platform/db/store.h"
#include "record/allocation.h"

#define SKEW_UNKNOWN INT64_MIN

typedef struct {
    const char *name;
    int64_t added_ms;
    int64_t retired_ms, last_seen_ms; /* 0 for never */
    const char *version, *trouble;
    int64_t skew_ms;          /* how far its clock is ahead of the server's, or SKEW_UNKNOWN */
    Range resend;             /* to ask for in the next reply, unless it is empty */
    int64_t inventory_digest; /* of the GPUs that its last batch came with */
} Node;

bool store_get_node(Store *store, const char *name, Node *node);
void store_put_node(Store *store, const Node *node);

/* An array of Node in order of name, from this one on. */
GArray *store_list_nodes(Store *store, const char *first_name);

/* Adds one batch's coverage. Returns whether it continues a stored interval. */
bool store_add_coverage(Store *store, const CoverageInterval *interval);

/* An array of CoverageInterval in order of start. */
GArray *store_list_coverage(Store *store, const char *node);

/* Whether the run has a later batch than this one in the store. */
bool store_has_later_batch(Store *store, const BatchSource *source);

/* A node that a scheduler has named, from its first job to its last. */
typedef struct {
    const char *name;
    Range span;
} ScheduledNode;

/* Widens the stored span. */
void store_add_scheduled_node(Store *store, const ScheduledNode *node);
GArray *store_list_scheduled_nodes(Store *store);
