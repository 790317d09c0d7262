#include "accounts/receivables/account_flow.h"
#include "accounts/receivables/api_keys_flow.h"
#include "accounts/receivables/label_suspensions_sql.h"
#include "model/name.h"
#include "platform/db/transaction.h"
#include "platform/kernel/call.h"
#include "platform/notify/notices_flow.h"
#include "platform/tenants/tenants_call.h"

enum {
    TENANT_FREEZES_MAX = 1000 /* that a tenant may have made itself */
};

typedef struct {
    Call *call;
    const char *tenant, *api_key;
    bool has_changed;
} KeyChange;

static bool has_room(const KeyChange *change, GError **error)
{
    g_autoptr(GArray) all =
        store_list_label_suspensions(change->call->context->store, change->tenant);
    int count = 0;
    for (guint i = 0; i < all->len; i++)
        count += g_array_index(all, LabelSuspension, i).cause == SUSPENDED_BY_TENANT;
    return count < TENANT_FREEZES_MAX || fail(error, ERROR_CONFLICT,
                                              "you have frozen %d API keys, which is the most; "
                                              "unfreeze those that you have since revoked",
                                              count);
}

static bool store_freeze(void *data, GError **error)
{
    KeyChange *change = data;
    Call *call = change->call;
    bool is_of_tenant = call_is_of_tenant(call);
    account_lock_months(call->context->store, change->tenant);
    if (!call_tenant(call, &(Tenant){0}, error) || (is_of_tenant && !has_room(change, error)))
        return false;
    change->has_changed = api_key_freeze(
        call->context, (LabelSuspension){change->tenant, .value = change->api_key,
                                         is_of_tenant ? SUSPENDED_BY_TENANT : SUSPENDED_BY_OPERATOR,
                                         .amount = -1, .reason = call_text(call, "reason")});
    if (change->has_changed && !is_of_tenant)
        notices_send_key_freeze(call->context, change->tenant, change->api_key, true);
    return true;
}

static bool store_unfreeze(void *data, GError **error)
{
    KeyChange *change = data;
    Call *call = change->call;
    account_lock_months(call->context->store, change->tenant);
    LabelSuspension freeze;
    change->has_changed = false;
    if (!call_tenant(call, &(Tenant){0}, error))
        return false;
    if (!api_key_find_freeze(call->context->store, change->tenant, change->api_key, &freeze))
        return true;
    if (call_is_of_tenant(call) && freeze.cause != SUSPENDED_BY_TENANT)
        return fail(error, ERROR_DENIED, "only your provider can unfreeze the API key %s",
                    change->api_key);
    change->has_changed = api_key_unfreeze(call->context, change->tenant, change->api_key);
    if (freeze.cause != SUSPENDED_BY_TENANT)
        notices_send_key_freeze(call->context, change->tenant, change->api_key, false);
    return true;
}

static bool set_frozen(Call *call, bool is_frozen, GError **error)
{
    g_autofree char *api_key = api_key_id(call_text(call, "api-key"));
    KeyChange change = {call, call_text(call, "tenant"), api_key};
    if (!store_write(call->context->store, is_frozen ? store_freeze : store_unfreeze, &change,
                     error))
        return false;
    call_say(call, "The API key %s of %s %s %s.", api_key, change.tenant,
             change.has_changed ? "is now" : "was already", is_frozen ? "frozen" : "unfrozen");
    return call_cells(call, TEXT_CELL(change.tenant), TEXT_CELL(api_key),
                      TEXT_CELL(is_frozen ? "yes" : "no"));
}

static bool freeze(Call *call, GError **error)
{
    return set_frozen(call, true, error);
}

static bool unfreeze(Call *call, GError **error)
{
    return set_frozen(call, false, error);
}

// clang-format off
#define THE_KEY                                                                                    \
    {"tenant", PARAMETER_TENANT, "the tenant's id", .required = true, .positional = true},         \
    {"api-key", PARAMETER_NAME, "the API key's id, as events carry it", .placeholder = "KEY", .required = true, .positional = true}
// clang-format on

static const Column freeze_columns[] = {{"tenant"}, {"api_key"}, {"frozen"}, {0}};

const Operation api_keys_freeze_operation = {
    .command = "api-keys freeze",
    .summary = "Refuse one of a tenant's API keys until it is unfrozen",
    .method = "POST",
    .route = "/api/v1/api-keys/freeze",
    .roles = FOR_ADMINS | 1U << ROLE_TENANT,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_ON_REQUEST,
    .parameters = (const Parameter[]){THE_KEY, REQUIRED_REASON("why the key is frozen"), {0}},
    .columns = freeze_columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = freeze,
};

const Operation api_keys_unfreeze_operation = {
    .command = "api-keys unfreeze",
    .summary = "Let a frozen API key be used again",
    .method = "POST",
    .route = "/api/v1/api-keys/unfreeze",
    .roles = FOR_ADMINS | 1U << ROLE_TENANT,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_ON_REQUEST,
    .parameters = (const Parameter[]){THE_KEY, {0}},
    .columns = freeze_columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = unfreeze,
};

static bool list_keys(Call *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) all =
        store_list_label_suspensions(call->context->store, call_text(call, "tenant"));
    for (guint i = 0; i < all->len; i++) {
        const LabelSuspension *each = &g_array_index(all, LabelSuspension, i);
        if (!text_equal(each->name, LABEL_API_KEY) ||
            (i > 0 && label_suspensions_share_label(each - 1, each)))
            continue;
        if (!call_cells(call, TEXT_CELL(each->tenant), TEXT_CELL(each->value),
                        TEXT_CELL(label_suspension_state(each)),
                        TEXT_CELL(suspension_cause_name(each->cause)),
                        TIME_CELL(each->since_ms, call->context->settings.zone)))
            break;
    }
    return true;
}

const Operation api_keys_list_operation = {
    .command = "api-keys list",
    .summary = "List the API keys that are frozen or have spent a budget",
    .method = "GET",
    .route = "/api/v1/api-keys",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters = (const Parameter[]){TENANT_FILTER, {0}},
    .columns = (const Column[]){{"tenant", .key_rank = 1},
                                {"api_key", .key_rank = 2},
                                {"state"},
                                {"cause"},
                                {"since", COLUMN_TIME},
                                {0}},
    .handle = list_keys,
};
