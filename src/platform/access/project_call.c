#include "platform/access/project_call.h"

bool project_check(Call *call, GError **error)
{
    call->follow_up.checks_label = call_argument(call, "project");
    return !call_argument(call, "project") || call_argument(call, "tenant") ||
           fail(error, ERROR_USAGE,
                "A project belongs to a tenant. Give `%s` too, or leave out `%s`.",
                call_label(call, "tenant").text, call_label(call, "project").text) ||
           call_blame(call, "project");
}
