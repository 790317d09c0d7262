/* The current state of a node. */
#pragma once

#include "metering/nodes/nodes_sql.h"
#include "platform/kernel/context.h"
#include "record/outcome.h"

typedef enum {
    NODE_REPORTING,
    NODE_SILENT,
    NODE_STOPPED,
    NODE_CLONED,
    NODE_ENROLLED,
    NODE_REVOKED,
    NODE_RETIRED,
    NODE_STATES,
} NodeState;

extern const char *const node_state_names[NODE_STATES];

typedef struct {
    NodeState state;
    bool is_troubled, has_key;
    PublicKey key; /* the newest that is active */
    GArray *coverage;
    /* Why the server has refused its batches since it last accepted one; or OUTCOME_ACCEPTED. */
    Outcome refusal;
} NodeStatus;

/* Inside a transaction. */
NodeStatus node_status(Context *context, const Node *node);
void node_status_clear(NodeStatus *status);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NodeStatus, node_status_clear)

bool node_is_silent(const Node *node, int64_t now_ms);

/* The time over which two machines used a key of the node that is still active. */
Range node_cloned_time(Store *store, const char *node, const GArray *coverage);
