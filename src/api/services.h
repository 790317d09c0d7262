/* The routes that take a token and are no operation, since they are about the server itself. */
#pragma once

#include "api/routes.h"

typedef struct {
    const char *method, *route, *summary;
    unsigned roles;
    const char *media_type; /* NULL if it answers 204 */
    const char *members;    /* of its JSON, as "name:type name:type"; may be NULL */
    Reply (*answer)(Context *context, const Request *request, const Caller *caller);
} Service;

/* Ends with one that has no method. */
extern const Service services[];
