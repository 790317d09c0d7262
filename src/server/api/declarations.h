/* The operations' declarations, from which the console makes its requests and its forms. */
#pragma once

#include "server/api/service.h"

#define DECLARATIONS_ROUTE "/api/v1/operations"

Reply declarations_answer(Context *context, const Request *request, const Caller *caller);
