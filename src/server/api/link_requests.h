/* The two routes of the login page that need no credential: what it offers, and asking for a link
 * by email. */
#pragma once

#include "server/api/service.h"

#define LOGIN_OPTIONS_ROUTE "/api/v1/login-options"
#define LINK_REQUESTS_ROUTE "/api/v1/link-requests"

Reply link_requests_show_options(Context *context, const Request *request, const Caller *caller);
Reply link_requests_take(Context *context, const Request *request, const Caller *caller);
