#include "notify/hook_call.h"

#include <curl/curl.h>
#include <inttypes.h>
#include <jansson.h>
#include <signal.h>

#include "base/host.h"

#define WEBHOOK_MAX_MS (15 * SECOND_MS)

/* It is worked out when it is needed, so that a copy of the database cannot sign. */
static Digest key_of(const Hook *hook, const Signer *signer)
{
    g_autofree char *purpose = g_strdup_printf("hook %" PRId64, hook->salt);
    return digest_of((Blob){signer->secret, sizeof signer->secret}, blob_of_text(purpose));
}

ShortText hook_secret(const Hook *hook, const Signer *signer)
{
    Digest key = key_of(hook, signer);
    g_autofree char *base64 = g_base64_encode(key.bytes, sizeof key.bytes);
    ShortText secret;
    g_snprintf(secret.text, sizeof secret.text, "whsec_%s", base64);
    return secret;
}

bool hook_check(const Hook *hook, GError **error)
{
    if (*hook->command)
        return (g_file_test(hook->command, G_FILE_TEST_IS_REGULAR) &&
                g_file_test(hook->command, G_FILE_TEST_IS_EXECUTABLE)) ||
               fail(error, ERROR_INPUT,
                    "%s is not a program that can be run; it takes no arguments", hook->command);
    g_autoptr(GUri) uri = g_uri_parse(hook->url, G_URI_FLAGS_NONE, NULL);
    return (uri && !text_is_empty(g_uri_get_host(uri)) &&
            (text_equal(g_uri_get_scheme(uri), "http") ||
             text_equal(g_uri_get_scheme(uri), "https"))) ||
           fail(error, ERROR_INPUT, "url is not one such as https://rentals.example.com/gpumeter");
}

static char *signature_of(const Hook *hook, const Message *message, const Signer *signer,
                          int64_t now_seconds)
{
    Digest key = key_of(hook, signer), signature;
    g_autofree char *content =
        g_strdup_printf("%s.%" PRId64 ".%s", message->id, now_seconds, message->body);
    GHmac *hmac = g_hmac_new(G_CHECKSUM_SHA256, key.bytes, sizeof key.bytes);
    g_hmac_update(hmac, (const guchar *)content, -1);
    g_hmac_get_digest(hmac, signature.bytes, &(gsize){sizeof signature.bytes});
    g_hmac_unref(hmac);
    return g_base64_encode(signature.bytes, sizeof signature.bytes);
}

static size_t discard(char *data G_GNUC_UNUSED, size_t size, size_t count,
                      void *context G_GNUC_UNUSED)
{
    return size * count;
}

static bool post(const Hook *hook, const Message *message, const Signer *signer,
                 int64_t now_seconds, GError **error)
{
    g_autofree char *signature = signature_of(hook, message, signer, now_seconds);
    g_autofree char *text = g_strdup_printf(
        "Content-Type: application/json\nwebhook-id: %s\nwebhook-timestamp: %" PRId64
        "\nwebhook-signature: v1,%s",
        message->id, now_seconds, signature);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    struct curl_slist *headers = NULL;
    for (char **line = lines; *line; line++)
        headers = curl_slist_append(headers, *line);

    CURL *transfer = curl_easy_init();
    g_autoptr(GUri) uri = g_uri_parse(hook->url, G_URI_FLAGS_NONE, NULL);
    if (uri && g_uri_get_host(uri) && host_is_loopback(g_uri_get_host(uri)))
        curl_easy_setopt(transfer, CURLOPT_PROXY, "");
    curl_easy_setopt(transfer, CURLOPT_URL, hook->url);
    curl_easy_setopt(transfer, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(transfer, CURLOPT_USERAGENT, "gpumeter/" VERSION);
    curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(transfer, CURLOPT_POSTFIELDS, message->body);
    curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(transfer, CURLOPT_TIMEOUT_MS, (long)WEBHOOK_MAX_MS);
    CURLcode result = curl_easy_perform(transfer);
    long status = 0;
    curl_easy_getinfo(transfer, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(transfer);
    curl_slist_free_all(headers);
    if (result != CURLE_OK)
        return fail(error, ERROR_SYSTEM, "%s", curl_easy_strerror(result));
    return status / 100 == 2 || fail(error, ERROR_SYSTEM, "it answered %ld", status);
}

/* A server blocks and ignores signals that its children need. */
static void restore_signals(gpointer data G_GNUC_UNUSED)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
}

static char **environment_for(const Message *message)
{
    json_auto_t *body = json_loads(message->body, 0, NULL);
    const json_t *owners = json_object_get(json_object_get(body, "data"), "owners");
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(owners); i++)
        g_string_append_printf(lines, "%s%s", i ? "\n" : "",
                               json_string_value(json_array_get(owners, i)));
    char **environment = g_environ_setenv(g_get_environ(), "GPUMETER_EVENT", message->type, true);
    environment = g_environ_setenv(environment, "GPUMETER_TENANT", message->tenant, true);
    environment = g_environ_setenv(environment, "GPUMETER_OWNERS", lines->str, true);
    return g_environ_setenv(environment, "GPUMETER_MESSAGE", message->body, true);
}

static bool run(const Hook *hook, const Message *message, GError **error)
{
    const char *words[] = {"timeout", "--kill-after=5", "60", hook->command, NULL};
    g_auto(GStrv) environment = environment_for(message);
    int status = 0;
    return g_spawn_sync(NULL, (char **)words, environment,
                        G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, restore_signals, NULL,
                        NULL, NULL, &status, error) &&
           g_spawn_check_wait_status(status, error);
}

bool hook_call(const Hook *hook, const Message *message, const Signer *signer, int64_t now_ms,
               GError **error)
{
    return *hook->command ? run(hook, message, error)
                          : post(hook, message, signer, now_ms / SECOND_MS, error);
}
