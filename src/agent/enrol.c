#include "agent/enrol.h"

#include "agent/client.h"
#include "agent/identity.h"
#include "base/log.h"
#include "record/outcome.h"

#include <jansson.h>

enum {
    STATUS_CONFLICT = 409
};

bool enrol_read_token(Options *options, GError **error)
{
    if (!options->token && options->token_file &&
        !g_file_get_contents(options->token_file, &options->token, NULL, error))
        return false;
    if (options->token)
        g_strstrip(options->token);
    return (!text_is_empty(options->token) &&
            strspn(options->token, G_CSET_a_2_z G_CSET_DIGITS "_") == strlen(options->token)) ||
           fail(
               error, ERROR_USAGE,
               "enrolling needs --token or --token-file, with what `gpumeter nodes invite` prints");
}

static bool offer(const Options *options, const char *key_file, long *status, GError **error)
{
    g_autoptr(Client) client = client_of_server(options, NODES_ROUTE, error);
    Signer signer;
    if (!client || !identity_load(options, key_file, &signer, error))
        return false;
    json_auto_t *request = json_pack("{ss ss}", "node", options->node, "key",
                                     public_key_format(&signer.public_key).text);
    g_autofree char *body = json_dumps(request, 0);
    g_autofree char *authorization = g_strconcat("Authorization: Bearer ", options->token, NULL);
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    headers = curl_slist_append(headers, authorization);
    curl_easy_setopt(client->transfer, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(client->transfer, CURLOPT_POSTFIELDS, body);
    CURLcode result = curl_easy_perform(client->transfer);
    curl_slist_free_all(headers);
    return client_check_reply(client, result, status, error);
}

bool enrol(const Options *options, GError **error)
{
    long status = 0;
    g_autoptr(GError) refusal = NULL;
    if (!offer(options, KEY_FILE, &status, &refusal)) {
        if (status != STATUS_CONFLICT) {
            g_propagate_error(error, g_steal_pointer(&refusal));
            return false;
        }
        log_line("%s; making a new one", refusal->message);
        if (!offer(options, OFFERED_KEY_FILE, &status, error) ||
            !identity_adopt(options, OFFERED_KEY_FILE, error))
            return false;
    }
    if (!options_save(options, error))
        return false;
    log_line("%s is enrolled with %s", options->node, options->server);
    return true;
}
