#include "agent/uplink.h"

#include "agent/client.h"
#include "model/name.h"

#include <inttypes.h>

struct Uplink {
    CURLM *transfers;
    Client *client;
    struct curl_slist *headers;
    GBytes *batch;
};

Uplink *uplink_new(const Options *options, GError **error)
{
    Client *client = client_of_server(options, BATCH_ROUTE, error);
    if (!client)
        return NULL;
    Uplink *uplink = g_new(Uplink, 1);
    *uplink = (Uplink){curl_multi_init(), client};
    return uplink;
}

static void end_transfer(Uplink *uplink)
{
    curl_multi_remove_handle(uplink->transfers, uplink->client->transfer);
    g_clear_pointer(&uplink->headers, curl_slist_free_all);
    g_clear_pointer(&uplink->batch, g_bytes_unref);
}

void uplink_free(Uplink *uplink)
{
    end_transfer(uplink);
    client_free(uplink->client);
    curl_multi_cleanup(uplink->transfers);
    g_free(uplink);
}

static struct curl_slist *headers_of(int64_t wall_ms, const char *trouble)
{
    g_autofree char *clock = g_strdup_printf(CLOCK_HEADER ": %" PRId64, wall_ms);
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: " BATCH_MEDIA_TYPE);
    headers = curl_slist_append(headers, clock);
    if (!trouble)
        return headers;
    g_autofree char *start = g_strndup(trouble, NAME_BYTES_MAX - 8);
    g_autofree char *valid = g_utf8_make_valid(start, -1);
    g_autofree char *escaped = g_uri_escape_string(valid, NULL, false);
    g_autofree char *header = g_strconcat(TROUBLE_HEADER ": ", escaped, NULL);
    return curl_slist_append(headers, header);
}

void uplink_send(Uplink *uplink, GBytes *batch, int64_t wall_ms, const char *trouble)
{
    g_assert(!uplink->batch);
    uplink->batch = g_bytes_ref(batch);
    uplink->headers = headers_of(wall_ms, trouble);
    g_string_truncate(uplink->client->body, 0);
    gsize size = 0;
    const void *data = g_bytes_get_data(batch, &size);
    CURL *transfer = uplink->client->transfer;
    curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, uplink->headers);
    curl_easy_setopt(transfer, CURLOPT_POSTFIELDS, data ? data : "");
    curl_easy_setopt(transfer, CURLOPT_POSTFIELDSIZE, (long)size);
    curl_multi_add_handle(uplink->transfers, transfer);
}

static const char *header_of(const Uplink *uplink, const char *name)
{
    struct curl_header *header = NULL;
    curl_easy_header(uplink->client->transfer, name, 0, CURLH_HEADER, -1, &header);
    return header ? header->value : "";
}

static Answer read_answer(const Uplink *uplink)
{
    const char *outcome = header_of(uplink, OUTCOME_HEADER);
    Answer answer = {advice_for(outcome), text_equal(outcome, outcomes[OUTCOME_UNKNOWN_NODE].name)};
    g_ascii_string_to_signed(header_of(uplink, SKEW_HEADER), 10, -INSTANT_MAX_MS, INSTANT_MAX_MS,
                             &answer.skew_ms, NULL);
    char *rest = NULL;
    answer.resend.from_ms = g_ascii_strtoll(header_of(uplink, RESEND_HEADER), &rest, 10);
    answer.resend.to_ms = g_ascii_strtoll(rest, NULL, 10);
    return answer;
}

bool uplink_wait(Uplink *uplink, int64_t timeout_ms, Answer *answer, GError **trouble)
{
    int count = 0;
    curl_multi_perform(uplink->transfers, &count);
    const CURLMsg *ended = curl_multi_info_read(uplink->transfers, &count);
    if (!ended) {
        curl_multi_poll(uplink->transfers, NULL, 0, (int)timeout_ms, NULL);
        return false;
    }
    *answer = ended->data.result == CURLE_OK ? read_answer(uplink) : (Answer){ADVICE_RETRY};
    long status;
    if (answer->advice != ADVICE_DISCARD)
        client_check_reply(uplink->client, ended->data.result, &status, trouble);
    end_transfer(uplink);
    return true;
}
