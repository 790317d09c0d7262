/* What the requests of one server share. */
#pragma once

#include "platform/access/sign_on.h"
#include "server/admin/readiness.h"
#include "server/api/metrics.h"
#include "server/api/recent.h"

/* A request's `server_data` points to it. */
typedef struct {
    Metrics *metrics;
    RecentReplies *recent;
    Readiness *readiness;
    GMutex lock;
    GHashTable *tenant_requests; /* how many each tenant has under way */
    GSList *watches;             /* of the requests whose progress can be asked for */
    const SignOn *sign_on;       /* NULL if it is off */
} Api;

void api_init(Api *api);
void api_clear(Api *api);
