#include "invoicing/reconcile/dispatch_call.h"

#include "invoicing/reconcile/dry_run_call.h"
#include "invoicing/reconcile/follow_up_call.h"
#include "invoicing/reconcile/guard_call.h"

static bool report_dry_run(Call *call, GError **error)
{
    if (call->caller && call->caller->role != ROLE_ADMIN)
        return fail(error, ERROR_DENIED,
                    "a dry run shows tenants' totals, which the role %s may not read; use a "
                    "credential with the role admin",
                    role_names[call->caller->role]);
    g_auto(DryRunResult) result = {0};
    return dry_run_try(call, RATE_ALL, &result, error) && dry_run_report(call, &result, error);
}

bool dispatch_call(Call *call, GError **error)
{
    if (!call_fetch(call, error))
        return false;
    if (call_is_on(call, "dry-run"))
        return report_dry_run(call, error);
    return call_is_guarded(call) ? guard_run_call(call, error)
                                 : call_run(call, follow_up_run, error);
}
