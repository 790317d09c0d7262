#include "metering/live/lease_segment.h"

GArray *lease_segments_cut(const LeaseRecord *lease, const Payer *payer, const char *model)
{
    GArray *segments = g_array_new(false, false, sizeof(LeaseSegment));
    if (lease->milligpus == 0 && !lease_has_resources(lease))
        return segments;
    LeaseSegment segment = {.session = lease->session,
                            .sku = model ? model : lease->sku,
                            .span.to_ms = lease->span.from_ms,
                            .gpus = lease->gpus,
                            .cluster = lease->cluster,
                            .job = lease->job,
                            .milligpus = lease->milligpus,
                            .is_open = lease->span.to_ms == NEVER_MS,
                            .labels = lease->labels};
    memcpy(segment.resources, lease->resources, sizeof segment.resources);
    do { /* A lease of no length has one segment too. */
        segment.span = (Range){segment.span.to_ms, lease->span.to_ms};
        Payers payers = payers_at(payer, segment.span.from_ms, &segment.span.to_ms);
        segment.split = payers.split;
        FOR_EACH_PAYER (each, payers) {
            segment.tenant = each.tenant;
            g_array_append_val(segments, segment);
        }
    } while (segment.span.to_ms < lease->span.to_ms);
    return segments;
}
