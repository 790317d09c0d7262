/* Runs an operation for a request. */
#pragma once

#include "api/routes.h"

/* Takes a call whose arguments are complete. */
Reply answer_call(Context *context, const Request *request, Call *call);
