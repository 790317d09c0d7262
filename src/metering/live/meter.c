#include "metering/live/meter.h"

static void count(Tally *tally, Usage usage, const Meter *meter, int64_t amount)
{
    usage.meter = meter;
    usage.quantity = amount * usage.weight;
    tally_add(tally, &usage);
}

static void count_time(Tally *tally, Usage usage, const SplitPart *part, const Meter *meter,
                       int64_t amount)
{
    usage.meter = meter;
    usage.sku = meter_is_resource(meter) ? meter->sku : usage.sku;
    usage.quantity = amount * usage.weight;
    tally_add_rate(tally, &usage, part);
}

static void meter_lease(Tally *tally, Usage usage, const SplitPart *part, const LeaseRecord *lease)
{
    if (lease->milligpus > 0)
        count_time(tally, usage, part, &meter_gpu_time, lease->milligpus);
    for (int kind = 0; kind < RESOURCE_KINDS; kind++)
        if (lease->resources[kind] > 0)
            count_time(tally, usage, part, &resource_meters[kind], lease->resources[kind]);
}

static void meter_sample(Tally *tally, Usage usage, const SplitPart *part,
                         const SampleRecord *sample)
{
    if (sample->memory_mib != UNKNOWN)
        count_time(tally, usage, part, &meter_memory, sample->memory_mib);
    if (sample->sm_active_milligpus != UNKNOWN)
        count_time(tally, usage, part, &meter_sm_active, sample->sm_active_milligpus);
    if (sample->busy_milligpus != UNKNOWN)
        count_time(tally, usage, part, &meter_gpu_busy, sample->busy_milligpus);
}

static void meter_tokens(Tally *tally, Usage usage, const Record *event, int kind)
{
    int64_t rest = event_tokens(event, kind);
    for (int part = 0; part < TOKEN_PARTS; part++) {
        int64_t tokens = token_part_kind(part) == kind ? event_token_part(event, part) : 0;
        if (tokens > 0)
            count(tally, usage, &token_part_meters[part], tokens);
        rest -= tokens;
    }
    if (rest > 0)
        count(tally, usage, &token_meters[kind], rest);
}

static void meter_event(Tally *tally, Usage usage, const Record *event)
{
    if (event->type == RECORD_QUANTITY) {
        const Meter *meter = meter_of_key(event->quantity.meter);
        if (meter)
            count(tally, usage, meter, event->quantity.steps);
    } else if (event->type == RECORD_REQUEST && event->request.dialect == DIALECT_NONE) {
        count(tally, usage, &meter_unknown_requests, 1);
    } else {
        for (int kind = 0; kind < TOKEN_KINDS; kind++)
            meter_tokens(tally, usage, event, kind);
    }
}

void meter_record(Tally *tally, const AttributedRecord *attributed, Metering metering)
{
    const Record *record = &attributed->record;
    Usage usage = {.tenant = attributed->tenant,
                   .sku = record->sku,
                   .session = record->session,
                   .used = range_overlap(record->span, metering.within),
                   .weight = metering.subtracts ? -1 : 1,
                   .labels = attributed->labels};
    g_assert(usage.used.to_ms != NEVER_MS);
    if (record->type == RECORD_ALLOCATION && record->allocation.milligpus > 0)
        count_time(tally, usage, attributed->part, &meter_gpu_time, record->allocation.milligpus);
    else if (record->type == RECORD_LEASE)
        meter_lease(tally, usage, attributed->part, &record->lease);
    else if (record->type == RECORD_SAMPLE)
        meter_sample(tally, usage, attributed->part, &record->sample);
    else if (record_is_event(record) && range_contains(metering.within, record->span.from_ms))
        meter_event(tally, usage, record);
}

AttributedRecord meter_attributed_segment(const LeaseSegment *segment)
{
    Record part = record_blank(RECORD_LEASE);
    part.session = segment->session;
    part.sku = segment->sku;
    part.span = segment->span;
    part.lease.milligpus = segment->milligpus;
    part.lease.labels = segment->labels;
    memcpy(part.lease.resources, segment->resources, sizeof segment->resources);
    return (AttributedRecord){segment->tenant, part, segment->is_open, lease_segment_part(segment)};
}

static AttributedRecord part_of(const Allocation *allocation, Record record, bool counts)
{
    record.session = allocation_session(allocation);
    record.span = counts ? range_overlap(record.span, allocation->seen.span) : NO_TIME;
    return (AttributedRecord){allocation->attribution.tenant, record,
                              .part = attribution_part(allocation->attribution)};
}

AttributedRecord meter_attributed_allocation(const Allocation *allocation)
{
    return part_of(allocation, (Record){.allocation = allocation->seen},
                   allocation->attribution.match_status == MATCH_BILLED);
}

AttributedRecord meter_attributed_sample(const SampleRecord *sample, const Allocation *allocation)
{
    return part_of(allocation, (Record){.sample = *sample},
                   allocation->attribution.match_status != MATCH_DUPLICATE);
}

SampleSums meter_sum_samples(const Record *allocation, const Record *end, Range range)
{
    SampleSums sums = {0};
    for (const Record *next = allocation + 1; next < end && next->type == RECORD_SAMPLE; next++) {
        Range part = range_overlap(next->span, range);
        const int64_t values[] = {next->sample.memory_mib, next->sample.sm_active_milligpus,
                                  next->sample.busy_milligpus};
        for (int i = 0; !range_is_empty(part) && i < SAMPLE_METERS; i++) {
            int64_t known_ms = values[i] == UNKNOWN ? 0 : part.to_ms - part.from_ms;
            sums.quantities[i] += values[i] * known_ms;
            sums.weights_ms[i] += known_ms;
        }
    }
    return sums;
}

void meter_sums(Tally *tally, const Allocation *allocation, Range range, const SampleSums *sums)
{
    for (int i = 0; i < SAMPLE_METERS; i++)
        if (sums->weights_ms[i] > 0)
            tally_add(tally, &(Usage){allocation->attribution.tenant, sample_meters[i],
                                      allocation->seen.sku, allocation_session(allocation),
                                      .used = range, sums->quantities[i], sums->weights_ms[i]});
}
