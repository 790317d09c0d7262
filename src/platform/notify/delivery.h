/* One attempt to deliver a message to a hook. */
#pragma once

#include "platform/notify/refusal.h"
#include "record/signing.h"

/* No attempt takes longer. */
#define HOOK_CALL_MAX_MS (70 * SECOND_MS)

/* The key with which a webhook's messages are signed, as Standard Webhooks spells it. */
ShortText delivery_secret(const Hook *hook, const Signer *signer);

/* Returns a password in its stored form, which only the server's key can decrypt. The caller frees
 * it. */
char *delivery_encrypt_secret(const Hook *hook, const Signer *signer, const char *secret);

/* A message whose text has a secret carries it in that form, as this member of its data. */
#define ENCRYPTED_TEXT "encrypted_text"

MUST_USE bool delivery_check_hook(const Hook *hook, GError **error);
MUST_USE bool delivery_check_recipient(const Hook *hook, const char *recipient, GError **error);

/* True once the hook has confirmed it. Otherwise the refusal says whether to try again. */
MUST_USE bool delivery_attempt(const Hook *hook, const Message *message, const Signer *signer,
                               int64_t now_ms, Refusal *refusal, GError **error);
