#include "agent/uplink.h"

#include "base/text.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <jansson.h>

enum {
    CONNECT_SECONDS_MAX = 10,
    TRANSFER_SECONDS_MAX = 60,
    REPLY_BYTES_MAX = 4096
};

struct Uplink {
    CURLM *transfers;
    CURL *transfer;
    struct curl_slist *headers;
    GBytes *batch;
    GString *reply;
};

static size_t keep_reply(char *data, size_t size, size_t count, void *reply)
{
    if (((GString *)reply)->len < REPLY_BYTES_MAX)
        g_string_append_len(reply, data, (gssize)(size * count));
    return size * count;
}

static bool is_loopback(const char *host)
{
    struct in_addr address;
    return text_equal(host, "localhost") || text_equal(host, "::1") ||
           (inet_pton(AF_INET, host, &address) == 1 &&
            ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
}

static bool check_url(const char *url, bool allow_plain_http, bool *is_local, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    bool is_plain = uri && text_equal(g_uri_get_scheme(uri), "http");
    if (!uri || text_is_empty(g_uri_get_host(uri)) ||
        (!is_plain && !text_equal(g_uri_get_scheme(uri), "https")))
        return fail(error, ERROR_USAGE, "--server needs a URL, such as https://meter.example.com");
    *is_local = is_loopback(g_uri_get_host(uri));
    return !is_plain || *is_local || allow_plain_http ||
           fail(error, ERROR_USAGE,
                "over plain HTTP, others on the network can read batches and fake the server's "
                "replies; use https, or give --allow-plain-http");
}

Uplink *uplink_new(const char *server_url, bool allow_plain_http, GError **error)
{
    bool is_local = false;
    if (!check_url(server_url, allow_plain_http, &is_local, error))
        return NULL;
    g_autofree char *url = g_build_path("/", server_url, BATCH_ROUTE, NULL);
    Uplink *uplink = g_new(Uplink, 1);
    *uplink = (Uplink){curl_multi_init(), curl_easy_init(),
                       curl_slist_append(NULL, "Content-Type: " BATCH_MEDIA_TYPE),
                       .reply = g_string_new(NULL)};
    CURL *transfer = uplink->transfer;
    curl_easy_setopt(transfer, CURLOPT_URL, url);
    curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, uplink->headers);
    curl_easy_setopt(transfer, CURLOPT_USERAGENT, "gpumeter-agent/" VERSION);
    curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, keep_reply);
    curl_easy_setopt(transfer, CURLOPT_WRITEDATA, uplink->reply);
    curl_easy_setopt(transfer, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS_MAX);
    curl_easy_setopt(transfer, CURLOPT_TIMEOUT, (long)TRANSFER_SECONDS_MAX);
    if (is_local)
        curl_easy_setopt(transfer, CURLOPT_PROXY, "");
    return uplink;
}

void uplink_free(Uplink *uplink)
{
    curl_multi_remove_handle(uplink->transfers, uplink->transfer);
    curl_easy_cleanup(uplink->transfer);
    curl_multi_cleanup(uplink->transfers);
    curl_slist_free_all(uplink->headers);
    g_clear_pointer(&uplink->batch, g_bytes_unref);
    g_string_free(uplink->reply, true);
    g_free(uplink);
}

void uplink_send(Uplink *uplink, GBytes *batch)
{
    g_assert(!uplink->batch);
    uplink->batch = g_bytes_ref(batch);
    g_string_truncate(uplink->reply, 0);
    gsize size = 0;
    const void *data = g_bytes_get_data(batch, &size);
    curl_easy_setopt(uplink->transfer, CURLOPT_POSTFIELDS, data ? data : "");
    curl_easy_setopt(uplink->transfer, CURLOPT_POSTFIELDSIZE, (long)size);
    curl_multi_add_handle(uplink->transfers, uplink->transfer);
}

static Advice read_reply(Uplink *uplink, GError **trouble)
{
    struct curl_header *outcome = NULL;
    curl_easy_header(uplink->transfer, OUTCOME_HEADER, 0, CURLH_HEADER, -1, &outcome);
    Advice advice = advice_for(outcome ? outcome->value : NULL);
    if (advice != ADVICE_DISCARD) {
        long status = 0;
        curl_easy_getinfo(uplink->transfer, CURLINFO_RESPONSE_CODE, &status);
        json_auto_t *problem = json_loads(uplink->reply->str, 0, NULL);
        const char *detail = json_string_value(json_object_get(problem, "detail"));
        g_set_error(trouble, ERROR_DOMAIN, ERROR_SYSTEM, "the server answered %ld: %s", status,
                    detail ? detail : "not as gpumeter does");
    }
    return advice;
}

static const CURLMsg *advance(Uplink *uplink)
{
    int count = 0;
    curl_multi_perform(uplink->transfers, &count);
    return curl_multi_info_read(uplink->transfers, &count);
}

bool uplink_wait(Uplink *uplink, int64_t timeout_ms, Advice *advice, GError **trouble)
{
    const CURLMsg *ended = advance(uplink);
    if (!ended) {
        curl_multi_poll(uplink->transfers, NULL, 0, (int)timeout_ms, NULL);
        return false;
    }
    if (ended->data.result == CURLE_OK) {
        *advice = read_reply(uplink, trouble);
    } else {
        *advice = ADVICE_RETRY;
        g_set_error(trouble, ERROR_DOMAIN, ERROR_SYSTEM, "cannot reach the server: %s",
                    curl_easy_strerror(ended->data.result));
    }
    curl_multi_remove_handle(uplink->transfers, uplink->transfer);
    g_clear_pointer(&uplink->batch, g_bytes_unref);
    return true;
}
