#include "accounts/receivables/account_status_flow.h"
#include "accounts/receivables/api_keys_flow.h"
#include "accounts/receivables/budgets_flow.h"
#include "accounts/receivables/label_suspensions_flow.h"
#include "model/name.h"
#include "platform/kernel/call.h"

typedef struct {
    bool is_allowed;
    const char *state;
    char *reason;
} Access;

/* The costly part of a check, which is the same for all of a tenant's API keys. */
typedef struct {
    Access without_key, with_key;
} TenantAccess;

static void tenant_access_free(gpointer data)
{
    TenantAccess *access = data;
    g_free(access->without_key.reason);
    g_free(access->with_key.reason);
    g_free(access);
}

static Access access_of(const Context *context, AccountStatus status)
{
    return (Access){!conditions_suspend(&status.now),
                    condition_name(conditions_most_severe(&status.now)),
                    account_status_reason(context, &status)};
}

static Access access_of_unknown(const char *tenant)
{
    return (Access){false, "unknown", g_strdup_printf("there is no tenant \"%s\"", tenant)};
}

static const TenantAccess *find_tenant_access(Call *call, const char *tenant)
{
    Fetched *kept = call->shared ? call->shared : &call->fetched;
    if (kept->data)
        return kept->data;
    AccountStatus status;
    TenantAccess *access = g_new(TenantAccess, 1);
    if (account_status_find(call->context, tenant, &status))
        *access = (TenantAccess){access_of(call->context, status),
                                 access_of(call->context, account_status_seen(status, true))};
    else
        *access = (TenantAccess){access_of_unknown(tenant), access_of_unknown(tenant)};
    *kept = (Fetched){access, tenant_access_free};
    return access;
}

static bool give_access(Call *call, Access access)
{
    call->needs_person = !access.is_allowed;
    json_object_update_new(call->extras, json_pack("{sb ss ss}", "allowed", access.is_allowed,
                                                   "state", access.state, "reason", access.reason));
    return call_cells(call, TEXT_CELL(call_text(call, "tenant")),
                      TEXT_CELL(access.is_allowed ? "yes" : "no"), TEXT_CELL(access.state),
                      TEXT_CELL(access.reason));
}

static bool check_access(Call *call, GError **error)
{
    const char *tenant = call_text(call, "tenant");
    g_autofree char *labels = call_labels(call, error);
    if (!labels)
        return false;
    const char *given_key = call_text(call, "api-key");
    g_autofree char *key_label = labels_get(labels, LABEL_API_KEY),
                    *api_key = api_key_id(given_key ? given_key : key_label);
    const TenantAccess *of_tenant = find_tenant_access(call, tenant);
    Access access = *api_key ? of_tenant->with_key : of_tenant->without_key;
    LabelSuspension freeze;
    g_autofree char *reason = NULL;
    if (*api_key && api_key_find_freeze(call->context->store, tenant, api_key, &freeze))
        access = (Access){false, label_suspension_state(&freeze),
                          reason = label_suspension_describe(&freeze)};
    g_autofree char *named = labels_with_api_key(labels, api_key);
    if (access.is_allowed && (reason = budgets_refusal(call->context, tenant, named)))
        access = (Access){false, condition_name(CONDITION_OVER_BUDGET), reason};
    return give_access(call, access);
}

const Operation tenants_access_operation = {
    .command = "tenants access",
    .summary = "Check whether a tenant may run, and if not, why",
    .method = "GET",
    .route = ACCESS_ROUTE,
    .has_no_page = true, /* It is for gateways. Pages show `tenants status`. */
    .roles = FOR_READERS_AND_THE_TENANT | 1U << ROLE_INGEST | 1U << ROLE_EVENTS | 1U << ROLE_LEASES,
    .parameters =
        (const Parameter[]){
            {"tenant", PARAMETER_TENANT, "the tenant to check", .required = true,
             .positional = true},
            {"api-key", PARAMETER_NAME,
             "the id of the API key that would be used, as events carry it", .placeholder = "ID"},
            LABEL_PARAMETER("a label that the usage would have, such as its project, to check that "
                            "label's budget; repeat it for several"),
            {0}},
    .columns =
        (const Column[]){{"tenant"}, {"allowed"}, {"state"}, {"reason", .is_message = true}, {0}},
    .extras = "allowed:boolean state:string reason:string",
    .handle = check_access,
};
