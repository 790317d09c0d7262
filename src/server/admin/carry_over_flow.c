#include "server/admin/carry_over_flow.h"

#include "accounts/receivables/account_status_flow.h"
#include "accounts/receivables/api_keys_flow.h"
#include "accounts/receivables/document_numbers_sql.h"
#include "accounts/receivables/label_suspensions_sql.h"
#include "accounts/receivables/wallets_sql.h"
#include "metering/nodes/nodes_sql.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/caller.h"
#include "platform/kernel/credentials_sql.h"
#include "platform/kernel/known_time_sql.h"
#include "platform/notify/raise_finding_flow.h"
#include "platform/tenants/tenants_sql.h"

/* One that the backup lacks is stored too, if it has ended. A newer backup may be restored next. */
static void carry_credential(Context *context, const Credential *latest)
{
    Credential credential;
    if (!store_get_credential(context->store, latest->digest, &credential)) {
        if (latest->kind == CREDENTIAL_BEARER && latest->expires_ms <= context->now_ms)
            store_put_credential(context->store, latest);
        return;
    }
    if (latest->kind == CREDENTIAL_BEARER && latest->expires_ms < credential.expires_ms)
        audit(context, "access_token.revoked", "id", credential.id, "before", "active", "after",
              "revoked");
    credential.expires_ms = MIN(credential.expires_ms, latest->expires_ms);
    credential.uses_left = MIN(credential.uses_left, latest->uses_left);
    store_put_credential(context->store, &credential);
}

static void carry_credentials(Context *context, Store *replaced)
{
    g_autoptr(GArray) restored = store_list_credentials(context->store),
                      latest = store_list_credentials(replaced);
    for (guint i = 0; i < latest->len; i++)
        carry_credential(context, &g_array_index(latest, Credential, i));
    /* A link or a login is removed once it has ended. */
    for (guint i = 0; i < restored->len; i++) {
        Credential login = g_array_index(restored, Credential, i);
        if (login.kind == CREDENTIAL_BEARER ||
            store_get_credential(replaced, login.digest, &(Credential){0}))
            continue;
        login.expires_ms = 0;
        store_put_credential(context->store, &login);
    }
}

/* A key that was only replaced is left active, so that its agent can send its batches again. */
static void carry_signing_key(Context *context, const SigningKey *latest)
{
    SigningKey key = {.state = SIGNING_KEY_ACTIVE};
    bool is_known = store_get_signing_key(context->store, latest->key_id, &key);
    if (latest->state != SIGNING_KEY_REVOKED || key.state == SIGNING_KEY_REVOKED)
        return;
    ShortText hex = public_key_format(&latest->public_key);
    if (!is_known)
        audit(context, "node.added", "node", latest->node, "key", hex.text);
    store_put_signing_key(context->store, latest);
    audit(context, "key.revoked", "node", latest->node, "key", hex.text, "before",
          NAME_IN(signing_key_state_names, key.state), "after",
          signing_key_state_names[SIGNING_KEY_REVOKED]);
}

static void carry_retirement(Context *context, Store *replaced, const char *name)
{
    Node node, latest;
    if (!store_get_node(replaced, name, &latest) || !latest.retired_ms ||
        !store_get_node(context->store, name, &node) || node.retired_ms)
        return;
    node.retired_ms = latest.retired_ms;
    store_put_node(context->store, &node);
    audit(context, "node.retired", "node", name);
}

static void carry_signing_keys(Context *context, Store *replaced)
{
    g_autoptr(GArray) keys = store_list_signing_keys(replaced, NULL);
    for (guint i = 0; i < keys->len; i++) {
        carry_signing_key(context, &g_array_index(keys, SigningKey, i));
        carry_retirement(context, replaced, g_array_index(keys, SigningKey, i).node);
    }
}

static void carry_freezes(Context *context, Store *replaced)
{
    lock_findings(context->store);
    g_autoptr(GArray) tenants = store_list_limited_tenants(replaced);
    for (guint i = 0; i < tenants->len; i++) {
        const char *tenant = g_array_index(tenants, const char *, i);
        if (!store_get_conditions(replaced, tenant).since_ms[CONDITION_FROZEN])
            continue;
        if (store_ensure_tenant(context->store, tenant))
            audit(context, "tenant.created", "tenant", tenant);
        account_status_freeze(context, tenant, true, 0);
    }
}

static void carry_key_freezes(Context *context, Store *replaced)
{
    g_autoptr(GArray) all = store_list_label_suspensions(replaced, NULL);
    for (guint i = 0; i < all->len; i++) {
        const LabelSuspension *each = &g_array_index(all, LabelSuspension, i);
        if (!label_suspension_is_freeze(each))
            continue;
        if (store_ensure_tenant(context->store, each->tenant))
            audit(context, "tenant.created", "tenant", each->tenant);
        api_key_freeze(context, *each);
    }
}

void carry_over(Context *restored, Store *replaced)
{
    store_continue_numbers(restored->store, replaced);
    store_put_known_time(restored->store, store_get_known_time(replaced));
    carry_credentials(restored, replaced);
    carry_signing_keys(restored, replaced);
    carry_freezes(restored, replaced);
    carry_key_freezes(restored, replaced);
}
