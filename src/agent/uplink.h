/* Sends one batch at a time, without ever holding up a reading. */
#pragma once

#include "base/error.h"
#include "record/outcome.h"

typedef struct Uplink Uplink;

Uplink *uplink_new(const char *server_url, bool allow_plain_http, GError **error);
void uplink_free(Uplink *uplink);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Uplink, uplink_free)

void uplink_send(Uplink *uplink, GBytes *batch);

/* Waits up to this long. True once the batch on its way has come to an end, with what to do about
 * it. Unless it is stored, *trouble says why not. */
bool uplink_wait(Uplink *uplink, int64_t timeout_ms, Advice *advice, GError **trouble);
