#include "detection/detectors/baselines_flow.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/call.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenants_call.h"
#include "platform/tenants/tenants_sql.h"

#define THE_TENANT                                                                                 \
    {                                                                                              \
        "tenant", PARAMETER_TENANT, "the tenant's id", .required = true, .positional = true        \
    }

static const char *const sources[] = {"history", "operator", "tenant", NULL};

static const Column columns[] = {
    {"tenant"}, {"exposure_limit", COLUMN_MONEY}, {"set_by", .choices = sources}, {0}};

static int64_t limit_of(Context *context, const Tenant *tenant)
{
    return tenant_exposure_limit(tenant, exposure_limit_from_history(context, tenant->id));
}

static bool show_limit(Call *call, GError **error)
{
    Tenant tenant;
    if (!call_tenant(call, &tenant, error))
        return false;
    int64_t limit = limit_of(call->context, &tenant);
    bool is_own = tenant.own_exposure_limit && limit == tenant.own_exposure_limit;
    call_cells(call, TEXT_CELL(tenant.id),
               MONEY_CELL(limit, tenant_currency(call->context, tenant.id)),
               TEXT_CELL(is_own                  ? "tenant"
                         : tenant.exposure_limit ? "operator"
                                                 : "history"));
    return true;
}

static bool show_result(void *call, GError **error)
{
    return show_limit(call, error);
}

const Operation exposure_show_operation = {
    .command = "exposure show",
    .summary = "Show how much more than expected a tenant's surge may cost before it is frozen",
    .method = "GET",
    .route = "/api/v1/exposure-limit",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters = (const Parameter[]){THE_TENANT, {0}},
    .columns = columns,
    .handle = show_limit,
};

static bool store_lower_limit(void *data, GError **error)
{
    Call *call = data;
    Context *context = call->context;
    Tenant tenant;
    int64_t amount = 0;
    const Currency *currency = tenant_currency(context, call_text(call, "tenant"));
    if (!call_tenant(call, &tenant, error) || !call_money(call, "amount", currency, &amount, error))
        return false;
    int64_t limit = limit_of(context, &tenant);
    if (amount <= 0 || amount > limit)
        return fail(error, ERROR_INPUT,
                    "Give an amount above 0 and at most %s, which is the present limit. Only an "
                    "operator can raise the limit.",
                    money_for_people(currency, money_format(currency, limit)).text) ||
               call_blame(call, "amount");
    if (amount == tenant.own_exposure_limit)
        return true;
    tenant.own_exposure_limit = amount;
    store_put_tenant(context->store, &tenant);
    audit(context, "exposure_limit.lowered", "tenant", tenant.id, "before",
          money_format(currency, limit).text, "after", money_format(currency, amount).text,
          "currency", currency->code);
    return true;
}

static bool lower_limit(Call *call, GError **error)
{
    return store_write(call->context->store, store_lower_limit, call, error) &&
           store_read(call->context->store, show_result, call, error);
}

const Operation exposure_lower_operation = {
    .command = "exposure lower",
    .summary = "Lower a tenant's exposure limit, as the tenant can in its portal",
    .method = "POST",
    .route = "/api/v1/exposure-limit/lower",
    .roles = FOR_ADMINS | 1U << ROLE_TENANT,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_NONE,
    .parameters =
        (const Parameter[]){
            THE_TENANT, {"amount", PARAMETER_MONEY, "the new limit", .required = true}, {0}},
    .columns = columns,
    .handle = lower_limit,
};

static bool store_reset(void *data, GError **error)
{
    Call *call = data;
    Tenant tenant;
    if (!call_tenant(call, &tenant, error))
        return false;
    if (!tenant.own_exposure_limit)
        return true;
    const Currency *currency = tenant_currency(call->context, tenant.id);
    audit(call->context, "exposure_limit.reset", "tenant", tenant.id, "before",
          money_format(currency, tenant.own_exposure_limit).text, "currency", currency->code);
    tenant.own_exposure_limit = 0;
    store_put_tenant(call->context->store, &tenant);
    return true;
}

static bool reset_limit(Call *call, GError **error)
{
    return store_write(call->context->store, store_reset, call, error) &&
           store_read(call->context->store, show_result, call, error);
}

const Operation exposure_reset_operation = {
    .command = "exposure reset",
    .summary = "Remove the lower exposure limit that a tenant has chosen",
    .method = "POST",
    .route = "/api/v1/exposure-limit/reset",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_NONE,
    .parameters = (const Parameter[]){THE_TENANT, {0}},
    .columns = columns,
    .handle = reset_limit,
};
