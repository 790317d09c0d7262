/* Who may use the API and the console. There are three kinds of credential.
 *
 * A bearer credential is for programs, and lasts until it expires or is revoked. A link is for a
 * person: it lasts minutes, and is exchanged once for a login. A login lives in a browser's
 * cookie for 12 hours. A link or a login that was made with a credential ends when that
 * credential does. Only a digest of each secret is stored. */
#pragma once

#include "platform/kernel/caller.h"
#include "platform/kernel/context.h"
#include "platform/kernel/credentials_sql.h"

#define LOGIN_LENGTH_MS (12 * HOUR_MS)

/* Takes the credential's kind, role and limits. Returns the secret, which the caller frees. */
MUST_USE char *access_create_credential(Context *context, Credential credential, GError **error);

/* The same inside a write transaction. */
char *access_add_credential(Context *context, Credential credential);

bool access_is_console_url(const char *url);

/* The caller frees the link. Its secret comes after the #, which a browser sends to no server and
 * no proxy. */
char *access_link_url(const char *console_url, const char *secret);

/* Starts a login for a caller with a bearer credential, or with a link, which is then used up.
 * Returns the login's secret, which the caller frees. */
MUST_USE char *access_start_login(Context *context, const Caller *caller, GError **error);

MUST_USE bool access_revoke_credential(Context *context, const char *id, GError **error);
MUST_USE bool access_end_login(Context *context, const Caller *caller, GError **error);

/* When a credential ends: the earliest end of it and its parents. Call it inside a transaction. */
int64_t access_end_ms(Store *store, const Credential *credential);

/* Whether the caller has a tenant's bearer credential, or a login that was started with one. Call
 * it inside a transaction. */
bool access_stems_from_tenant_credential(Store *store, const Caller *caller);

MUST_USE bool access_identify(Context *context, const char *secret, Caller *caller, GError **error);
