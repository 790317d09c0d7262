/* Findings, their snapshots, and the inbox. Each list of findings is in order of id. */
#pragma once

#include "model/finding.h"
#include "model/meters.h"
#include "platform/db/store.h"

/* Gives a new finding its id, and counts up the revision. */
void store_put_finding(Store *store, Finding *finding);
bool store_get_finding(Store *store, int64_t id, Finding *finding);

GArray *store_list_findings_of(Store *store, const char *tenant);
GArray *store_list_open_findings(Store *store, const char *tenant); /* NULL for everyone's */

/* From the one after this id, for as long as the visitor returns true. */
void store_visit_findings(Store *store, int64_t after_id, bool backwards,
                          bool (*visit)(const Finding *finding, void *context), void *context);

/* An array of text: the tenants that a finding has frozen after this instant. */
GArray *store_list_frozen_since(Store *store, int64_t instant_ms);

/* Adding takes pointers to Usage, and listing returns an array of Usage. A finding keeps its first
 * snapshot. */
void store_add_snapshot(Store *store, int64_t finding, const GPtrArray *rows);
GArray *store_list_snapshot(Store *store, int64_t finding);

void store_add_notice(Store *store, const Notice *notice);

/* An array of Notice in order, from the one after this position. */
GArray *store_list_notices(Store *store, const char *tenant, int64_t after_position);

int64_t store_count_unread_notices(Store *store, const char *tenant);

/* Marks the notices up to this position as read, and returns how many were unread. */
int64_t store_read_notices(Store *store, const char *tenant, int64_t last_position, int64_t now_ms);

/* Whether the tenant's "this is mine" would lift the freeze of this API key or, with an empty key,
 * that of the tenant. */
bool store_freeze_awaits_answer(Store *store, const char *tenant, const char *api_key);
