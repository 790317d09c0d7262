/* How far the requests under way on this server have come. A client names its request in a header,
 * and asks about that name in other requests. */
#pragma once

#include "format/input_file.h"
#include "server/api/service.h"

#define PROGRESS_ROUTE "/api/v1/progress"
#define PROGRESS_HEADER "Gpumeter-Progress"
#define PROGRESS_MEMBERS "phase:string percent:integer"

typedef struct Watch Watch;

/* NULL if the request has no name. */
Watch *watch_start(const Request *request, const Caller *caller);
void watch_end(Watch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Watch, watch_end)

/* Takes NULL too. */
Progress watch_progress(Watch *watch);

/* Its members are null if the caller has no request of that name here, or it has not reported. */
Reply progress_answer(Context *context, const Request *request, const Caller *caller);
