/* The live meter: what a record adds to each meter. */
#pragma once

#include "metering/live/lease_segment.h"
#include "metering/live/tally.h"
#include "record/allocation.h"

/* A record as it counts. Its session and span are the ones under which it counts, which for an
 * allocation that belongs to a lease are not the ones that the agent signed. */
typedef struct {
    const char *tenant; /* who pays */
    Record record;
    bool is_open; /* it is part of a lease that has no end, and so counts up to the present */
    const SplitPart *part; /* the tenant's, of a timed record; an event has only its own counts */
    const char *labels;    /* by which the tally is to keep it apart, or NULL */
} AttributedRecord;

AttributedRecord meter_attributed_segment(const LeaseSegment *segment);

/* The allocation's GPU time. Its span is empty unless the allocation is billed. */
AttributedRecord meter_attributed_allocation(const Allocation *allocation);

/* The part of a sample that lies in the allocation's time. Its span is empty for a duplicate. */
AttributedRecord meter_attributed_sample(const SampleRecord *sample, const Allocation *allocation);

typedef struct {
    Range within;   /* only this part of the record counts */
    bool subtracts; /* it is taken back */
} Metering;

/* An open lease counts to the end of `within`, which must therefore have one. */
void meter_record(Tally *tally, const AttributedRecord *attributed, Metering metering);

/* Of the samples that follow an allocation, up to `end` at most: what lies in the range. */
SampleSums meter_sum_samples(const Record *allocation, const Record *end, Range range);

/* Adds the sums of an allocation's samples over a range that lies in one window. */
void meter_sums(Tally *tally, const Allocation *allocation, Range range, const SampleSums *sums);
