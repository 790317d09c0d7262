/* Every operation's route, and the services. */
#pragma once

#include "server/api/cloud_events.h"

enum {
    TENANT_REQUESTS_MAX = 8 /* at one time */
};

/* Kinds of work that must not wait for each other. */
typedef enum {
    LANE_INGEST,
    LANE_ACCESS,
    LANE_CHANGES,
    LANE_REPORTS,
    LANE_PORTAL, /* all that a tenant asks, or anyone without a credential */
    LANE_COUNT,
} Lane;

/* Checks the caller, the route and the parameters, quickly and before any body is read. Returns a
 * refusal, or a reply with status 0 if the request is admitted. The functions below take only
 * admitted requests. */
Reply routes_admit(Context *context, Request *request);

Lane routes_lane(const Request *request);
size_t routes_body_limit(const Request *request); /* 0 if no body is to be read */

/* Takes a request in LANE_ACCESS. The reply does not depend on who asks. */
const char *routes_checked_tenant(const void *request);

/* Status 0 means that the request has events that are yet to be stored. routes_submission() gives
 * those events. */
Reply routes_answer(Context *context, Request *request);
Submission *routes_submission(const Request *request);

/* Gives a reply for each of these requests in LANE_ACCESS, which are about one tenant. Its balance
 * is worked out once, however many API keys they name. */
void routes_answer_access(Context *context, Request *const *requests, size_t count, Reply *replies);
