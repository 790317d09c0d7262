/* A backfill is usage that was not metered as it happened: it was imported, moved from another
 * tenant, or in an agent's late batch. It is billed like any other. But a tenant must not be frozen
 * because an operator imports last week's jobs, so the detectors need to tell it from live usage.
 *
 * For GPU time, the store keeps one instant for each session or node, up to which its usage is
 * backfilled. For samples and events, it keeps the backfilled part of each 5-minute sum. If a
 * running job is imported with 10:00 to 14:00, only its time after 14:00 is live. */
#pragma once

#include "metering/live/meter.h"
#include "platform/kernel/context.h"
#include "record/batch.h"

/* How long backfills are remembered, which is longer than any rule's window. */
#define BACKFILL_KEPT_MS (32 * DAY_MS)

typedef struct Backfills Backfills;

/* Lives inside one write transaction. */
Backfills *backfills_new(const Context *context);
void backfills_free(Backfills *backfills);

void backfills_add(Backfills *backfills, const AttributedRecord *attributed, bool subtracts);
MUST_USE bool backfills_commit(Backfills *backfills, GError **error);

/* Records that the readings of a batch's node are late, up to the batch's end. */
void backfills_add_late(Store *store, const BatchHeader *header);

int64_t backfills_node_until_ms(Store *store, const char *node);

void backfills_expire(const Context *context);
