/* HTTP. A request waits, holding no thread, until someone answers it or asks for its body. */
#pragma once

#include "api/listener.h"
#include "base/text.h"

#include <stdio.h>

typedef struct {
    const char *method, *path;
    bool has_body;
    GPtrArray *query; /* names and values in turn */
    GBytes *body;     /* once it has been read */
    void *server_data;
    void *data; /* the handler's own, which `free_data` frees when the request ends */
    GDestroyNotify free_data;
} Request;

typedef struct {
    unsigned status;
    const char *content_type;
    char *text; /* the body is one of these two, which the reply takes over */
    FILE *file;
    GPtrArray *headers; /* names and values in turn; may be NULL */
} Reply;

/* Copies the text. */
void reply_add_header(Reply *reply, const char *name, const char *value);

/* NULL if the request lacks it. */
const char *request_header(const Request *request, const char *name);

/* Runs on HTTP's own thread, and must not wait. It, or another thread later, makes exactly one of
 * the two calls below, and then leaves the request alone. */
typedef void (*RequestHandler)(Request *request);

void request_reply(Request *request, Reply reply);
void request_read_body(Request *request, size_t limit_bytes, RequestHandler then);

typedef struct HttpServer HttpServer;

HttpServer *http_start(const Endpoint *endpoint, RequestHandler handle, void *server_data,
                       GError **error);
unsigned http_port(const HttpServer *server);

/* Turns new requests away, waits for those that handlers have, and frees the server. */
void http_stop(HttpServer *server);

const char *http_status_name(unsigned status);
