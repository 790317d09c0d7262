/* The routes that need a token: every operation's, and the API's own description. */
#pragma once

#include "api/http.h"
#include "ops/call.h"

#define HEALTH_ROUTE "/healthz"
#define OPENAPI_ROUTE "/openapi.json"

/* Checks the token, the route and the parameters, before any body is read. Returns a reply, or
 * with status 0 none: the request then needs its body, and routes_finish(). */
Reply routes_start(Context *context, Request *request);
/* The tenant of a request for ACCESS_ROUTE, which may be empty or have slashes; else NULL.
 * The caller frees it. */
char *routes_access_tenant(const Request *request);

size_t routes_body_limit(const Request *request);
Reply routes_finish(Context *context, Request *request);
