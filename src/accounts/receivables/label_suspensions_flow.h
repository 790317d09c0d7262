/* Begins and ends the suspensions of API keys and other labels, and tells the hooks that take key
 * messages. A hook hears when a label's first suspension begins, and when its last one ends. */
#pragma once

#include "accounts/receivables/label_suspension.h"
#include "platform/kernel/context.h"
#include "platform/notify/hook.h"

/* Inside a write transaction. Each is false if it changed nothing. The context gives the actor, and
 * the time if the suspension has none. A budget's `reason` is the sentence that hooks get. */
bool label_suspension_begin(Context *context, LabelSuspension suspension);
bool label_suspension_end(Context *context, LabelSuspension suspension);

/* Inside a write transaction. Sends a hook that has just asked for them all that are in force. */
void label_suspensions_send(Context *context, const Hook *hook);

/* Why the label is suspended, as a sentence. A gateway may pass it on to the key's holder, so it
 * leaves out the reason that a person gave. The caller frees it. */
char *label_suspension_describe(const LabelSuspension *suspension);
