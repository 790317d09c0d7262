/* The outbox, through which every message to a hook or a channel goes.
 *
 * A message is stored in the transaction of the event that it reports, so neither exists without
 * the other. sending_flow.h explains how it is then delivered.
 *
 * Suspensions, resumptions and the notices of account status are ordered: each waits for the
 * earlier ones with the same hook, tenant and recipient. Otherwise a retried suspension could
 * arrive after the resumption that ended it. Such a message is blocked when it is added, and
 * unblocked when the one before it is delivered or given up. A message about one API key or other
 * label has that label as its recipient, so each label's messages have an order of their own.
 *
 * A suspension is urgent, and so are the tenant's messages that wait before it. Each hook thus has
 * two queues, and a sender compares only their heads, however long they are. Urgent messages go
 * first, and the rest in the order in which they fell due. */
#pragma once

#include <jansson.h>

#include "platform/kernel/context.h"
#include "platform/notify/hook.h"

ShortText outbox_new_message_id(void);

/* Takes over the data, and returns the message's JSON, which the caller frees. */
char *outbox_message_body(const Context *context, const char *type, json_t *data);

/* Adds a message, inside the caller's write transaction. It takes over the data. */
void outbox_put(Context *context, const Hook *hook, const char *type, const char *tenant,
                json_t *data);
