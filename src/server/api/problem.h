/* Errors, as application/problem+json (RFC 9457). */
#pragma once

#include "base/error.h"
#include "model/words.h"
#include "server/api/reply.h"

#include <jansson.h>

#define PROBLEM_MEDIA_TYPE "application/problem+json"

Reply problem(unsigned status, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds members to a problem. */
Reply problem_with(Reply reply, json_t *members);

/* A problem is made in English. This leaves any other reply alone, and takes NULL. */
void problem_translate(Reply *reply, const Language *language);

/* A fault of the server's own is logged, and not shown to the caller. */
Reply problem_of_error(const GError *error);

Reply problem_busy(void);
