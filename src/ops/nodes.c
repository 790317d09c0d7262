#include "ops/call.h"
#include "record/outcome.h"
#include "store/credentials.h"
#include "store/evidence.h"

static bool add_node(Call *call, GError **error)
{
    const char *node = call_text(call, "node");
    const PublicKey *key = &call_argument(call, "key")->public_key;
    if (!access_add_node(call->context, node, key, error))
        return false;
    call_say(call, "Batches that %s signs with this key are now accepted.", node);
    return call_cells(call, TEXT_CELL(node), TEXT_CELL(public_key_format(key).text));
}

static const Parameter add_parameters[] = {
    {"node", PARAMETER_NAME, "its name, as `gpumeter-agent key` prints it", .required = true,
     .positional = true},
    {"key", PARAMETER_PUBLIC_KEY, "its public key, from the same line", .required = true,
     .positional = true},
    {0},
};

const Operation nodes_add_operation = {
    .command = "nodes add",
    .summary = "Accept batches from a node's agent",
    .method = "POST",
    .route = "/api/v1/nodes",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = add_parameters,
    .columns = (const Column[]){{"node"}, {"key"}, {0}},
    .shown = SHOWN_AS_NOTE,
    .handle = add_node,
};

static const Column columns[] = {
    {"node"}, {"added", COLUMN_TIME}, {"last_seen", COLUMN_TIME}, {"key"}, {0},
};

static bool list_nodes(Call *call, GError **error G_GNUC_UNUSED)
{
    Store *store = call->context->store;
    const Zone *zone = call->context->settings.zone;
    g_autoptr(GArray) keys = store_list_signing_keys(store);
    for (guint i = 0; i < keys->len; i++) {
        const SigningKey *key = &g_array_index(keys, SigningKey, i);
        IntakeCount accepted =
            store_get_intake_count(store, key->node, outcomes[OUTCOME_ACCEPTED].name);
        call_cells(call, TEXT_CELL(key->node), TIME_CELL(key->added_ms, zone),
                   accepted.count ? TIME_CELL(accepted.last_ms, zone) : NO_CELL,
                   TEXT_CELL(public_key_format(&key->public_key).text));
    }
    return true;
}

const Operation nodes_list_operation = {
    .command = "nodes list",
    .summary = "List the keys that sign evidence, the server's own included",
    .method = "GET",
    .route = "/api/v1/nodes",
    .roles = FOR_READERS,
    .columns = columns,
    .handle = list_nodes,
};
