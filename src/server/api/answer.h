/* Runs an operation for a request. */
#pragma once

#include "platform/kernel/context.h"
#include "platform/kernel/operation.h"
#include "server/api/http.h"
#include "server/api/reply.h"

/* The headers that refuse an edit from a stale page; see platform/kernel/stale_edit_flow.h. */
#define POSITION_HEADER "Gpumeter-Position"
#define BASED_ON_HEADER "Gpumeter-Based-On"
#define EDITOR_HEADER "Gpumeter-Editor"
#define FILE_NAME_HEADER "Gpumeter-File-Name"
#define EDITOR_PATTERN "^[A-Za-z0-9-]{1,36}$"

/* Takes a call whose arguments are complete. */
Reply answer_call(Context *context, const Request *request, Call *call);

/* For events, which are stored in groups and not by their call. Status 0 means success. */
Reply answer_log_reason(Context *context, Call *call);
/* The error as a problem, which also names the wrong parameter if that is known. */
Reply answer_refusal(const Call *call, const GError *error);
