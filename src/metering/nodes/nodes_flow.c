#include "metering/nodes/nodes_flow.h"

#include "metering/nodes/coverage.h"
#include "metering/nodes/faults_sql.h"
#include "metering/nodes/inventories_flow.h"
#include "metering/nodes/nodes_sql.h"
#include "metering/nodes/troubles_sql.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/credentials_sql.h"

typedef struct {
    Context *context;
    const char *node;
    const PublicKey *key;
    const char *invitation;
    Range range;
} NodeWork;

static bool spend_invitation(const NodeWork *work, GError **error)
{
    Store *store = work->context->store;
    Credential credential;
    if (!store_get_credential_by_id(store, work->invitation, &credential) ||
        credential.uses_left == 0)
        return fail(error, ERROR_DENIED,
                    "the enrolment credential is used up; create another with `nodes invite`");
    if (*credential.node && !text_equal(credential.node, work->node))
        return fail(error, ERROR_DENIED,
                    "the enrolment credential is for the node %s, and not %s; enrol under that "
                    "name, or create another with `nodes invite`",
                    credential.node, work->node);
    Node known;
    if (!*credential.node && store_get_node(store, work->node, &known) && !known.retired_ms)
        return fail(
            error, ERROR_DENIED,
            "a node named %s is enrolled with another key; use another name, or a credential "
            "from `nodes invite --node`",
            work->node);
    credential.uses_left -= credential.uses_left > 0;
    store_put_credential(store, &credential);
    return true;
}

static void end_key(Context *context, SigningKey key, SigningKeyState state)
{
    if (key.state == SIGNING_KEY_REVOKED || key.state == state)
        return;
    const char *before = NAME_IN(signing_key_state_names, key.state);
    key.state = state;
    key.ended_ms = context->now_ms;
    store_put_signing_key(context->store, &key);
    audit(context, state == SIGNING_KEY_REVOKED ? "key.revoked" : "key.replaced", "node", key.node,
          "key", public_key_format(&key.public_key).text, "before", before, "after",
          signing_key_state_names[state]);
}

static void end_keys(Context *context, const char *node, SigningKeyState state)
{
    g_autoptr(GArray) keys = store_list_signing_keys(context->store, node);
    for (guint i = 0; i < keys->len; i++)
        end_key(context, g_array_index(keys, SigningKey, i), state);
}

static void add_key(Context *context, const char *node, const PublicKey *key)
{
    store_put_signing_key(context->store,
                          &(SigningKey){public_key_id(key), node, *key, context->now_ms});
    audit(context, "node.added", "node", node, "key", public_key_format(key).text);
}

static bool store_new_node(void *data, GError **error)
{
    const NodeWork *work = data;
    Context *context = work->context;
    store_lock(context->store, "keys");
    SigningKey known;
    if (store_get_signing_key(context->store, public_key_id(work->key), &known)) {
        if (!text_equal(known.node, work->node))
            return fail(error, ERROR_CONFLICT,
                        "this signing key belongs to the node %s, so it was copied; each node "
                        "needs a key of its own",
                        known.node);
        return known.state == SIGNING_KEY_ACTIVE ||
               fail(error, ERROR_CONFLICT,
                    "this signing key is revoked or replaced; enrol the node with a new key");
    }
    if (work->invitation && !spend_invitation(work, error))
        return false;
    if (work->invitation)
        end_keys(context, work->node, SIGNING_KEY_REPLACED);
    add_key(context, work->node, work->key);
    Node node = {work->node,    context->now_ms,         .version = "",
                 .trouble = "", .skew_ms = SKEW_UNKNOWN, .resend = NO_TIME};
    store_get_node(context->store, work->node, &node);
    node.retired_ms = 0;
    store_put_node(context->store, &node);
    return true;
}

bool node_add(Context *context, const char *node, const PublicKey *key, const char *invitation,
              GError **error)
{
    if (text_equal(node, SERVER_NODE))
        return fail(error, ERROR_INPUT,
                    "the name " SERVER_NODE
                    " is reserved for the server; give the node another name");
    return store_write(context->store, store_new_node, &(NodeWork){context, node, key, invitation},
                       error);
}

static bool lock_node(Store *store, const char *name, Node *node, GError **error)
{
    store_lock(store, "node %s", name);
    return store_get_node(store, name, node) ||
           fail(error, ERROR_NOT_FOUND, "there is no node \"%s\"; `nodes list` shows the nodes",
                name);
}

static bool store_retirement(void *data, GError **error)
{
    const NodeWork *work = data;
    Context *context = work->context;
    Node node;
    if (!lock_node(context->store, work->node, &node, error))
        return false;
    if (node.retired_ms)
        return true;
    node.retired_ms = context->now_ms;
    store_put_node(context->store, &node);
    audit(context, "node.retired", "node", node.name);
    end_keys(context, node.name, SIGNING_KEY_REVOKED);
    return true;
}

bool node_retire(Context *context, const char *node, GError **error)
{
    return store_write(context->store, store_retirement, &(NodeWork){context, node}, error);
}

