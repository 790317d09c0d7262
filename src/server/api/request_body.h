/* The body of a request that carries a file, events or a small JSON object. */
#pragma once

#include "base/error.h"
#include "server/api/http.h"

#include <jansson.h>

/* The body, unpacked if it is in gzip, as a new reference. Any other compression is refused. */
MUST_USE GBytes *request_body_unpack(const Request *request, GError **error);

/* The body, if it is sent as application/json; else NULL. Another site's page cannot send that
 * media type, so it cannot have its visitors make the request. */
json_t *request_body_json(const Request *request);
