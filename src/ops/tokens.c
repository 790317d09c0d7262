#include "ops/call.h"

static bool create_token(Call *call, GError **error)
{
    Role role = (Role)call_argument(call, "role")->choice;
    const char *tenant = call_text(call, "tenant");
    if ((role == ROLE_TENANT) != (tenant != NULL))
        return fail(error, ERROR_USAGE, "%s",
                    tenant ? "only the role tenant is bound to a tenant"
                           : "the role tenant needs a tenant");
    g_autofree char *secret = access_create_token(call->context, role, tenant, error);
    return secret && call_cells(call, TEXT_CELL(secret));
}

static const Parameter parameters[] = {
    {"role", PARAMETER_CHOICE, "admin, ingest, viewer, or tenant to read one tenant's data",
     role_names, .required = true},
    {"tenant", PARAMETER_NAME, "for the role tenant"},
    {0},
};

const Operation tokens_create_operation = {
    .command = "tokens create",
    .summary = "Make a token for the API; it is shown only this once",
    .method = "POST",
    .route = "/api/v1/access-tokens",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = parameters,
    .columns = (const Column[]){{"token"}, {0}},
    .shown = SHOWN_BARE,
    .handle = create_token,
};
