
#include <inttypes.h>

#include "base/interval_set.h"
#include "format/cell.h"
#include "invoicing/reconcile/clock_confirm_flow.h"
#include "invoicing/reconcile/comparisons_call.h"
#include "invoicing/reconcile/follow_up_call.h"
#include "invoicing/reconcile/reconcile_flow.h"
#include "platform/db/transaction.h"
#include "platform/kernel/call.h"
#include "platform/kernel/context.h"
#include "platform/kernel/operation.h"
#include "platform/tenants/tenants_sql.h"

typedef struct {
    Call *call;
    Range range;
} RangeSearch;

/* A date means midnight in each tenant's zone, so the range is widened to include them all. */
static bool find_range(void *data, GError **error)
{
    RangeSearch *search = data;
    Context *context = search->call->context;
    if (!call_range(search->call, context->settings.zone, &search->range, error))
        return false;
    if (range_is_empty(search->range))
        return fail(error, ERROR_USAGE,
                    "the range is empty: `%s` must be after from, and is not itself included",
                    call_label(search->call, "to").text);
    g_autoptr(GArray) tenants = store_list_tenants(context->store, "");
    for (guint i = 0; i < tenants->len; i++) {
        Range own;
        if (call_range(search->call,
                       context_zone(context, g_array_index(tenants, Tenant, i).timezone), &own,
                       NULL))
            search->range = range_hull(search->range, own);
    }
    return true;
}

static bool trust_clock(Call *call, GError **error)
{
    /* A server that distrusts its clock hands out the time that it expected instead. */
    Context *context = call->context;
    context->now_ms = clock_system_ms();
    if (!clock_confirm(context, error))
        return false;
    call_say(call, "The time is confirmed as %s. Every server whose clock agrees will go on.",
             instant_format(context->now_ms, context->settings.zone).text);
    return true;
}

typedef struct {
    Call *call;
    const GArray *rows;
} Listing;

static bool give_rows(void *data, GError **error G_GNUC_UNUSED)
{
    const Listing *listing = data;
    comparisons_give(listing->call, listing->rows);
    return true;
}

static bool run_reconciliation(Call *call, GError **error)
{
    RangeSearch search = {call};
    if (!store_read(call->context->store, find_range, &search, error) ||
        (call_is_on(call, "trust-clock") && !trust_clock(call, error)))
        return false;
    bool has_range = call_argument(call, "from") || call_argument(call, "to");
    g_auto(Reconciliation) reconciliation = {has_range ? SCOPE_RANGE : SCOPE_CHANGED, search.range};
    if (!reconcile(call->context, &reconciliation, error))
        return false;
    const Report *report = &reconciliation.report;
    if (has_range && reconciliation.unreadable_segments > 0)
        return fail(error, ERROR_SYSTEM,
                    "reconciliation %" PRId64 " left out %" PRId64 " segment%s of this range that "
                    "cannot be read, and did the rest; run `gpumeter verify`",
                    report->epoch, reconciliation.unreadable_segments,
                    plural(reconciliation.unreadable_segments));
    if (!store_read(call->context->store, give_rows, &(Listing){call, reconciliation.rows}, error))
        return false;
    json_object_set_new(call->extras, "reconciliation", json_integer(report->epoch));
    call_say(call, "Reconciliation %" PRId64 " compared %" PRId64 " sum%s over %" PRId64 " day%s.",
             report->epoch, report->compared, plural(report->compared), report->days,
             plural(report->days));
    follow_up_say_reconciled(call, &reconciliation);
    return true;
}

static const Parameter parameters[] = {
    {"from", PARAMETER_TIME,
     "reconcile from this date or time (default, with no range: yesterday, and each day whose "
     "evidence or prices changed)"},
    {"to", PARAMETER_TIME, "reconcile up to this date or time, which is not included"},
    {"trust-clock", PARAMETER_SWITCH,
     "first confirm that this machine's clock is right, after a jump or long downtime, so that "
     "scheduled billing goes on"},
    {0},
};

const Operation reconcile_operation = {
    .command = "reconcile",
    .summary = "Apply late data, recount usage from evidence, and correct invoices",
    .method = "POST",
    .route = "/api/v1/reconciliations",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_ON_REQUEST,
    .parameters = parameters,
    .columns = comparison_columns,
    .extras = "reconciliation:integer",
    .handle = run_reconciliation,
};
