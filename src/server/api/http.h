/* The HTTP server, on libmicrohttpd.
 *
 * One thread does all network input and output, and never waits for the store. When a request's
 * head has arrived, that thread suspends the connection and calls a handler, which queues the
 * request for a worker. The worker either replies, or asks for the body. So a request that waits
 * uses no thread, and the body of a request that is refused is never kept.
 *
 * Bodies are kept in memory, 256 MiB at most for all requests together. Bodies above 1 MiB are
 * refused once 192 MiB are in use, so that uploads leave room for batches and events. A batch has
 * no credential, and proves its sender only once it is whole. So when room is short, unfinished
 * batches are dropped, the longest silent first, before any other body is refused.
 *
 * clients.h limits the connections, daemons.h their memory, and server/serve/server.c describes the
 * workers. */
#pragma once

#include "base/text.h"
#include "model/words.h"
#include "server/api/clients.h"
#include "server/api/listener.h"
#include "server/api/reply.h"

#include <stdio.h>

enum {
    UPLOAD_BYTES_MAX = 64 << 20 /* of a file or of events, also once they are unpacked */
};

typedef struct {
    const char *method;
    char *path;
    char **segments; /* of the path, split before %2F is decoded */
    bool has_body, has_tls;
    GPtrArray *query; /* names and values in turn */
    GBytes *body;     /* once it has been read */
    void *server_data;
    const char *route, *actor; /* for the log and the metrics, once a handler knows them */
    void *data; /* the handler's own, which `free_data` frees when the request ends */
    GDestroyNotify free_data;
} Request;

/* NULL if the request lacks it. */
const char *request_header(const Request *request, const char *name);
const char *request_cookie(const Request *request, const char *name);

int request_count_headers(const Request *request, const char *name);
/* From the header Accept-Language. NULL if that names no language of ours. */
const Language *request_language(const Request *request);

ShortText request_client(const Request *request); /* its address */

/* Runs on HTTP's own thread, and must not wait. It, or another thread later, makes exactly one of
 * the two calls below, and then leaves the request alone. */
typedef void (*RequestHandler)(Request *request);

void request_reply(Request *request, Reply reply);
void request_read_body(Request *request, size_t limit_bytes, RequestHandler then);

typedef struct HttpServer HttpServer;

typedef struct {
    /* Asked first. True if the request needs no credential, and this has called
     * request_read_body(), which saves suspending the request. */
    bool (*takes_at_once)(Request *request);
    RequestHandler on_head;
    void (*on_end)(const Request *request, unsigned status, int64_t took_ms); /* if answered */
    void *server_data;
} Handlers;

MUST_USE HttpServer *http_start(const Endpoint *endpoint, ClientLimits limits, Handlers handlers,
                                GError **error);
Clients *http_clients(const HttpServer *server);
unsigned http_port(const HttpServer *server);

/* Turns new requests away, waits for those that handlers have, and frees the server. */
void http_stop(HttpServer *server);
