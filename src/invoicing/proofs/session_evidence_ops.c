#include "invoicing/proofs/session_evidence_flow.h"
#include "metering/live/label_finder_flow.h"
#include "platform/kernel/call.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/tenants/tenants_call.h"

static const Column columns[] = {
    {"start", COLUMN_TIME, .key_rank = 1},
    {"end", COLUMN_TIME},
    {"kind"},
    {"device", .key_rank = 2},
    {"model", .programs_only = true},
    {"gpus", COLUMN_DECIMAL},
    {"memory_mib", COLUMN_COUNT},
    {"busy", COLUMN_DECIMAL},
    {"sm_active", COLUMN_DECIMAL},
    {"signer"},
    {"run", COLUMN_DECIMAL, .programs_only = true},
    {"batch", COLUMN_COUNT},
    {"fingerprint", .programs_only = true},
    {"signature"},
    {"flaw"},
    {0},
};

typedef struct {
    Call *call;
    const Zone *zone;
} Listing;

static Cell reading_cell(int64_t value, int places)
{
    return value != UNKNOWN ? DECIMAL_CELL(value, places) : NO_CELL;
}

static bool give_record(const SignedRecord *found, void *data)
{
    const Listing *listing = data;
    listing->call->needs_person |= found->flaw != NULL;
    return call_cells(
        listing->call, TIME_CELL(found->span.from_ms, listing->zone),
        found->span.to_ms == NEVER_MS ? NO_CELL : TIME_CELL(found->span.to_ms, listing->zone),
        TEXT_CELL(found->is_lease ? "lease" : "sample"), TEXT_CELL(found->device),
        TEXT_CELL(found->sku), DECIMAL_CELL(found->milligpus, 3),
        reading_cell(found->memory_mib, 0), reading_cell(found->busy_milligpus, 3),
        reading_cell(found->sm_active_milligpus, 3), TEXT_CELL(found->node), COUNT_CELL(found->run),
        COUNT_CELL(found->sequence), TEXT_CELL(found->fingerprint.text),
        TEXT_CELL(found->flaw ? "wrong" : "ok"), TEXT_CELL(found->flaw));
}

static bool may_see(const Call *call, const char *tenant, const char *session)
{
    g_autoptr(LabelFinder) finder = label_finder_new(call->context->store, tenant, EPOCH_LATEST);
    g_autofree char *project =
        labels_get(label_finder_of_session(finder, session, NULL), LABEL_PROJECT);
    return !call_project(call) || text_equal(project, call_project(call));
}

static bool list_evidence(Call *call, GError **error)
{
    Tenant tenant;
    Range range;
    if (!call_tenant(call, &tenant, error))
        return false;
    Listing listing = {call, context_zone(call->context, tenant.timezone)};
    if (!call_range(call, listing.zone, &range, error))
        return false;
    int64_t resumes_ms = CLAMP(call_first_number(call), 0, INSTANT_MAX_MS);
    range.from_ms = MAX(range.from_ms, resumes_ms);
    const char *session = call_text(call, "session");
    return (may_see(call, tenant.id, session) &&
            session_evidence_visit(call->context->store, tenant.id, session, range, give_record,
                                   &listing)) ||
           fail(error, ERROR_NOT_FOUND, "%s has no session \"%s\"; see `sessions list`", tenant.id,
                session);
}

static const Parameter parameters[] = {
    {"session", PARAMETER_NAME, "the session's id, from `sessions list`", .required = true,
     .positional = true},
    {"tenant", PARAMETER_TENANT, "the tenant that the session belongs to", .required = true},
    RANGE_FILTER,
    {0},
};

const Operation sessions_evidence_operation = {
    .command = "sessions evidence",
    .summary = "List the signed lease and samples behind a session, and check their signatures",
    .method = "GET",
    .route = "/api/v1/sessions/evidence",
    .roles = FOR_READERS_AND_THE_TENANT,
    .honours_project = true,
    .parameters = parameters,
    .columns = columns,
    .handle = list_evidence,
};
