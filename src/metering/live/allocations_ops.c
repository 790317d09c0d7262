#include "metering/live/allocations_sql.h"
#include "platform/kernel/call.h"
#include "platform/tenants/tenants_sql.h"

static const Column columns[] = {
    {"tenant", .key_rank = 1},
    {"start", COLUMN_TIME, .key_rank = 2},
    {"end", COLUMN_TIME},
    {"standing"},
    {"share", COLUMN_DECIMAL},
    {"session"},
    {"lease"},
    {"owner"},
    {"cluster", .programs_only = true},
    {"node"},
    {"device", .key_rank = 3},
    {"model"},
    {"id", COLUMN_DECIMAL, .key_rank = 4, .programs_only = true},
    {0},
};

static int compare_allocations(gconstpointer left_item, gconstpointer right_item)
{
    const Allocation *left = left_item, *right = right_item;
    int order = compare_int64(left->seen.span.from_ms, right->seen.span.from_ms);
    order = order ? order : strcmp(left->seen.device, right->seen.device);
    return order ? order : compare_int64(left->id, right->id);
}

static void list_allocations_of(Call *call, const char *tenant, Range range)
{
    static const char *const match_statuses[] = {[MATCH_BILLED] = "billed",
                                                 [MATCH_LEASED] = "leased",
                                                 [MATCH_UNMATCHED] = "unmatched",
                                                 [MATCH_DUPLICATE] = "duplicate"};
    const Zone *zone = call->context->settings.zone;
    g_autoptr(GArray) allocations = store_list_allocations_of(call->context->store, tenant, range);
    g_array_sort(allocations, compare_allocations);
    for (guint i = 0; i < allocations->len; i++) {
        const Allocation *allocation = &g_array_index(allocations, Allocation, i);
        const AllocationRecord *seen = &allocation->seen;
        if (call_selects(call, "node", allocation->source.node))
            call_cells(call, TEXT_CELL(tenant), TIME_CELL(seen->span.from_ms, zone),
                       TIME_CELL(seen->span.to_ms, zone),
                       TEXT_CELL(NAME_IN(match_statuses, allocation->attribution.match_status)),
                       DECIMAL_CELL(seen->milligpus, 3), TEXT_CELL(seen->session),
                       TEXT_CELL(allocation->attribution.lease), TEXT_CELL(seen->owner),
                       TEXT_CELL(seen->cluster), TEXT_CELL(allocation->source.node),
                       TEXT_CELL(seen->device), TEXT_CELL(seen->sku), COUNT_CELL(allocation->id));
    }
}

static bool list_allocations(Call *call, GError **error)
{
    Range range;
    if (!call_range(call, call->context->settings.zone, &range, error))
        return false;
    g_autoptr(GArray) tenants = store_list_tenants(call->context->store, call_first_text(call));
    for (guint i = 0; i < tenants->len && call_needs_rows(call); i++)
        if (call_selects(call, "tenant", g_array_index(tenants, Tenant, i).id))
            list_allocations_of(call, g_array_index(tenants, Tenant, i).id, range);
    return true;
}

static const Parameter parameters[] = {
    RANGE_FILTER,
    TENANT_FILTER,
    {"node", PARAMETER_NAME, "only the allocations on this node"},
    {0},
};

const Operation allocations_list_operation = {
    .command = "allocations list",
    .former_command = "holds list",
    .summary = "List the sessions that agents saw on each GPU, and whether each is billed or "
               "covered by a lease",
    .method = "GET",
    .route = "/api/v1/holds",
    .roles = FOR_READERS,
    .parameters = parameters,
    .columns = columns,
    .handle = list_allocations,
};
