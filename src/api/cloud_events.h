/* CloudEvents in binary mode, whose attributes are headers and whose data is the body. */
#pragma once

#include "api/http.h"

/* The request's events in structured mode, as a new reference. */
GBytes *events_of_request(const Request *request);
