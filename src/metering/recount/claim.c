#include "metering/recount/claim.h"

enum {
    METERS_PER_RECORD_MAX = TOKEN_KINDS + TOKEN_PARTS
};

typedef struct {
    const Meter *meter; /* NULL if there is nothing to count */
    int64_t amount;
} Figure;

static Figure if_known(const Meter *meter, int64_t amount)
{
    return (Figure){amount == UNKNOWN ? NULL : meter, amount};
}

static Figure if_any(const Meter *meter, int64_t amount)
{
    return (Figure){amount == 0 ? NULL : meter, amount};
}

int64_t claim_count_part(const SplitPart *part, Range things)
{
    if (!part)
        return things.to_ms - things.from_ms;
    Range left = things, taken = {0};
    int64_t millionths_left = SPLIT_WHOLE;
    for (const SplitPart *each = part - part->position; each <= part; each++) {
        taken = (Range){(int64_t)((Wide)left.from_ms * each->millionths / millionths_left),
                        (int64_t)((Wide)left.to_ms * each->millionths / millionths_left)};
        left = (Range){left.from_ms - taken.from_ms, left.to_ms - taken.to_ms};
        millionths_left -= each->millionths;
    }
    return taken.to_ms - taken.from_ms;
}

/* A meter that an operator defined counts an event even if nothing is left of it. */
static Figure part_of_event(const Claim *claim, Figure whole)
{
    int64_t offset = split_offset_of_event(claim->record->session);
    int64_t amount = claim_count_part(claim->part, (Range){offset, offset + whole.amount});
    return claim->record->type == RECORD_QUANTITY ? (Figure){whole.meter, amount}
                                                  : if_any(whole.meter, amount);
}

static void read_token_figures(const Record *record, Figure *figures)
{
    int64_t in_parts[TOKEN_KINDS] = {0};
    for (int part = 0; part < TOKEN_PARTS; part++) {
        figures[TOKEN_KINDS + part] =
            if_any(&token_part_meters[part], event_token_part(record, part));
        in_parts[token_part_kind(part)] += event_token_part(record, part);
    }
    for (int kind = 0; kind < TOKEN_KINDS; kind++)
        figures[kind] = if_any(&token_meters[kind], event_tokens(record, kind) - in_parts[kind]);
}

static void read_figures(const Record *record, Figure *figures)
{
    if (record->type == RECORD_ALLOCATION) {
        figures[0] = if_any(&meter_gpu_time, record->allocation.milligpus);
    } else if (record->type == RECORD_LEASE) {
        figures[0] = if_any(&meter_gpu_time, record->lease.milligpus);
        for (int kind = 0; kind < RESOURCE_KINDS; kind++)
            figures[1 + kind] = if_any(&resource_meters[kind], record->lease.resources[kind]);
    } else if (record->type == RECORD_SAMPLE) {
        figures[0] = if_known(&meter_memory, record->sample.memory_mib);
        figures[1] = if_known(&meter_sm_active, record->sample.sm_active_milligpus);
        figures[2] = if_known(&meter_gpu_busy, record->sample.busy_milligpus);
    } else if (record->type == RECORD_QUANTITY) {
        figures[0] = (Figure){meter_of_key(record->quantity.meter), record->quantity.steps};
    } else if (record->type == RECORD_REQUEST && record->request.dialect == DIALECT_NONE) {
        figures[0] = (Figure){&meter_unknown_requests, 1};
    } else if (record->type == RECORD_REQUEST || record->type == RECORD_COUNTER) {
        read_token_figures(record, figures);
    }
}

void claim_visit_uses(const Claim *claim, Range range, UseVisitor visit, void *context)
{
    const Record *record = claim->record;
    Use use = {claim->tenant,
               claim->session,
               claim->model,
               .span = range_overlap(claim->span, range),
               .is_open = record->span.to_ms == NEVER_MS,
               .leased_from_ms = record->type == RECORD_LEASE ? record->span.from_ms : 0,
               .allocated_milligpus = claim->allocated_milligpus,
               .api_key = record_is_event(record) ? event_api_key(record) : "",
               .event_source = record_is_event(record) ? event_source(record) : "",
               .part = record_is_event(record) ? NULL : claim->part,
               .labels = claim->labels};
    if (!claim->counts || range_is_empty(use.span))
        return;
    Figure figures[METERS_PER_RECORD_MAX] = {0};
    read_figures(record, figures);
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        Figure figure = claim->part && !use.part ? part_of_event(claim, figures[i]) : figures[i];
        if (!figure.meter)
            continue;
        use.meter = figure.meter;
        use.amount = figure.amount;
        use.model = meter_is_resource(use.meter) ? use.meter->sku : claim->model;
        visit(&use, context);
    }
}

void claim_visit_samples(const Claim *claim, const GArray *samples, Range range, UseVisitor visit,
                         void *context)
{
    Record record = record_blank(RECORD_SAMPLE);
    Claim of_sample = *claim;
    of_sample.record = &record;
    of_sample.counts = claim->samples_count;
    for (guint i = 0; i < samples->len; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);
        record.sample.memory_mib = sample->memory_mib;
        record.sample.sm_active_milligpus = sample->sm_active_milligpus;
        record.sample.busy_milligpus = sample->busy_milligpus;
        of_sample.span = range_overlap(claim->span, sample->span);
        claim_visit_uses(&of_sample, range, visit, context);
    }
}
