/* Gives stored events other labels.
 *
 * An event is never rewritten. One run retracts it, and signs it again with the new labels and the
 * next revision. The duplicate key stays that of the first revision. So to undo the run brings the
 * earlier revision back, and the recount and proofs need no rule of their own. */
#pragma once

#include "platform/kernel/context.h"

typedef struct {
    int64_t count;
    int64_t reaching_back; /* those from before the end of an invoiced month */
} RelabelledEvents;

/* Inside a change. `repeats` are pointers to Record, one for each event, whose duplicate keys are
 * stored. A label with an empty value is removed, and one that a repeat lacks is kept. An event
 * that is retracted, quarantined or in a final month stays as it is. */
MUST_USE bool events_relabel(Context *context, const GPtrArray *repeats,
                             RelabelledEvents *relabelled, GError **error);
