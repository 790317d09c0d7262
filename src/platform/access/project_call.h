/* The parameter that limits a new link or credential to one of its tenant's projects. */
#pragma once

#include "platform/kernel/call.h"

#define PROJECT_PARAMETER                                                                          \
    {                                                                                              \
        "project", PARAMETER_NAME,                                                                 \
            "show only the tenant's usage and cost that have this value of the label project"      \
    }

MUST_USE bool project_check(Call *call, GError **error);
