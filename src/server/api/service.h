/* A route that is not an operation, since it is about the server itself or about logging in. */
#pragma once

#include "platform/kernel/caller.h"
#include "platform/kernel/context.h"
#include "server/api/http.h"
#include "server/api/reply.h"

typedef struct {
    const char *method, *route, *summary;
    unsigned roles;         /* 0 if it needs no credential; its caller is then empty */
    const char *media_type; /* NULL if it answers 204 */
    const char *members;    /* of its JSON, as "name:type name:type"; may be NULL */
    Reply (*answer)(Context *context, const Request *request, const Caller *caller);
    const char *body_members; /* of the JSON that it takes, in the same form; NULL for no body */
    bool honours_project;     /* as in Operation */
} Service;

#define HEALTH_ROUTE "/healthz"
#define READINESS_ROUTE "/readyz"
