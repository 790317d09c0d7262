/* Who is asking: a program with a credential in its header, a member of staff whom a sign-on
 * proxy names, or a browser with a login in its cookie. The first of these that applies counts. */
#pragma once

#include "platform/kernel/caller.h"
#include "platform/kernel/context.h"
#include "server/api/http.h"

#define LOGIN_ROUTE "/api/v1/login"
#define LOGIN_COOKIE "gpumeter_login"
#define CSRF_HEADER "Gpumeter-Csrf"

/* A link is good for logging in and nothing else. A browser may change something only with the
 * header that proves that the console itself is asking. */
MUST_USE bool identity_find_caller(Context *context, const Request *request, Caller *caller,
                                   GError **error);

/* The reply to a caller who was refused. It tells a signed-on person where to log out. */
Reply identity_refusal(const Request *request, const GError *error);

/* Such as https://host, as the client wrote it. The caller frees it. */
char *identity_origin(const Request *request);

Reply identity_start_login(Context *context, const Request *request, const Caller *caller);
Reply identity_show_login(Context *context, const Request *request, const Caller *caller);
Reply identity_end_login(Context *context, const Request *request, const Caller *caller);

#define LOGIN_MEMBERS                                                                              \
    "role:string tenant:string csrf:string expires:string currency:string minor_places:integer "   \
    "timezone:string language:string simulated:boolean version:string "                            \
    "is_unit:boolean has_sign:boolean "                                                            \
    "user:string logout_url:string console_url:string tenant_language:string project:string"
