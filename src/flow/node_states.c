#include "flow/node_states.h"

#include "flow/mismatches.h"
#include "meter/watches.h"
#include "store/credentials.h"

const char *const node_state_names[NODE_STATES] = {"reporting", "silent",  "stopped", "cloned",
                                                   "enrolled",  "revoked", "retired"};

bool node_is_silent(const Node *node, int64_t now_ms)
{
    return now_ms - node->last_seen_ms > SILENCE_MAX_MS;
}

static NodeState state_of(Context *context, const Node *node, const NodeStatus *status)
{
    const Watch *latest = watches_latest(status->watches);
    if (node->retired_ms)
        return NODE_RETIRED;
    if (!status->has_key)
        return NODE_REVOKED;
    if (!latest)
        return NODE_ENROLLED;
    if (!range_is_empty(node_cloned_time(context->store, node->name, status->watches)))
        return NODE_CLONED;
    if (latest->signed_off)
        return NODE_STOPPED;
    return node_is_silent(node, context->now_ms) ? NODE_SILENT : NODE_REPORTING;
}

NodeStatus node_status(Context *context, const Node *node)
{
    NodeStatus status = {.watches = store_list_watches(context->store, node->name)};
    g_autoptr(GArray) keys = store_list_signing_keys(context->store, node->name);
    for (guint i = 0; i < keys->len; i++) {
        if (g_array_index(keys, SigningKey, i).state == KEY_ACTIVE) {
            status.has_key = true;
            status.key = g_array_index(keys, SigningKey, i).public_key;
        }
    }
    status.state = state_of(context, node, &status);
    status.is_troubled = status.state == NODE_SILENT || status.state == NODE_CLONED ||
                         (status.state == NODE_REPORTING && *node->trouble);
    return status;
}

void node_status_clear(NodeStatus *status)
{
    g_clear_pointer(&status->watches, g_array_unref);
}
