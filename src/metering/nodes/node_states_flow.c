#include "metering/nodes/node_states_flow.h"

#include "metering/nodes/coverage.h"
#include "metering/nodes/intake_counts_sql.h"
#include "platform/kernel/credentials_sql.h"

const char *const node_state_names[NODE_STATES] = {"reporting", "silent",  "stopped", "cloned",
                                                   "enrolled",  "revoked", "retired"};

bool node_is_silent(const Node *node, int64_t now_ms)
{
    return now_ms - node->last_seen_ms > SILENCE_MAX_MS;
}

static NodeState state_of(Context *context, const Node *node, const NodeStatus *status)
{
    const CoverageInterval *latest = coverage_latest(status->coverage);
    if (node->retired_ms)
        return NODE_RETIRED;
    if (!status->has_key)
        return NODE_REVOKED;
    if (!latest)
        return NODE_ENROLLED;
    if (!range_is_empty(node_cloned_time(context->store, node->name, status->coverage)))
        return NODE_CLONED;
    if (latest->signed_off)
        return NODE_STOPPED;
    return node_is_silent(node, context->now_ms) ? NODE_SILENT : NODE_REPORTING;
}

/* Anyone can send a bad batch in a node's name, so refusals mean nothing while the node reports. */
static Outcome latest_refusal(Store *store, const Node *node, int64_t key_added_ms)
{
    Outcome latest = OUTCOME_ACCEPTED;
    int64_t latest_ms = MAX(node->last_seen_ms, key_added_ms - 1);
    for (Outcome outcome = OUTCOME_BAD_SIGNATURE; outcome < OUTCOME_COUNT; outcome++) {
        IntakeCount count = store_get_intake_count(store, node->name, outcomes[outcome].name);
        if (count.count > 0 && count.last_ms > latest_ms) {
            latest = outcome;
            latest_ms = count.last_ms;
        }
    }
    return latest;
}

NodeStatus node_status(Context *context, const Node *node)
{
    NodeStatus status = {.coverage = store_list_coverage(context->store, node->name)};
    g_autoptr(GArray) keys = store_list_signing_keys(context->store, node->name);
    int64_t key_added_ms = 0;
    for (guint i = 0; i < keys->len; i++) {
        if (g_array_index(keys, SigningKey, i).state == SIGNING_KEY_ACTIVE) {
            status.has_key = true;
            status.key = g_array_index(keys, SigningKey, i).public_key;
            key_added_ms = g_array_index(keys, SigningKey, i).added_ms;
        }
    }
    status.state = state_of(context, node, &status);
    if (status.state != NODE_REPORTING && status.state != NODE_RETIRED)
        status.refusal = latest_refusal(context->store, node, key_added_ms);
    status.is_troubled = status.state == NODE_SILENT || status.state == NODE_CLONED ||
                         status.state == NODE_REVOKED || status.refusal != OUTCOME_ACCEPTED ||
                         (status.state == NODE_REPORTING && *node->trouble);
    return status;
}

void node_status_clear(NodeStatus *status)
{
    g_clear_pointer(&status->coverage, g_array_unref);
}

Range node_cloned_time(Store *store, const char *node, const GArray *coverage)
{
    /* A copy of a running machine goes on with the same run, and so repeats its numbers. */
    IntakeCount reused =
        store_get_intake_count(store, node, outcomes[OUTCOME_SEQUENCE_REUSED].name);
    g_autoptr(GArray) keys = store_list_signing_keys(store, node);
    Range cloned = NO_TIME;
    for (guint i = 0; i < keys->len; i++) {
        const SigningKey *key = &g_array_index(keys, SigningKey, i);
        if (key->state != SIGNING_KEY_ACTIVE)
            continue;
        cloned = range_hull(cloned, coverage_shared_key(coverage, key->key_id));
        if (reused.count > 0 && reused.last_ms >= key->added_ms)
            cloned = range_hull(cloned, (Range){reused.last_ms, reused.last_ms + 1});
    }
    return cloned;
}
