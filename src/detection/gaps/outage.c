#include "detection/gaps/outage.h"

#include "metering/live/lease_segment.h"

static void outage_clear(gpointer outage)
{
    g_array_unref(((Outage *)outage)->uses);
    g_clear_pointer(&((Outage *)outage)->allocations, g_array_unref);
}

GArray *outages_new(void)
{
    GArray *outages = g_array_new(false, false, sizeof(Outage));
    g_array_set_clear_func(outages, outage_clear);
    return outages;
}

static Outage outage_in_gap(const char *node, const Gap *gap)
{
    return (Outage){{.cause = gap_cause_names[gap->cause], .node = node, .span = gap->span},
                    .is_ongoing = gap->cause == GAP_SILENT};
}

AllocationRecord outage_continue_allocation(const Allocation *allocation, Range gap,
                                            const GArray *allocations, const GArray *leases)
{
    AllocationRecord record = allocation->seen;
    record.span = gap;
    for (guint i = 0; i < allocations->len; i++) {
        const Allocation *other = &g_array_index(allocations, Allocation, i);
        if (range_touches(other->seen.span, gap) && !allocation_is_estimate(other))
            record.span.to_ms = MIN(record.span.to_ms, other->seen.span.from_ms);
    }
    for (guint i = 0; i < leases->len; i++)
        record.span.to_ms =
            MIN(record.span.to_ms, g_array_index(leases, LeaseRecord, i).span.from_ms);
    return record;
}

/* Whether one of the first `count` allocations belongs to the session. */
static bool has_session(const GArray *allocations, guint count, const char *session)
{
    for (guint i = 0; i < count; i++)
        if (text_equal(g_array_index(allocations, Allocation, i).seen.session, session))
            return true;
    return false;
}

void outages_add_unbilled(GArray *outages, const char *node, const Gap *gap, const GArray *before,
                          const GArray *after)
{
    for (guint i = 0; i < before->len; i++) {
        Outage outage = outage_in_gap(node, gap);
        outage.gap.kind = GAP_UNBILLED;
        outage.gap.session = g_array_index(before, Allocation, i).seen.session;
        outage.is_certain = has_session(after, after->len, outage.gap.session);
        /* An agent that stops cleanly is taken to end its sessions, unless it sees them again. */
        if (has_session(before, i, outage.gap.session) ||
            (gap->cause == GAP_SIGNED_OFF && !outage.is_certain))
            continue;
        outage.uses = g_array_new(false, false, sizeof(Use));
        outage.allocations = g_array_new(false, false, sizeof(AllocationRecord));
        Payers payers = {0};
        for (guint j = i; j < before->len; j++) {
            const Allocation *allocation = &g_array_index(before, Allocation, j);
            if (allocation->attribution.match_status != MATCH_BILLED ||
                !text_equal(allocation->seen.session, outage.gap.session))
                continue;
            outage.gap.tenant = allocation->attribution.tenant;
            payers = attribution_payers(allocation->attribution);
            g_array_append_val(outage.allocations, allocation->seen);
        }
        for (guint j = 0; j < outage.allocations->len; j++) {
            const AllocationRecord *seen = &g_array_index(outage.allocations, AllocationRecord, j);
            FOR_EACH_PAYER (each, payers) {
                Use use = {each.tenant, seen->session,   seen->sku,        &meter_gpu_time,
                           seen->span,  seen->milligpus, .part = each.part};
                g_array_append_val(outage.uses, use);
            }
        }
        g_array_append_val(outages, outage);
    }
}

static void place(GArray *placements, Placement added)
{
    for (guint i = placements->len; i-- > 0;) {
        Placement *same = &g_array_index(placements, Placement, i);
        if (text_equal(same->lease, added.lease)) {
            same->milligpus += added.milligpus;
            return;
        }
    }
    g_array_append_val(placements, added);
}

/* Adds the leases of the allocations that run at an instant, unless they are placed already. */
static void place_by_allocations(GArray *placements, const GArray *allocations, int64_t instant_ms)
{
    g_autoptr(GArray) seen = g_array_new(false, false, sizeof(Placement));
    for (guint i = 0; i < allocations->len; i++) {
        const Allocation *allocation = &g_array_index(allocations, Allocation, i);
        if (allocation->attribution.match_status == MATCH_LEASED &&
            range_contains(allocation->seen.span, instant_ms))
            place(seen, (Placement){allocation->attribution.lease,
                                    .milligpus = allocation->seen.milligpus});
    }
    for (guint i = 0; i < placements->len; i++)
        for (guint j = seen->len; j-- > 0;)
            if (text_equal(g_array_index(seen, Placement, j).lease,
                           g_array_index(placements, Placement, i).lease))
                g_array_remove_index(seen, j);
    g_array_append_vals(placements, seen->data, seen->len);
}

GArray *placements_in_gap(const Gap *gap, const GArray *on_node, const GArray *allocations)
{
    GArray *placements = g_array_new(false, false, sizeof(Placement));
    if (!gap->has_rebooted && gap->cause != GAP_SILENT)
        return placements;
    for (guint i = 0; on_node && i < on_node->len; i++)
        if (range_touches(g_array_index(on_node, Placement, i).span, gap->span))
            g_array_append_val(placements, g_array_index(on_node, Placement, i));
    place_by_allocations(placements, allocations, gap->span.from_ms - 1);
    return placements;
}

GArray *placements_in_fault(Range fault, const GArray *leases, const GArray *allocations)
{
    GArray *placements = g_array_new(false, false, sizeof(Placement));
    for (guint i = 0; i < leases->len; i++) {
        const LeaseRecord *lease = &g_array_index(leases, LeaseRecord, i);
        place(placements,
              (Placement){lease->session,
                          .milligpus = lease->milligpus / MAX(lease_gpus_count(lease->gpus), 1)});
    }
    place_by_allocations(placements, allocations, fault.from_ms - 1);
    place_by_allocations(placements, allocations, fault.from_ms);
    return placements;
}

Outage outage_of_leases_in_gap(const char *node, const Gap *gap)
{
    Outage outage = outage_in_gap(node, gap);
    outage.is_certain = gap->has_rebooted;
    outage.gap.cause = gap->has_rebooted ? "node_restarted" : outage.gap.cause;
    return outage;
}

void outages_add_leased(GArray *outages, Outage common, const Placement *placement,
                        GArray *lease_segments)
{
    Outage outage = common;
    outage.gap.kind = GAP_LEASED;
    outage.gap.session = placement->lease;
    outage.uses = g_array_new(false, false, sizeof(Use));
    for (guint i = 0; i < lease_segments->len; i++) {
        const LeaseSegment *segment = &g_array_index(lease_segments, LeaseSegment, i);
        Use use = {segment->tenant,
                   placement->lease,
                   segment->sku,
                   &meter_gpu_time,
                   segment->span,
                   MIN(segment->milligpus, placement->milligpus),
                   .part = lease_segment_part(segment)};
        g_array_append_val(outage.uses, use);
    }
    g_array_unref(lease_segments);
    g_array_append_val(outages, outage);
}
