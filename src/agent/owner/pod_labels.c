#include "agent/owner/pod_labels.h"

#include "agent/client.h"
#include "agent/listed_labels.h"

#define ONLY_METADATA "Accept: application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"

enum {
    REPLY_BYTES_MAX = 2 << 20 /* more than the API server stores of one object */
};

struct PodLabels {
    const Options *options;
    Client *client; /* NULL if no label is listed, or there is no server to ask */
    struct curl_slist *headers;
    GHashTable *by_uid;
    int64_t asks_until_ms; /* on the monotonic clock; 0 before this reading's first request */
    bool has_failed;       /* in this reading */
};

PodLabels *pod_labels_new(const Options *options)
{
    PodLabels *labels = g_new(PodLabels, 1);
    *labels = (PodLabels){options, .headers = curl_slist_append(NULL, ONLY_METADATA),
                          .by_uid = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    if (options->listed_labels->len == 0 || !options->kubernetes_api)
        return labels;
    labels->client = client_new(REPLY_BYTES_MAX, options->read_timeout_ms);
    g_autofree char *authority = g_build_filename(options->service_account_folder, "ca.crt", NULL);
    CURL *transfer = labels->client->transfer;
    curl_easy_setopt(transfer, CURLOPT_PROTOCOLS_STR, "https");
    curl_easy_setopt(transfer, CURLOPT_CAINFO, authority);
    curl_easy_setopt(transfer, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(transfer, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, labels->headers);
    return labels;
}

void pod_labels_free(PodLabels *labels)
{
    g_clear_pointer(&labels->client, client_free);
    curl_slist_free_all(labels->headers);
    g_hash_table_unref(labels->by_uid);
    g_free(labels);
}

static gboolean has_ended(gpointer uid, gpointer labels G_GNUC_UNUSED, gpointer live)
{
    return !g_hash_table_contains(live, uid);
}

void pod_labels_start_reading(PodLabels *labels, GHashTable *live)
{
    g_hash_table_foreach_remove(labels->by_uid, has_ended, live);
    labels->asks_until_ms = 0;
    labels->has_failed = false;
}

/* The kubelet replaces the token every hour, so it is read each time. */
static bool ask(const PodLabels *labels, const char *pod_namespace, const char *pod, GError **error)
{
    const Options *options = labels->options;
    if (!labels->client)
        return fail(error, ERROR_USAGE, "give --kubernetes-api");
    g_autofree char *path = g_build_filename(options->service_account_folder, "token", NULL),
                    *token = NULL;
    if (!g_file_get_contents(path, &token, NULL, error))
        return false;
    curl_easy_setopt(labels->client->transfer, CURLOPT_XOAUTH2_BEARER, g_strstrip(token));
    g_autofree char *url = g_build_path("/", options->kubernetes_api, "api/v1/namespaces",
                                        pod_namespace, "pods", pod, NULL);
    return client_get(labels->client, url, error);
}

/* A static pod's UID on its node is in an annotation of its mirror on the API server. */
static bool has_uid(const json_t *metadata, const char *uid)
{
    const json_t *mirrored =
        json_object_get(json_object_get(metadata, "annotations"), "kubernetes.io/config.mirror");
    return g_strcmp0(json_string_value(mirrored ? mirrored : json_object_get(metadata, "uid")),
                     uid) == 0;
}

/* NULL if it is worth asking again. A pod that was deleted, or replaced by one of its name, has no
 * labels. */
static char *fetch(const PodLabels *labels, const char *pod_namespace, const char *pod,
                   const char *uid, Reading *reading)
{
    g_autoptr(GError) error = NULL;
    if (!ask(labels, pod_namespace, pod, &error)) {
        if (g_error_matches(error, ERROR_DOMAIN, ERROR_NOT_FOUND))
            return g_strdup("");
        reading_show_trouble(
            reading, g_strdup_printf("cannot read the labels of pods, so their usage is billed "
                                     "without them for now: %s",
                                     error->message));
        return NULL;
    }
    json_auto_t *reply = json_loads(labels->client->body->str, JSON_DECODE_INT_AS_REAL, NULL);
    const json_t *metadata = json_object_get(reply, "metadata");
    return listed_labels_pick(labels->options->listed_labels,
                              has_uid(metadata, uid) ? json_object_get(metadata, "labels") : NULL,
                              pod);
}

const char *pod_labels_get(PodLabels *labels, const char *pod_namespace, const char *pod,
                           const char *uid, Reading *reading)
{
    char *known = g_hash_table_lookup(labels->by_uid, uid);
    if (known || labels->options->listed_labels->len == 0 || labels->has_failed)
        return known ? known : "";
    int64_t now_ms = clock_monotonic_ms();
    if (labels->asks_until_ms == 0)
        labels->asks_until_ms = now_ms + labels->options->read_timeout_ms;
    if (now_ms > labels->asks_until_ms)
        return "";
    known = fetch(labels, pod_namespace, pod, uid, reading);
    labels->has_failed = !known;
    if (known)
        g_hash_table_insert(labels->by_uid, g_strdup(uid), known);
    return known ? known : "";
}
