#include "accounts/receivables/label_suspensions_sql.h"
#include "detection/detectors/rules_sql.h"
#include "detection/findings/review_flow.h"
#include "detection/findings/rules_flow.h"
#include "platform/db/transaction.h"
#include "platform/kernel/call.h"
#include "platform/tenants/tenants_call.h"

#define THE_TENANT                                                                                 \
    {                                                                                              \
        "tenant", PARAMETER_TENANT, "the tenant's id", .required = true, .positional = true        \
    }

static bool set_frozen(Call *call, bool is_frozen, GError **error)
{
    const char *tenant = call_text(call, "tenant");
    bool changed = false;
    if (!review_freeze_tenant(call->context, tenant, is_frozen, &changed, error))
        return false;
    call_say(call, "%s %s %s.", tenant, changed ? "is now" : "was already",
             is_frozen ? "frozen" : "unfrozen");
    return call_cells(call, TEXT_CELL(tenant), TEXT_CELL(is_frozen ? "yes" : "no"));
}

static bool freeze(Call *call, GError **error)
{
    return set_frozen(call, true, error);
}

static bool name_leaked_keys(void *data, GError **error G_GNUC_UNUSED)
{
    Call *call = data;
    g_autoptr(GArray) all =
        store_list_label_suspensions(call->context->store, call_text(call, "tenant"));
    for (guint i = 0; i < all->len; i++)
        if (g_array_index(all, LabelSuspension, i).cause == SUSPENDED_AS_LEAK)
            call_say(call,
                     "The API key %s stays frozen until `api-keys unfreeze`. Only a gateway that "
                     "checks keys can refuse it.",
                     g_array_index(all, LabelSuspension, i).value);
    return true;
}

static bool unfreeze(Call *call, GError **error)
{
    return set_frozen(call, false, error) &&
           store_read(call->context->store, name_leaked_keys, call, error);
}

static const Parameter freeze_parameters[] = {THE_TENANT, {0}};
static const Column freeze_columns[] = {{"tenant"}, {"frozen"}, {0}};

const Operation tenants_freeze_operation = {
    .command = "tenants freeze",
    .summary = "Suspend a tenant's access until it is unfrozen",
    .method = "POST",
    .route = "/api/v1/tenants/{tenant}/freeze",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_ON_REQUEST,
    .parameters = freeze_parameters,
    .columns = freeze_columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = freeze,
};

const Operation tenants_unfreeze_operation = {
    .command = "tenants unfreeze",
    .summary = "Let a frozen tenant run again",
    .method = "POST",
    .route = "/api/v1/tenants/{tenant}/unfreeze",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = freeze_parameters,
    .columns = freeze_columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = unfreeze,
};

static const Column burst_columns[] = {
    {"tenant"}, {"start", COLUMN_TIME}, {"end", COLUMN_TIME}, {"reason"}, {0}};

static bool give_burst(Call *call, const Burst *burst)
{
    const Zone *zone = call->context->settings.zone;
    return call_cells(call, TEXT_CELL(burst->tenant), TIME_CELL(burst->span.from_ms, zone),
                      TIME_CELL(burst->span.to_ms, zone), TEXT_CELL(burst->comment));
}

typedef struct {
    Call *call;
    Burst burst;
} BurstRequest;

static bool read_burst(void *data, GError **error)
{
    BurstRequest *request = data;
    Call *call = request->call;
    Tenant tenant;
    request->burst =
        (Burst){call_text(call, "tenant"), {call->now_ms, 0}, call_text_or_empty(call, "reason")};
    if (!call_tenant(call, &tenant, error))
        return false;
    const Zone *zone = context_zone(call->context, tenant.timezone);
    return call_instant(call, "from", zone, &request->burst.span.from_ms, error) &&
           call_instant(call, "to", zone, &request->burst.span.to_ms, error);
}

static bool add_burst(Call *call, GError **error)
{
    BurstRequest request = {call};
    return store_read(call->context->store, read_burst, &request, error) &&
           burst_add(call->context, &request.burst, error) && give_burst(call, &request.burst);
}

const Operation bursts_add_operation = {
    .command = "bursts add",
    .summary = "Announce a burst: planned high use, for which a tenant is not frozen",
    .method = "POST",
    .route = "/api/v1/bursts",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters =
        (const Parameter[]){THE_TENANT,
                            {"from", PARAMETER_TIME, "when the burst starts; now by default"},
                            {"to", PARAMETER_TIME, "when the burst ends", .required = true},
                            {0}},
    .columns = burst_columns,
    .handle = add_burst,
};

static bool remove_burst(Call *call, GError **error)
{
    BurstRequest request = {call};
    return store_read(call->context->store, read_burst, &request, error) &&
           burst_remove(call->context, &request.burst, error) &&
           call_cells(call, TEXT_CELL(request.burst.tenant));
}

const Operation bursts_remove_operation = {
    .command = "bursts remove",
    .summary = "Remove an announced burst",
    .method = "POST",
    .route = "/api/v1/bursts/remove",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters =
        (const Parameter[]){
            THE_TENANT,
            {"from", PARAMETER_TIME, "when the burst starts, from `bursts list`", .required = true},
            {0}},
    .columns = (const Column[]){{"removed"}, {0}},
    .handle = remove_burst,
};

static bool list_bursts(Call *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) bursts = store_list_bursts(call->context->store, call_text(call, "tenant"));
    for (guint i = 0; i < bursts->len; i++)
        give_burst(call, &g_array_index(bursts, Burst, i));
    return true;
}

const Operation bursts_list_operation = {
    .command = "bursts list",
    .summary = "List the announced bursts of planned high use",
    .method = "GET",
    .route = "/api/v1/bursts",
    .roles = FOR_READERS,
    .parameters = (const Parameter[]){TENANT_FILTER, {0}},
    .columns = burst_columns,
    .handle = list_bursts,
};
