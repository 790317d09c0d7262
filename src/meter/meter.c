#include "meter/meter.h"

#include "meter/cover.h"
#include "model/name.h"

static void count(Tally *tally, Usage usage, const Meter *meter, int64_t amount, Metering metering)
{
    usage.meter = meter;
    usage.quantity = metering.taken_back ? -amount : amount;
    if (meter->is_timed)
        tally_add_rate(tally, &usage);
    else
        tally_add(tally, &usage);
}

static void meter_hold(Tally *tally, Usage usage, const Record *hold, Metering metering)
{
    if (!metering.leased || metering.leased->len == 0) {
        count(tally, usage, &meter_card_time, hold->millicards, metering);
        return;
    }
    /* The session keeps its whole extent, as it does when the lease arrives after the hold. */
    count(tally, usage, &meter_card_time, 0, metering);
    g_autoptr(GArray) unleased = cover_gaps(metering.leased, usage.used);
    for (guint i = 0; i < unleased->len; i++) {
        usage.used = g_array_index(unleased, Range, i);
        count(tally, usage, &meter_card_time, hold->millicards, metering);
    }
}

static void meter_sample(Tally *tally, Usage usage, const Record *sample, Metering metering)
{
    if (sample->memory_mib != UNKNOWN)
        count(tally, usage, &meter_memory, sample->memory_mib, metering);
    if (sample->sm_active_millicards != UNKNOWN)
        count(tally, usage, &meter_sm_active, sample->sm_active_millicards, metering);
    if (sample->busy_millicards != UNKNOWN)
        count(tally, usage, &meter_gpu_busy, sample->busy_millicards, metering);
}

static void meter_request(Tally *tally, Usage usage, const Record *request, Metering metering)
{
    if (!range_contains(metering.within, request->span.from_ms))
        return;
    for (int kind = 0; kind < TOKEN_KINDS; kind++)
        if (request->tokens[kind] > 0)
            count(tally, usage, &token_meters[kind], request->tokens[kind], metering);
}

void meter_record(Tally *tally, const Record *record, Metering metering)
{
    Usage usage = {.tenant = tenant_of_owner(record->owner),
                   .sku = record->sku,
                   .session = record->session,
                   .used = range_overlap(record->span, metering.within)};
    g_assert(usage.used.to_ms != NEVER_MS);
    switch (record->type) {
    case RECORD_HOLD:
        meter_hold(tally, usage, record, metering);
        break;
    case RECORD_SAMPLE:
        meter_sample(tally, usage, record, metering);
        break;
    case RECORD_LEASE:
        count(tally, usage, &meter_card_time, record->millicards, metering);
        break;
    case RECORD_REQUEST:
        meter_request(tally, usage, record, metering);
        break;
    case RECORD_ZONE:
        break;
    }
}
