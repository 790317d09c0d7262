/* The life cycle of a node and its signing keys. Each function that takes a Context and an error is
 * a transaction, and safe to repeat. */
#pragma once

#include "platform/kernel/context.h"
#include "platform/kernel/credentials_sql.h"
#include "record/batch.h"

/* Lets this key sign readings in the node's name. `invitation` is the id of the credential that an
 * agent enrols with, or NULL for an operator, who may also add a key to a node that has one. */
MUST_USE bool node_add(Context *context, const char *node, const PublicKey *key,
                       const char *invitation, GError **error);

/* Revokes the node's signing keys, and stops expecting batches from it. */
MUST_USE bool node_retire(Context *context, const char *node, GError **error);

MUST_USE bool node_revoke_key(Context *context, const PublicKey *key, GError **error);

/* Makes the reply to the node's next batch ask it to send the batches of this time again. */
MUST_USE bool node_ask_again(Context *context, const char *node, Range range, GError **error);

/* The same, inside the caller's transaction. */
MUST_USE bool node_want_again(Store *store, const char *name, Range range, GError **error);

/* Whether the signing key may still sign this batch. A key that was replaced may sign only batches
 * that come before its run's last stored one. */
MUST_USE bool node_key_signs(Store *store, const SigningKey *key, const BatchHeader *header);

/* What an agent reports in the headers of its request, which are not signed. */
typedef struct {
    int64_t skew_ms;
    const char *trouble;
    const char *unread;    /* the value of UNREAD_HEADER, or NULL */
    const char *inventory; /* the value of INVENTORY_HEADER, or NULL */
} AgentReport;

/* Updates the node for a batch that has just been stored. Returns the time whose batches the agent
 * should send again. */
Range node_heard(Context *context, const Batch *batch, AgentReport agent_report,
                 int64_t arrived_ms);

/* Stores a batch's faults and coverage. Returns whether it continues a coverage interval. */
bool node_store_readings(Store *store, const Batch *batch, int64_t arrived_ms);
