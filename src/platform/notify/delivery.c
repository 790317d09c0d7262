#include "platform/notify/delivery.h"

#include <inttypes.h>
#include <sodium.h>

#include "base/host.h"
#include "model/words.h"
#include "platform/notify/attempt.h"

/* A hook's keys are derived from the server's key, so that a copy of the database has no secret.
 * The purposes are part of the stored format. */
static Digest key_for(const char *purpose, const Hook *hook, const Signer *signer)
{
    g_autofree char *name = g_strdup_printf("%s %" PRId64, purpose, hook->salt);
    return digest_of((Blob){signer->secret, sizeof signer->secret}, blob_of_text(name));
}

ShortText delivery_secret(const Hook *hook, const Signer *signer)
{
    Digest key = key_for("hook", hook, signer);
    g_autofree char *base64 = g_base64_encode(key.bytes, sizeof key.bytes);
    ShortText secret;
    g_snprintf(secret.text, sizeof secret.text, "whsec_%s", base64);
    return secret;
}

enum {
    NONCE_BYTES = crypto_secretbox_NONCEBYTES,
    ENCRYPTION_BYTES = NONCE_BYTES + crypto_secretbox_MACBYTES,
};

char *delivery_encrypt_secret(const Hook *hook, const Signer *signer, const char *secret)
{
    if (!*secret)
        return g_strdup("");
    size_t size = strlen(secret);
    g_autofree guchar *box = g_malloc(ENCRYPTION_BYTES + size);
    randombytes_buf(box, NONCE_BYTES);
    crypto_secretbox_easy(box + NONCE_BYTES, (const guchar *)secret, size, box,
                          key_for("seal", hook, signer).bytes);
    return g_base64_encode(box, ENCRYPTION_BYTES + size);
}

/* Returns NULL if the stored secret was altered. */
static char *decrypt_secret(const Hook *hook, const Signer *signer, const char *encrypted)
{
    gsize size = 0;
    g_autofree guchar *box = g_base64_decode(encrypted, &size);
    g_autofree char *secret = g_malloc0(size + 1);
    bool is_sound =
        size == 0 ||
        (size >= ENCRYPTION_BYTES &&
         crypto_secretbox_open_easy((guchar *)secret, box + NONCE_BYTES, size - NONCE_BYTES, box,
                                    key_for("seal", hook, signer).bytes) == 0);
    return is_sound ? g_steal_pointer(&secret) : NULL;
}

bool delivery_check_recipient(const Hook *hook, const char *recipient, GError **error)
{
    if (!hook_needs_recipient(hook))
        return true;
    g_autofree char *address =
        (hook->kind == HOOK_SMTP ? mail_address : sms_phone_number)(recipient, error);
    return address != NULL;
}

static bool check_url(const Hook *hook, GError **error)
{
    bool is_mail = hook->kind == HOOK_SMTP;
    const char *plain = is_mail ? "smtp" : "http", *secure = is_mail ? "smtps" : "https";
    g_autoptr(GUri) uri = g_uri_parse(hook->url, G_URI_FLAGS_NONE, NULL);
    /* The errors do not quote the URL, since it may contain a secret. */
    if (!uri || text_is_empty(g_uri_get_host(uri)) ||
        !(text_equal(g_uri_get_scheme(uri), plain) || text_equal(g_uri_get_scheme(uri), secure)))
        return fail(error, ERROR_INPUT, "the url has the wrong form; give one such as %s",
                    is_mail ? "smtp://mail.example.com:587 or smtps://mail.example.com"
                            : "https://rentals.example.com/gpumeter");
    if (is_mail && g_uri_get_userinfo(uri))
        return fail(
            error, ERROR_INPUT,
            "the url contains a login; give the login and its secret as parameters of their own");
    bool is_unencrypted = text_equal(g_uri_get_scheme(uri), plain) && (!is_mail || hook->is_plain);
    return !*hook->login || !is_unencrypted || host_is_loopback(g_uri_get_host(uri)) ||
           fail(error, ERROR_INPUT,
                "a login goes only over TLS, and the connection to %s would have none; %s",
                g_uri_get_host(uri),
                is_mail ? "use smtps://, or leave TLS on" : "use an https:// url");
}

bool delivery_check_hook(const Hook *hook, GError **error)
{
    if (hook->kind == HOOK_COMMAND)
        return (g_file_test(hook->command, G_FILE_TEST_IS_REGULAR) &&
                g_file_test(hook->command, G_FILE_TEST_IS_EXECUTABLE)) ||
               fail(error, ERROR_INPUT,
                    "%s is not a program that can be run; give the path of an executable file, "
                    "with no arguments",
                    hook->command);
    if (*hook->certificates && !g_file_test(hook->certificates, G_FILE_TEST_IS_REGULAR))
        return fail(error, ERROR_INPUT,
                    "there is no file %s; give the path of a PEM file of certificates",
                    hook->certificates);
    return check_url(hook, error) &&
           (hook->kind != HOOK_SMTP || delivery_check_recipient(hook, hook->sender, error));
}

static bool decrypt_text(const Hook *hook, const Signer *signer, json_t *data)
{
    g_autofree char *text = decrypt_secret(hook, signer, words_argument(data, ENCRYPTED_TEXT));
    json_object_del(data, ENCRYPTED_TEXT);
    return text && json_object_set_new(data, "text", json_string(text)) == 0;
}

/* A spam filter's refusal may quote a link, and viewers can read the refusal. */
static bool hide_secrets(GError **error)
{
    g_autoptr(GRegex) secrets = g_regex_new("[0-9a-fA-F]{16,}", G_REGEX_RAW, 0, NULL);
    if (error && *error) {
        g_autofree char *said = (*error)->message;
        (*error)->message = g_regex_replace_literal(secrets, said, -1, 0, "...", 0, NULL);
    }
    return false;
}

bool delivery_attempt(const Hook *hook, const Message *message, const Signer *signer,
                      int64_t now_ms, Refusal *refusal, GError **error)
{
    static bool (*const senders[])(const Attempt *, GError **) = {
        [HOOK_WEBHOOK] = attempt_webhook,  [HOOK_COMMAND] = attempt_command,
        [HOOK_SMTP] = attempt_mail,        [HOOK_TWILIO] = attempt_twilio,
        [HOOK_SLACK] = attempt_slack,      [HOOK_FEISHU] = attempt_feishu,
        [HOOK_DINGTALK] = attempt_dingtalk};
    *refusal = (Refusal){0};
    g_autofree char *secret = decrypt_secret(hook, signer, hook->encrypted_secret);
    if (!secret || (size_t)hook->kind >= G_N_ELEMENTS(senders))
        return fail(error, ERROR_SYSTEM, "the stored hook is damaged; add it again");
    json_auto_t *body = json_loads(message->body, 0, NULL);
    json_t *data = json_object_get(body, "data");
    bool has_secret = json_object_get(data, ENCRYPTED_TEXT) != NULL;
    if (has_secret && !decrypt_text(hook, signer, data)) {
        refusal->is_permanent = true;
        return fail(error, ERROR_SYSTEM, "the stored message is damaged");
    }
    if (!delivery_check_recipient(hook, words_argument(data, "recipient"), error)) {
        refusal->is_permanent = true;
        return false;
    }
    g_autofree char *decrypted = has_secret ? json_dumps(body, JSON_COMPACT) : NULL;
    Message sent = *message;
    sent.body = has_secret ? decrypted : message->body;
    return senders[hook->kind](&(Attempt){hook, &sent, data, key_for("hook", hook, signer), secret,
                                          now_ms, refusal},
                               error) ||
           (has_secret && hide_secrets(error));
}
