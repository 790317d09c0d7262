/* What the evidence of nodes shows that a person should know. A mismatch is worked out when it is
 * asked for, so it goes away when its cause does. */
#pragma once

#include "flow/context.h"
#include "store/nodes.h"

typedef struct {
    const char *kind; /* its sentence in a catalogue has the code "mismatch." and then this */
    Range span;
    const char *tenant, *session, *node; /* each may be empty */
    Wide card_time;                      /* that is not billed because of it */
    char *arguments;
    const char *model; /* of that card time, or NULL */
} Mismatch;

#define MISMATCH_UNSEEN_CARD "unseen_card"

GArray *mismatches_new(void);

/* An array of the Mismatch that touch the range, in order of start. Call it in a transaction. */
GArray *mismatches_list(Context *context, Range range);

/* The time over which two machines used a key of the node that is still active. */
Range node_cloned_time(Store *store, const char *node, const GArray *watches);
