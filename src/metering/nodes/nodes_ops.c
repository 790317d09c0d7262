#include "metering/nodes/coverage.h"
#include "metering/nodes/node_states_flow.h"
#include "metering/nodes/nodes_flow.h"
#include "platform/kernel/call.h"
#include "record/outcome.h"

// clang-format off
#define THE_NODE {"node", PARAMETER_NAME, "the node's name", .required = true, .positional = true}
// clang-format on

static const Column name_columns[] = {{"node"}, {0}};

static bool add_node(Call *call, GError **error)
{
    const char *node = call_text(call, "node");
    const PublicKey *key = &call_argument(call, "key")->public_key;
    bool is_invited = call->caller && call->caller->role == ROLE_ENROL;
    if (!node_add(call->context, node, key, is_invited ? call->caller->credential_id : NULL, error))
        return false;
    call_say(call, "Batches that %s signs with this key are now accepted.", node);
    return call_cells(call, TEXT_CELL(node), TEXT_CELL(public_key_format(key).text));
}

static const Parameter add_parameters[] = {
    THE_NODE,
    {"key", PARAMETER_PUBLIC_KEY, "the node's public key, as `gpumeter-agent key` prints it",
     .required = true, .positional = true},
    {0},
};

const Operation nodes_add_operation = {
    .command = "nodes add",
    .summary = "Register a node and its signing key; `gpumeter-agent enrol` does this for you",
    .method = "POST",
    .route = NODES_ROUTE,
    .roles = FOR_ADMINS | 1U << ROLE_ENROL,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_NONE,
    .parameters = add_parameters,
    .columns = (const Column[]){{"node"}, {"key"}, {0}},
    .shown = SHOWN_AS_MESSAGE,
    .urgency = URGENCY_INGEST,
    .handle = add_node,
};

static const Column columns[] = {
    {"node", .key_rank = 1},
    {"state"},
    {"last_seen", COLUMN_TIME},
    {"gaps", COLUMN_COUNT},
    {"gap_seconds", COLUMN_DECIMAL},
    {"missing_batches", COLUMN_COUNT},
    {"skew_seconds", COLUMN_DECIMAL},
    {"version"},
    {"trouble", .is_message = true},
    {"added", COLUMN_TIME, .programs_only = true},
    {"key", .programs_only = true},
    {"refusal"},
    {"troubled", .programs_only = true},
    {0},
};

static GArray *gaps_of(const Call *call, const Node *node, const GArray *coverage)
{
    GArray *gaps = coverage_gaps(coverage, node->retired_ms ? 0 : call->now_ms);
    Gap *last = gaps->len ? &g_array_index(gaps, Gap, gaps->len - 1) : NULL;
    if (last && last->cause == GAP_SILENT && !node_is_silent(node, call->now_ms))
        last->cause = GAP_NOT_READ;
    return gaps;
}

static bool list_node(Call *call, const Node *node)
{
    if (!call_selects(call, "node", node->name) || !call_finds(call, node->name))
        return true;
    g_auto(NodeStatus) status = node_status(call->context, node);
    if (call_is_on(call, "troubled") && !status.is_troubled)
        return true;
    g_autoptr(GArray) gaps = gaps_of(call, node, status.coverage);
    int64_t gap_count = 0, gap_ms = 0;
    for (guint i = 0; i < gaps->len; i++) {
        const Gap *gap = &g_array_index(gaps, Gap, i);
        gap_count += gap->cause != GAP_SIGNED_OFF;
        gap_ms += gap->cause != GAP_SIGNED_OFF ? gap->span.to_ms - gap->span.from_ms : 0;
    }
    const Zone *zone = call->context->settings.zone;
    return call_cells(
        call, TEXT_CELL(node->name), TEXT_CELL(node_state_names[status.state]),
        node->last_seen_ms ? TIME_CELL(node->last_seen_ms, zone) : NO_CELL, COUNT_CELL(gap_count),
        DECIMAL_CELL(gap_ms, 3), COUNT_CELL(coverage_missing_batches(status.coverage)),
        node->skew_ms == SKEW_UNKNOWN ? NO_CELL : DECIMAL_CELL(node->skew_ms, 3),
        TEXT_CELL(node->version), TEXT_CELL(node->trouble), TIME_CELL(node->added_ms, zone),
        TEXT_CELL(status.has_key ? public_key_format(&status.key).text : ""),
        TEXT_CELL(status.refusal == OUTCOME_ACCEPTED ? "" : outcomes[status.refusal].name),
        TEXT_CELL(status.is_troubled ? "yes" : "no"));
}

