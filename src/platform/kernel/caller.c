#include "platform/kernel/caller.h"

const char *const role_names[ROLE_COUNT + 1] = {
    [ROLE_ADMIN] = "admin",       [ROLE_INGEST] = "ingest", [ROLE_VIEWER] = "viewer",
    [ROLE_TENANT] = "tenant",     [ROLE_EVENTS] = "events", [ROLE_LEASES] = "leases",
    [ROLE_PAYMENTS] = "payments", [ROLE_ENROL] = "enrol",
};

void caller_clear(Caller *caller)
{
    g_clear_pointer(&caller->tenant, g_free);
    g_clear_pointer(&caller->credential_id, g_free);
    g_clear_pointer(&caller->parent_id, g_free);
    g_clear_pointer(&caller->project, g_free);
    g_clear_pointer(&caller->actor, g_free);
}
