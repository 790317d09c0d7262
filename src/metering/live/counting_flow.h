/* The write side of the live sums. usage_flow.h is the read side.
 *
 * Usage is summed by tenant, meter and SKU in three kinds of windows. All are cut in UTC, so no
 * change of a tenant's time zone or prices touches them.
 *
 *   Days              All meters.
 *   5-minute windows  Samples and events. GPU time and resources need none, since allocations
 *                     and lease segments give them for any range.
 *   Sessions' days    Samples, by session.
 *
 * So a sample of 40,000 MiB from 23:59:55 to 00:00:05 adds 40,000 x 5,000 MiB-ms to each of two
 * days, two 5-minute windows and two days of its session. When its tenant changes, the same amounts
 * are subtracted and added again. An open lease is in no sum: it is counted whenever it is read.
 *
 * One transaction's records are summed in memory, and each sum that they touch is written once. */
#pragma once

#include "metering/live/meter.h"
#include "model/new_tenants.h"
#include "platform/kernel/context.h"
#include "record/allocation.h"

typedef struct Counting Counting;

/* Lives inside one write transaction. `cause` is the one that a correction would give for the
 * change, or NULL if usage is only being counted again. */
Counting *counting_new(Context *context, const char *cause);
void counting_free(Counting *counting);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Counting, counting_free)

/* Usage from agents, events and lease calls counts as live, unless this is called. */
void counting_mark_as_backfill(Counting *counting);

/* For usage that is only counted anew, and so is no more of a backfill than it was. */
void counting_mark_as_live(Counting *counting);

/* Says that what is subtracted had been imported, so that it no longer counts as backfill. */
void counting_mark_as_unloading(Counting *counting);

/* Both create the record's tenant if it is new. */
void counting_add(Counting *counting, const AttributedRecord *attributed);
void counting_subtract(Counting *counting, const AttributedRecord *attributed);

/* The same for a late event that waits for a reconciliation. It is in no live sum yet, but only in
 * those of arrival_sums_flow.h. */
void counting_add_waiting(Counting *counting, const AttributedRecord *event);
void counting_subtract_waiting(Counting *counting, const AttributedRecord *event);

/* Moves such an event into the live sums. It was live on arrival, so it is no backfill now. */
void counting_apply_waiting(Counting *counting, const AttributedRecord *event);

/* A faster way to add the samples that follow an allocation, up to `end` at most. It leaves the
 * sums of the session to the caller. It may be used only if counting_takes_sums() is true of the
 * allocation's span. */
bool counting_takes_sums(const Counting *counting, Range span);
void counting_add_samples(Counting *counting, const Allocation *attributed,
                          const Record *allocation, const Record *end);

MUST_USE bool counting_commit(Counting *counting, GError **error);

/* What the records have added to the sums of days. */
Tally *counting_days(Counting *counting);

/* The tenants that the records have created. */
NewTenants counting_new_tenants(const Counting *counting);
