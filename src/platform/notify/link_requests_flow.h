/* Login links that tenants ask for by email.
 *
 * Whoever asks has no credential, and must not learn which addresses exist. So a request is only
 * counted against the limits and stored, which is the same work for every address. A delivery
 * worker answers it later: it looks for the tenants with that address, creates a link for each,
 * and queues one email. The outbox has the email's text encrypted, since viewers can list it. */
#pragma once

#include "platform/kernel/context.h"

/* Both run outside any transaction. Links are offered if the store has console_url, and an SMTP
 * channel that reaches tenants. A request beyond a limit fails with ERROR_LIMIT. */
MUST_USE bool link_requests_are_offered(Context *context, bool *are_offered, GError **error);
MUST_USE bool link_requests_add(Context *context, const char *typed_address, const char *client,
                                GError **error);

/* Queues the emails for the requests that wait. It writes nothing if there is nothing to do. */
MUST_USE bool link_requests_answer(Context *context, GError **error);
