#include "api/cloud_events.h"

#include <jansson.h>

GBytes *events_of_request(const Request *request)
{
    static const char *const attributes[] = {"specversion", "id",   "source", "type",
                                             "subject",     "time", "apikey"};
    json_auto_t *event = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++) {
        g_autofree char *name = g_strconcat("ce-", attributes[i], NULL);
        const char *header = request_header(request, name);
        if (!header)
            continue;
        /* The standard escapes values, and clients that do not may send a bare %. */
        g_autofree char *value = g_uri_unescape_string(header, NULL);
        json_t *text = json_string(value ? value : header);
        json_object_set_new(event, attributes[i], text ? text : json_object());
    }
    const char *type = request_header(request, "Content-Type");
    if (json_object_size(event) == 0 || (type && strcasestr(type, "application/cloudevents")))
        return g_bytes_ref(request->body);
    g_autofree char *data =
        g_base64_encode(g_bytes_get_data(request->body, NULL), g_bytes_get_size(request->body));
    json_object_set_new(event, "data_base64", json_string(data));
    char *text = json_dumps(event, JSON_COMPACT);
    return g_bytes_new_take(text, strlen(text));
}