static bool list_nodes(Call *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) nodes = store_list_nodes(call->context->store, call_first_text(call));
    for (guint i = 0; i < nodes->len && list_node(call, &g_array_index(nodes, Node, i)); i++)
        continue;
    return true;
}

const Operation nodes_list_operation = {
    .command = "nodes list",
    .summary =
        "List the nodes: when each was last seen, its gaps, its clock skew and its agent's version",
    .method = "GET",
    .route = NODES_ROUTE,
    .roles = FOR_READERS,
    .parameters = (const Parameter[]){{"node", PARAMETER_NAME, "only this node"},
                                      SEARCH("name"),
                                      {"troubled", PARAMETER_SWITCH,
                                       "only the nodes that are silent, cloned or revoked, whose "
                                       "batches are refused, or whose agent reports a problem"},
                                      {0}},
    .columns = columns,
    .handle = list_nodes,
};

static bool list_gaps(Call *call, GError **error)
{
    Node node;
    if (!store_get_node(call->context->store, call_text(call, "node"), &node))
        return fail(error, ERROR_NOT_FOUND, "there is no node \"%s\"; `nodes list` shows the nodes",
                    call_text(call, "node"));
    const Zone *zone = call->context->settings.zone;
    g_autoptr(GArray) coverage = store_list_coverage(call->context->store, node.name);
    g_autoptr(GArray) gaps = gaps_of(call, &node, coverage);
    for (guint i = 0; i < gaps->len; i++) {
        const Gap *gap = &g_array_index(gaps, Gap, i);
        call_cells(call, TIME_CELL(gap->span.from_ms, zone), TIME_CELL(gap->span.to_ms, zone),
                   DECIMAL_CELL(gap->span.to_ms - gap->span.from_ms, 3),
                   TEXT_CELL(gap_cause_names[gap->cause]));
    }
    return true;
}

const Operation nodes_gaps_operation = {
    .command = "nodes gaps",
    .summary = "List the times for which a node has no readings, and why",
    .method = "GET",
    .route = NODES_ROUTE "/{node}/gaps",
    .roles = FOR_READERS,
    .parameters = (const Parameter[]){THE_NODE, {0}},
    .columns = (const Column[]){{"start", COLUMN_TIME},
                                {"end", COLUMN_TIME},
                                {"seconds", COLUMN_DECIMAL},
                                {"cause"},
                                {0}},
    .handle = list_gaps,
};

static bool ask_again(Call *call, GError **error)
{
    const char *node = call_text(call, "node");
    Range range;
    if (!call_range(call, call->context->settings.zone, &range, error))
        return false;
    if (range_is_empty(range))
        return fail(error, ERROR_USAGE, "the range is empty: to must be after from");
    if (!node_ask_again(call->context, node, range, error))
        return false;
    call_say(call,
             "When %s next reports, it will be asked to resend the batches that it still has.",
             node);
    return call_cells(call, TEXT_CELL(node));
}

const Operation nodes_resend_operation = {
    .command = "nodes resend",
    .summary = "Ask a node's agent to send its batches again",
    .method = "POST",
    .route = NODES_ROUTE "/{node}/resend",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_NONE,
    .parameters = (const Parameter[]){THE_NODE, RANGE_FILTER, {0}},
    .columns = name_columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = ask_again,
};

static bool retire_node(Call *call, GError **error)
{
    const char *node = call_text(call, "node");
    if (!node_retire(call->context, node, error))
        return false;
    call_say(call,
             "%s is retired, and its signing keys are revoked. Its leases are billed until you "
             "close them.",
             node);
    return call_cells(call, TEXT_CELL(node));
}

const Operation nodes_retire_operation = {
    .command = "nodes retire",
    .summary = "Retire a node that is gone for good: revoke its signing keys, and stop expecting "
               "it to report",
    .method = "POST",
    .route = NODES_ROUTE "/{node}/retire",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = (const Parameter[]){THE_NODE, {0}},
    .columns = name_columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = retire_node,
};
