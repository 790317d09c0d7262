#include "platform/access/access_flow.h"
#include "platform/access/project_call.h"
#include "platform/kernel/call.h"
#include "platform/kernel/credentials_sql.h"

static const Column secret_columns[] = {{"token"}, {0}};

static bool give_credential(Call *call, Credential credential, GError **error)
{
    const Argument *hours = call_argument(call, "hours");
    if (hours)
        credential.expires_ms = MIN(call->now_ms + hours->count * HOUR_MS, INSTANT_MAX_MS);
    g_autofree char *secret = access_create_credential(call->context, credential, error);
    return secret && call_cells(call, TEXT_CELL(secret));
}

/* In the order of Role. */
static const char *const roles[] = {"admin",  "ingest", "viewer",   "tenant",
                                    "events", "leases", "payments", NULL};

static bool create_credential(Call *call, GError **error)
{
    Role role = (Role)call_argument(call, "role")->choice;
    const char *tenant = call_text_or_empty(call, "tenant");
    if (role == ROLE_TENANT && !*tenant)
        return fail(
            error, ERROR_USAGE,
            "Missing `%s`: the role tenant needs a tenant, whose data the credential may read.",
            call_label(call, "tenant").text);
    if (role != ROLE_TENANT && *tenant)
        return fail(error, ERROR_USAGE,
                    "The role %s cannot be limited to one tenant. Leave out `%s`, or choose the "
                    "role tenant.",
                    role_names[role], call_label(call, "tenant").text);
    return project_check(call, error) &&
           give_credential(call,
                           (Credential){.role = role_names[role],
                                        .tenant = tenant,
                                        .node = "",
                                        .expires_ms = NEVER_MS,
                                        .project = call_text(call, "project")},
                           error);
}

static const Parameter create_parameters[] = {
    {"role", PARAMETER_CHOICE,
     "the credential's role: admin may do anything, viewer reads, tenant reads one tenant's data, "
     "events, leases and payments each send that one thing, and ingest sends events and leases",
     roles, .required = true},
    {"tenant", PARAMETER_NAME, "the tenant whose data a credential with the role tenant may read"},
    PROJECT_PARAMETER,
    {"hours", PARAMETER_COUNT,
     "the hours until the credential expires; by default it lasts until it is revoked"},
    {0},
};

const Operation credentials_create_operation = {
    .command = "credentials create",
    .former_command = "tokens create",
    .summary = "Create a credential for the API, and show its secret this one time",
    .method = "POST",
    .route = "/api/v1/access-tokens",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_NONE,
    .parameters = create_parameters,
    .columns = secret_columns,
    .shown = SHOWN_BARE,
    .handle = create_credential,
};

static bool invite_node(Call *call, GError **error)
{
    bool is_for_fleet = call_is_on(call, "fleet");
    if (is_for_fleet && call_argument(call, "node"))
        return fail(error, ERROR_USAGE,
                    "A fleet's credential is for any node. Give `%s` or `%s`, but not both.",
                    call_label(call, "fleet").text, call_label(call, "node").text);
    return give_credential(
        call,
        (Credential){.role = role_names[ROLE_ENROL],
                     .tenant = "",
                     .node = call_text_or_empty(call, "node"),
                     .uses_left = is_for_fleet ? USES_UNLIMITED : 1,
                     .expires_ms = is_for_fleet ? NEVER_MS : call->now_ms + DAY_MS},
        error);
}

static const Parameter invite_parameters[] = {
    {"node", PARAMETER_NAME, "let only this node enrol, even if it is enrolled already"},
    {"fleet", PARAMETER_SWITCH, "let any number of new nodes enrol, instead of one"},
    {"hours", PARAMETER_COUNT,
     "the hours until the credential expires; by default 24, or for a fleet until it is revoked"},
    {0},
};

const Operation nodes_invite_operation = {
    .command = "nodes invite",
    .summary = "Create a credential for `gpumeter-agent enrol`, and show its secret this one time",
    .method = "POST",
    .route = "/api/v1/invitations",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_NONE,
    .parameters = invite_parameters,
    .columns = secret_columns,
    .shown = SHOWN_BARE,
    .handle = invite_node,
};

static const Column columns[] = {
    {"id"},
    {"role"},
    {"state"},
    {"tenant"},
    {"node"},
    {"created", COLUMN_TIME},
    {"expires", COLUMN_TIME},
    {"kind"},
    {"parent", .programs_only = true},
    {"user"},
    {"project"},
    {0},
};

static bool list_credentials(Call *call, GError **error G_GNUC_UNUSED)
{
    static const char *const kinds[] = {"token", "link", "login"};
    const Zone *zone = call->context->settings.zone;
    g_autoptr(GArray) credentials = store_list_credentials(call->context->store);
    for (guint i = 0; i < credentials->len; i++) {
        const Credential *credential = &g_array_index(credentials, Credential, i);
        if (credential->kind != CREDENTIAL_BEARER && !call_is_on(call, "logins"))
            continue;
        bool is_used_up =
            text_equal(credential->role, role_names[ROLE_ENROL]) && credential->uses_left == 0;
        int64_t end_ms = access_end_ms(call->context->store, credential);
        const char *state = end_ms <= call->now_ms ? "ended" : is_used_up ? "used" : "active";
        call_cells(call, TEXT_CELL(credential->id), TEXT_CELL(credential->role), TEXT_CELL(state),
                   TEXT_CELL(credential->tenant), TEXT_CELL(credential->node),
                   TIME_CELL(credential->created_ms, zone),
                   end_ms == NEVER_MS ? NO_CELL : TIME_CELL(end_ms, zone),
                   TEXT_CELL(NAME_IN(kinds, credential->kind)), TEXT_CELL(credential->parent),
                   TEXT_CELL(credential->actor), TEXT_CELL(credential->project));
    }
    return true;
}

const Operation credentials_list_operation = {
    .command = "credentials list",
    .former_command = "tokens list",
    .summary = "List the credentials for the API and for enrolment, without their secrets",
    .method = "GET",
    .route = "/api/v1/access-tokens",
    .roles = FOR_ADMINS,
    .parameters =
        (const Parameter[]){
            {"logins", PARAMETER_SWITCH, "also list the console's links and logins"}, {0}},
    .columns = columns,
    .handle = list_credentials,
};

static bool revoke_credential(Call *call, GError **error)
{
    const char *id = call_text(call, "id");
    if (!access_revoke_credential(call->context, id, error))
        return false;
    call_say(call, "The credential %s is revoked.", id);
    return call_cells(call, TEXT_CELL(id));
}

const Operation credentials_revoke_operation = {
    .command = "credentials revoke",
    .former_command = "tokens revoke",
    .summary = "Revoke a credential; nodes that it has enrolled stay enrolled",
    .method = "POST",
    .route = "/api/v1/access-tokens/{id}/revoke",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_NONE,
    .parameters = (const Parameter[]){{"id", PARAMETER_NAME,
                                       "the credential's id, as `credentials list` shows it",
                                       .required = true, .positional = true},
                                      {0}},
    .columns = (const Column[]){{"id"}, {0}},
    .shown = SHOWN_AS_MESSAGE,
    .handle = revoke_credential,
};
