/* The two routes behind the page on which a tenant confirms an answer. The link is their only
 * authority: they read no credential, and start no login. */
#pragma once

#include "server/api/service.h"

#define ANSWER_PREVIEW_ROUTE "/api/v1/answer-links/preview"
#define ANSWER_CONFIRM_ROUTE "/api/v1/answer-links/confirm"

#define ANSWER_LINK_BODY "link:string"
#define ANSWER_LINK_MEMBERS                                                                        \
    "answer:string tenant_language:string title:string text:string effect:string refusal:string "  \
    "help:string"

Reply answer_links_preview(Context *context, const Request *request, const Caller *caller);
Reply answer_links_confirm(Context *context, const Request *request, const Caller *caller);
