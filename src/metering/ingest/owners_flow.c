#include "metering/ingest/owners_flow.h"

#include "metering/evidence/attest_flow.h"
#include "metering/live/allocations_sql.h"
#include "metering/live/leases_sql.h"
#include "metering/live/matching_flow.h"
#include "metering/live/owners_sql.h"
#include "model/document.h"
#include "model/name.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/closed_months_sql.h"
#include "platform/kernel/import_flow.h"
#include "platform/tenants/tenants_sql.h"

/* The current revision of the mapping with the same start and cluster, or NULL. */
static const MappingRecord *find_like(const GArray *mappings, const MappingRecord *mapping)
{
    for (guint i = 0; i < mappings->len; i++) {
        const MappingRecord *known = &g_array_index(mappings, MappingRecord, i);
        if (known->span.from_ms == mapping->span.from_ms &&
            text_equal(known->cluster, mapping->cluster))
            return known;
    }
    return NULL;
}

static Payers payers_of(const MappingRecord *mapping)
{
    return (Payers){tenant_of_owner(mapping->tenant), mapping->split};
}

static void take_mapping(Import *import, Record *row, GPtrArray *accepted)
{
    MappingRecord *mapping = &row->mapping;
    Context *context = import->context;
    g_autoptr(GArray) mappings = store_list_mappings(context->store, mapping->owner);
    const MappingRecord *known = find_like(mappings, mapping);
    int64_t rows = 0;
    FOR_EACH_PAYER (each, payers_of(mapping))
        rows++;
    if (known && text_equal(known->tenant, mapping->tenant) &&
        text_equal(known->split, mapping->split)) {
        import->summary.known += rows;
        return;
    }
    *(known ? &import->summary.changed : &import->summary.fresh) += rows;
    import->summary.reaching_back +=
        mapping->span.from_ms < store_invoiced_until_ms(context->store, "");
    change_reach(context, (Range){mapping->span.from_ms, NEVER_MS});
    mapping->revision = known ? known->revision + 1 : 0;
    g_autofree char *before = known ? payers_describe(payers_of(known)) : g_strdup("");
    g_autofree char *after = payers_describe(payers_of(mapping));
    audit(context, "owner.mapped", "owner", tenant_of_owner(mapping->owner), "cluster",
          *mapping->cluster ? mapping->cluster : "*", "before", before, "after", after, "tenant",
          tenant_of_owner(mapping->tenant), "from",
          instant_format(mapping->span.from_ms, context->settings.zone).text);
    g_ptr_array_add(accepted, row);
}

static bool store_mappings(void *data, GError **error)
{
    Import *import = data;
    Context *context = import->context;
    import->summary = (ImportSummary){.known = import->sheet->repeats};
    store_lock(context->store, "leases");
    g_autoptr(GPtrArray) accepted = g_ptr_array_new();
    for (guint i = 0; i < import->sheet->values->len; i++)
        take_mapping(import, &g_array_index(import->sheet->values, Record, i), accepted);
    attest(context, (Attestation){BATCH_MAPPINGS}, accepted);

    g_autoptr(Matching) matching = matching_new(context, CAUSE_MAPPING);
    matching_put_mappings(matching, NULL, accepted);
    bool counted = matching_commit(matching, error);
    import->summary.new_tenants = counting_new_tenants(matching_counting(matching));
    return counted;
}

bool import_mappings(Import *import, GError **error)
{
    return import_write(import, CHANGE_OWNERS, store_mappings, error);
}

/* Who pays for a session as it starts, and when that is. */
typedef struct {
    const char *tenant;
    int64_t from_ms;
} FirstUse;

static void remember_use(FirstUse *first, const char *tenant, Range span)
{
    if (!first->tenant || span.from_ms < first->from_ms)
        *first = (FirstUse){tenant, span.from_ms};
}

static bool find_first_use(Store *store, const char *session, FirstUse *first, GError **error)
{
    g_autoptr(GArray) lease_segments = store_list_lease_segments(store, session);
    g_autoptr(GArray) allocations =
        store_list_allocations_by(store, ALLOCATIONS_BY_SESSION, session);
    const char *lease = NULL;
    for (guint i = 0; i < lease_segments->len; i++)
        remember_use(first, g_array_index(lease_segments, LeaseSegment, i).tenant,
                     g_array_index(lease_segments, LeaseSegment, i).span);
    for (guint i = 0; i < allocations->len; i++) {
        const Allocation *allocation = &g_array_index(allocations, Allocation, i);
        if (*allocation->attribution.lease)
            lease = allocation->attribution.lease;
        else
            remember_use(first, allocation->attribution.tenant, allocation->seen.span);
    }
    if (!first->tenant && lease)
        return fail(error, ERROR_CONFLICT,
                    "\"%s\" belongs to the lease \"%s\"; assign that lease instead", session,
                    lease);
    return first->tenant ||
           fail(error, ERROR_NOT_FOUND,
                "there is no session \"%s\"; give its full name, as `usage --window session` lists "
                "it. A Slurm job's name has its cluster and start, as in hpc/506@1772618400",
                session);
}

typedef struct {
    Context *context;
    Assignment *assignment;
} Assigning;

static bool store_assignment(void *data, GError **error)
{
    Context *context = ((Assigning *)data)->context;
    Assignment *assignment = ((Assigning *)data)->assignment;
    Store *store = context->store;
    store_lock(store, "leases");
    Tenant tenant;
    FirstUse first = {0};
    if (!text_equal(assignment->tenant, UNATTRIBUTED) &&
        !store_get_tenant(store, assignment->tenant, &tenant))
        return fail(error, ERROR_NOT_FOUND, "there is no tenant \"%s\"; add it with `tenants load`",
                    assignment->tenant);
    if (!find_first_use(store, assignment->session, &first, error))
        return false;

    AssignmentRecord known,
        record = record_at(RECORD_ASSIGNMENT, owner_of_tenant(assignment->tenant), context->now_ms)
                     .assignment;
    bool is_known = store_get_assignment(store, assignment->session, &known);
    assignment->changed = !is_known || !text_equal(known.owner, record.owner);
    if (!assignment->changed)
        return true;
    assignment->reaches_back = first.from_ms < store_invoiced_until_ms(store, "");
    change_reach(context, (Range){first.from_ms, NEVER_MS});
    record.session = assignment->session;
    record.revision = is_known ? known.revision + 1 : 0;
    attest_record(context, BATCH_ASSIGNMENTS, &(Record){.assignment = record});
    audit(context, "session.assigned", "session", assignment->session, "before", first.tenant,
          "after", assignment->tenant);
    change_summarize(context, "session.assigned", "session", assignment->session, "before",
                     first.tenant, "after", assignment->tenant);
    change_replace(context, (ReplacedValue){assignment->session, FIELD_OF_PAYER, first.tenant,
                                            assignment->tenant});

    g_autoptr(Matching) matching = matching_new(context, CAUSE_ASSIGNMENT);
    matching_put_assignment(matching, &record);
    return matching_commit(matching, error);
}

bool session_assign(Context *context, Assignment *assignment, GError **error)
{
    return change_write(context, CHANGE_ASSIGNMENT, store_assignment,
                        &(Assigning){context, assignment}, error);
}