static bool store_revocation(void *data, GError **error)
{
    const NodeWork *work = data;
    SigningKey key;
    if (!store_get_signing_key(work->context->store, public_key_id(work->key), &key) ||
        text_equal(key.node, SERVER_NODE))
        return fail(error, ERROR_NOT_FOUND,
                    "no node has the signing key %s; `signing-keys list` shows the keys",
                    public_key_format(work->key).text);
    end_key(work->context, key, SIGNING_KEY_REVOKED);
    return true;
}

bool node_revoke_key(Context *context, const PublicKey *key, GError **error)
{
    return store_write(context->store, store_revocation, &(NodeWork){context, .key = key}, error);
}

bool node_want_again(Store *store, const char *name, Range range, GError **error)
{
    Node node;
    if (!lock_node(store, name, &node, error))
        return false;
    node.resend = range_hull(node.resend, range);
    store_put_node(store, &node);
    return true;
}

static bool store_request(void *data, GError **error)
{
    const NodeWork *work = data;
    const Zone *zone = work->context->settings.zone;
    bool is_all = range_equal(work->range, ALL_TIME);
    Range range = range_overlap(work->range, (Range){INSTANT_MIN_MS, work->context->now_ms});
    audit(work->context, is_all ? "node.asked_for_all" : "node.asked", "node", work->node, "from",
          instant_format(range.from_ms, zone).text, "to",
          instant_format(MAX(range.from_ms, range.to_ms), zone).text);
    return node_want_again(work->context->store, work->node, work->range, error);
}

bool node_ask_again(Context *context, const char *node, Range range, GError **error)
{
    return store_write(context->store, store_request, &(NodeWork){context, node, .range = range},
                       error);
}

bool node_key_signs(Store *store, const SigningKey *key, const BatchHeader *header)
{
    BatchSource source = batch_source_of(header);
    return key->state == SIGNING_KEY_ACTIVE ||
           (key->state == SIGNING_KEY_REPLACED && store_has_later_batch(store, &source));
}

static void rotate_key(Context *context, const BatchHeader *header)
{
    SigningKey key, known;
    store_lock(context->store, "keys");
    if (!store_get_signing_key(context->store, header->key_id, &key) ||
        key.state != SIGNING_KEY_ACTIVE ||
        store_get_signing_key(context->store, public_key_id(&header->successor), &known))
        return;
    add_key(context, header->node, &header->successor);
    end_key(context, key, SIGNING_KEY_REPLACED);
}

/* The gap that ends as a new coverage interval starts, if the agent may still have batches of it.
 */
static Range gap_before(Store *store, const BatchHeader *header)
{
    g_autoptr(GArray) coverage = store_list_coverage(store, header->node);
    g_autoptr(GArray) gaps = coverage_gaps(coverage, 0);
    for (guint i = 0; i < gaps->len; i++) {
        const Gap *gap = &g_array_index(gaps, Gap, i);
        if (gap->span.to_ms == header->covers.from_ms && gap->cause != GAP_NOT_READ)
            return gap->span;
    }
    bool lacks_start = coverage->len == 1 && header->sequence > 1;
    return lacks_start ? (Range){INSTANT_MIN_MS, header->covers.from_ms} : NO_TIME;
}

bool node_store_readings(Store *store, const Batch *batch, int64_t arrived_ms)
{
    const BatchHeader *header = &batch->header;
    for (guint i = 0; i < batch->records->len; i++)
        if (g_array_index(batch->records, Record, i).type == RECORD_FAULT)
            store_add_fault(store, &(DeviceFault){header->node,
                                                  g_array_index(batch->records, Record, i).fault});
    return store_add_coverage(store,
                              &(CoverageInterval){batch_source_of(header),
                                                  header->covers,
                                                  {arrived_ms, arrived_ms},
                                                  header->boot,
                                                  header->signs_off && !header->has_successor});
}

static Range remember_batch(Context *context, const Batch *batch, int64_t arrived_ms)
{
    if (batch->header.has_successor)
        rotate_key(context, &batch->header);
    return node_store_readings(context->store, batch, arrived_ms)
               ? NO_TIME
               : gap_before(context->store, &batch->header);
}

static void remember_troubles(Store *store, const char *node, const char *unread,
                              int64_t arrived_ms)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(1024);
    g_autoptr(GArray) troubles = trouble_report_parse(unread, strings);
    for (guint i = 0; i < troubles->len; i++)
        store_add_trouble(store, &(NodeTrouble){node,
                                                g_array_index(troubles, ReportedTrouble, i),
                                                {arrived_ms, arrived_ms + 1}});
}

Range node_heard(Context *context, const Batch *batch, AgentReport agent_report, int64_t arrived_ms)
{
    Node node;
    if (!lock_node(context->store, batch->header.node, &node, NULL))
        return NO_TIME;
    Range resend = range_hull(node.resend, remember_batch(context, batch, arrived_ms));
    if (agent_report.unread)
        remember_troubles(context->store, node.name, agent_report.unread, arrived_ms);
    inventory_remember(context->store, &node, batch, agent_report.inventory);
    node.resend = NO_TIME;
    node.last_seen_ms = MAX(node.last_seen_ms, arrived_ms);
    node.version = batch->header.sender;
    node.trouble = agent_report.trouble;
    node.skew_ms = agent_report.skew_ms;
    store_put_node(context->store, &node);
    return resend;
}
