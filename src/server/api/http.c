#include "server/api/http.h"

#include "base/decimal.h"
#include "base/zone.h"
#include "server/api/daemons.h"
#include "server/api/microhttpd_library.h"
#include "server/api/problem.h"

#include <sys/resource.h>
#include <unistd.h>

#define CONTENT_SECURITY_POLICY                                                                    \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "                    \
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "            \
    "require-trusted-types-for 'script'"

enum {
    DESCRIPTORS_RESERVED = 256,
    SURPLUS_CONNECTIONS = 64,     /* accepted only to be told that there is no room */
    HEAD_BYTES_MAX = 36 << 10,    /* 32 KiB of cookies, and the rest */
    BODIES_BYTES_MAX = 256 << 20, /* of all requests together */
    /* Large uploads leave room for batches and events. */
    SMALL_BODY_BYTES_MAX = 1 << 20,
    LARGE_BODIES_BYTES_MAX = 192 << 20,
    /* A client that is still sending would miss the reply, so this much of a body is read out. */
    DRAINED_BYTES_MAX = 8 << 20,
    STOP_GRACE_SECONDS = 3,
};

struct HttpServer {
    Daemons *daemons;
    unsigned port;
    Handlers handlers;
    Clients *clients;
    char *certificates, *private_key;

    /* Only HTTP's thread touches these two. */
    size_t bodies_bytes;
    GQueue unproven; /* of Exchange: unfinished bodies with no credential, longest silent first */

    GMutex lock; /* guards the rest */
    GCond changed;
    int handed_over, open;
    bool stopping;
};

typedef struct {
    Request request;
    HttpServer *server;
    struct MHD_Connection *connection;
    Client *client;
    int64_t start_ms;
    bool head_handled, body_started, is_answered;
    bool is_anonymous; /* its body is read before anything says who sends it */
    GList link;        /* in `unproven`, while it has data */
    uint64_t declared_bytes;
    size_t limit_bytes, received_bytes, kept_bytes;
    GByteArray *body;
    RequestHandler on_body;
    Reply reply; /* its status is 0 until there is one */
} Exchange;

static void count(HttpServer *server, int *counter, int change)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    *counter += change;
    g_cond_broadcast(&server->changed);
}

static void take_back(Exchange *exchange)
{
    HttpServer *server = exchange->server;
    daemons_resume(server->daemons, exchange->connection);
    count(server, &server->handed_over, -1);
}

void request_reply(Request *request, Reply reply)
{
    Exchange *exchange = (Exchange *)request;
    exchange->reply = reply;
    take_back(exchange);
}

const char *request_header(const Request *request, const char *name)
{
    return mhd.lookup_connection_value(((const Exchange *)request)->connection, MHD_HEADER_KIND,
                                       name);
}

const char *request_cookie(const Request *request, const char *name)
{
    return mhd.lookup_connection_value(((const Exchange *)request)->connection, MHD_COOKIE_KIND,
                                       name);
}

typedef struct {
    const char *name;
    int count;
} HeaderCount;

static enum MHD_Result count_header(void *data, enum MHD_ValueKind kind G_GNUC_UNUSED,
                                    const char *name, const char *value G_GNUC_UNUSED)
{
    HeaderCount *headers = data;
    headers->count += g_ascii_strcasecmp(name, headers->name) == 0;
    return MHD_YES;
}

int request_count_headers(const Request *request, const char *name)
{
    HeaderCount headers = {name};
    mhd.get_connection_values(((const Exchange *)request)->connection, MHD_HEADER_KIND,
                              count_header, &headers);
    return headers.count;
}

const Language *request_language(const Request *request)
{
    const char *accepted = request_header(request, "Accept-Language");
    return accepted ? language_choose(accepted) : NULL;
}

ShortText request_client(const Request *request)
{
    return daemons_client_address(((const Exchange *)request)->connection);
}

static Reply too_large(const Exchange *exchange)
{
    return problem(
        413, "the body is larger than this route's limit of %zu MiB; send it in smaller parts",
        exchange->limit_bytes >> 20);
}

void request_read_body(Request *request, size_t limit_bytes, RequestHandler then)
{
    Exchange *exchange = (Exchange *)request;
    exchange->limit_bytes = limit_bytes;
    exchange->on_body = then;
    if (exchange->declared_bytes > limit_bytes)
        exchange->reply = too_large(exchange);
    if (exchange->head_handled)
        take_back(exchange);
}

static void add_headers(struct MHD_Response *response, const Exchange *exchange)
{
    const Reply *reply = &exchange->reply;
    bool is_overload = reply->status == MHD_HTTP_SERVICE_UNAVAILABLE ||
                       reply->status == MHD_HTTP_TOO_MANY_REQUESTS;
    bool is_page = reply->content_type && (g_str_has_prefix(reply->content_type, "text/html") ||
                                           g_str_has_prefix(reply->content_type, "image/"));
    bool stays_open = !client_is_surplus(exchange->client) &&
                      daemons_keep_connection(exchange->server->daemons, exchange->connection,
                                              exchange->is_anonymous);
    ShortText retry_after = decimal_format(MAX(reply->retry_after_seconds, 1), 1, 0);
    const char *const headers[][2] = {
        {"Content-Type", reply->content_type},
        {"X-Content-Type-Options", "nosniff"},
        {"Cache-Control", reply->may_be_cached ? "no-cache" : "no-store"},
        {"Content-Security-Policy",
         is_page ? CONTENT_SECURITY_POLICY : "default-src 'none'; frame-ancestors 'none'"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", is_page ? "same-origin" : NULL},
        {"WWW-Authenticate", reply->status == MHD_HTTP_UNAUTHORIZED ? "Bearer" : NULL},
        {"Retry-After", is_overload ? retry_after.text : NULL},
        {"Connection", stays_open ? NULL : "close"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        if (headers[i][1])
            mhd.add_response_header(response, headers[i][0], headers[i][1]);
    for (guint i = 0; reply->headers && i < reply->headers->len; i += 2)
        mhd.add_response_header(response, reply->headers->pdata[i], reply->headers->pdata[i + 1]);
}

static enum MHD_Result send_reply(Exchange *exchange)
{
    const Reply *reply = &exchange->reply;
    if (!client_enter(exchange->client, CLIENT_READS))
        return MHD_NO;
    problem_translate(&exchange->reply, request_language(&exchange->request));
    const char *text = reply->text ? reply->text : reply->constant;
    uint64_t size = reply->file ? (uint64_t)ftello(reply->file) : strlen(text);
    client_allow_bytes(exchange->client, size);
    struct MHD_Response *response =
        reply->file
            ? mhd.create_response_from_fd64(size, dup(fileno(reply->file)))
            : mhd.create_response_from_buffer(
                  size, (char *)text, reply->text ? MHD_RESPMEM_MUST_COPY : MHD_RESPMEM_PERSISTENT);
    if (!response)
        return MHD_NO;
    add_headers(response, exchange);
    enum MHD_Result queued = mhd.queue_response(exchange->connection, reply->status, response);
    mhd.destroy_response(response);
    exchange->is_answered = true;
    return queued;
}

static enum MHD_Result hand_over(Exchange *exchange, RequestHandler handle)
{
    HttpServer *server = exchange->server;
    if (!client_enter(exchange->client, CLIENT_WAITS))
        return MHD_NO;
    g_mutex_lock(&server->lock);
    bool stopping = server->stopping;
    server->handed_over += !stopping;
    g_mutex_unlock(&server->lock);
    if (stopping) {
        exchange->reply = problem_busy();
        return send_reply(exchange);
    }
    mhd.suspend_connection(exchange->connection);
    handle(&exchange->request);
    return MHD_YES;
}

static void set_unproven(Exchange *exchange, bool is_unproven)
{
    if (exchange->link.data)
        g_queue_unlink(&exchange->server->unproven, &exchange->link);
    exchange->link.data = is_unproven ? exchange : NULL;
    if (is_unproven)
        g_queue_push_tail_link(&exchange->server->unproven, &exchange->link);
}

static void drop_body(Exchange *exchange)
{
    set_unproven(exchange, false);
    g_clear_pointer(&exchange->body, g_byte_array_unref);
    exchange->server->bodies_bytes -= exchange->kept_bytes;
    exchange->kept_bytes = 0;
}

/* The rest of the body is read out, and then the reply is sent. */
static void refuse_body(Exchange *exchange, Reply reply)
{
    drop_body(exchange);
    exchange->reply = reply;
}

/* Drops unproven bodies until all bodies together take no more than this. False if they must. */
static bool shrink_bodies(HttpServer *server, size_t bytes_max)
{
    while (server->bodies_bytes > bytes_max && server->unproven.length > 0)
        refuse_body(g_queue_peek_head(&server->unproven), problem_busy());
    return server->bodies_bytes <= bytes_max;
}

static enum MHD_Result receive(Exchange *exchange, const char *data, size_t size)
{
    HttpServer *server = exchange->server;
    exchange->received_bytes += size;
    client_allow_bytes(exchange->client, size);
    bool is_large = exchange->received_bytes > SMALL_BODY_BYTES_MAX;
    if (exchange->reply.status)
        return exchange->received_bytes > exchange->limit_bytes + DRAINED_BYTES_MAX ? MHD_NO
                                                                                    : MHD_YES;
    set_unproven(exchange, false);
    if (exchange->received_bytes > exchange->limit_bytes) {
        refuse_body(exchange, too_large(exchange));
    } else if (!shrink_bodies(server,
                              (is_large ? LARGE_BODIES_BYTES_MAX : BODIES_BYTES_MAX) - size)) {
        refuse_body(exchange, problem_busy());
    } else {
        set_unproven(exchange, exchange->is_anonymous);
        g_byte_array_append(exchange->body, (const guint8 *)data, (guint)size);
        exchange->kept_bytes += size;
        server->bodies_bytes += size;
    }
    return MHD_YES;
}

/* Stops the library from decoding, because a path must be split at its slashes first. */
static size_t leave_escaped(void *data G_GNUC_UNUSED,
                            struct MHD_Connection *connection G_GNUC_UNUSED, char *text)
{
    return strlen(text);
}

/* Works in place, and returns the text. */
static char *unescape(Exchange *exchange, char *text)
{
    size_t size = mhd.http_unescape(text);
    if (size != strlen(text) && !exchange->reply.status)
        exchange->reply = problem(400, "the path or the query contains a NUL; remove the %%00");
    return text;
}

static enum MHD_Result add_query(void *data, enum MHD_ValueKind kind G_GNUC_UNUSED,
                                 const char *name, const char *value)
{
    Exchange *exchange = data;
    if (*name) {
        g_ptr_array_add(exchange->request.query, unescape(exchange, g_strdup(name)));
        g_ptr_array_add(exchange->request.query,
                        unescape(exchange, g_strdup(value ? value : "true")));
    }
    return MHD_YES;
}

static Exchange *exchange_new(HttpServer *server, struct MHD_Connection *connection,
                              const char *method, const char *path)
{
    const char *length = mhd.lookup_connection_value(connection, MHD_HEADER_KIND, "Content-Length");
    Exchange *exchange = g_new(Exchange, 1);
    *exchange = (Exchange){
        .request = {.method = text_equal(method, "HEAD") ? "GET" : method,
                    .segments = g_strsplit(path + (*path == '/'), "/", -1),
                    .has_tls = server->certificates != NULL,
                    .query = g_ptr_array_new_with_free_func(g_free),
                    .server_data = server->handlers.server_data},
        .server = server,
        .connection = connection,
        .client =
            mhd.get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context,
        .start_ms = clock_monotonic_ms(),
        .declared_bytes = length ? g_ascii_strtoull(length, NULL, 10) : 0,
        .body = g_byte_array_new(),
    };
    size_t head_bytes =
        mhd.get_connection_info(connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size;
    if (client_is_surplus(exchange->client))
        exchange->reply = problem_busy();
    else if (head_bytes > HEAD_BYTES_MAX)
        exchange->reply =
            problem(431,
                    "the request's line and headers take %zu bytes, and the limit is "
                    "%d KiB; shorten the URL, clear this site's cookies, or send fewer headers",
                    head_bytes, HEAD_BYTES_MAX >> 10);
    exchange->request.path = unescape(exchange, g_strdup(path));
    for (char **segment = exchange->request.segments; *segment; segment++)
        unescape(exchange, *segment);
    exchange->request.has_body =
        exchange->declared_bytes > 0 ||
        mhd.lookup_connection_value(connection, MHD_HEADER_KIND, "Transfer-Encoding");
    mhd.get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_query, exchange);
    count(server, &server->open, 1);
    return exchange;
}

/* The library calls this with the head, with each piece of the body, at the body's end, and again
 * after each wait. A reply to the head closes the connection, so it is kept for large bodies. */
static enum MHD_Result advance(void *server, struct MHD_Connection *connection, const char *path,
                               const char *method, const char *version G_GNUC_UNUSED,
                               const char *data, size_t *size, void **slot)
{
    Exchange *exchange = *slot;
    if (!exchange) {
        *slot = exchange = exchange_new(server, connection, method, path);
        exchange->body_started = !exchange->request.has_body;
        if (exchange->body_started)
            return MHD_YES;
    }
    if (!exchange->head_handled && !exchange->reply.status) {
        exchange->is_anonymous = exchange->server->handlers.takes_at_once(&exchange->request);
        exchange->head_handled = true;
        if (!exchange->is_anonymous)
            return hand_over(exchange, exchange->server->handlers.on_head);
    }
    if (!exchange->body_started) {
        exchange->body_started = true;
        bool refused_early = exchange->reply.status && exchange->declared_bytes > DRAINED_BYTES_MAX;
        return refused_early                                       ? send_reply(exchange)
               : client_enter(exchange->client, CLIENT_SENDS_BODY) ? MHD_YES
                                                                   : MHD_NO;
    }
    if (*size > 0) {
        size_t taken = *size;
        *size = 0;
        return receive(exchange, data, taken);
    }
    if (exchange->reply.status)
        return send_reply(exchange);
    set_unproven(exchange, false);
    exchange->request.body = g_byte_array_free_to_bytes(g_steal_pointer(&exchange->body));
    return hand_over(exchange, exchange->on_body);
}

static void finish(void *data, struct MHD_Connection *connection G_GNUC_UNUSED, void **slot,
                   enum MHD_RequestTerminationCode code G_GNUC_UNUSED)
{
    HttpServer *server = data;
    Exchange *exchange = g_steal_pointer(slot);
    if (!exchange)
        return;
    client_enter(exchange->client, CLIENT_IDLE);
    if (exchange->is_answered)
        server->handlers.on_end(&exchange->request, exchange->reply.status,
                                clock_monotonic_ms() - exchange->start_ms);
    g_free(exchange->request.path);
    g_strfreev(exchange->request.segments);
    if (exchange->request.data)
        exchange->request.free_data(exchange->request.data);
    g_ptr_array_unref(exchange->request.query);
    g_clear_pointer(&exchange->request.body, g_bytes_unref);
    drop_body(exchange);
    if (exchange->reply.file)
        fclose(exchange->reply.file);
    g_free(exchange->reply.text);
    g_clear_pointer(&exchange->reply.headers, g_ptr_array_unref);
    g_free(exchange);
    count(server, &server->open, -1);
}

static void track_client(void *server, struct MHD_Connection *connection, void **slot,
                         enum MHD_ConnectionNotificationCode code)
{
    if (code == MHD_CONNECTION_NOTIFY_STARTED)
        *slot = clients_add(
            ((HttpServer *)server)->clients,
            mhd.get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else
        client_remove(*slot);
}

/* Leaves descriptors for the store, however many clients come. */
static int64_t connections_possible(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    return MAX(((int64_t)MIN(limit.rlim_max, INT_MAX) - DESCRIPTORS_RESERVED) / 3, 16);
}

static void server_free(HttpServer *server)
{
    g_mutex_clear(&server->lock);
    g_cond_clear(&server->changed);
    clients_free(server->clients);
    g_free(server->certificates);
    g_free(server->private_key);
    g_free(server);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpServer, server_free)

HttpServer *http_start(const Endpoint *endpoint, ClientLimits limits, Handlers handlers,
                       GError **error)
{
    if (!microhttpd_library_load(error))
        return NULL;
    g_autoptr(HttpServer) server = g_new(HttpServer, 1);
    bool has_tls = endpoint->certificate_file != NULL;
    limits.connections_max = MIN(limits.connections_max, connections_possible());
    *server = (HttpServer){.handlers = handlers, .clients = clients_new(limits, has_tls)};
    g_mutex_init(&server->lock);
    g_cond_init(&server->changed);
    if (has_tls &&
        (!g_file_get_contents(endpoint->certificate_file, &server->certificates, NULL, error) ||
         !g_file_get_contents(endpoint->key_file, &server->private_key, NULL, error)))
        return NULL;
    int listener = listener_open(endpoint, &server->port, error);
    if (listener < 0)
        return NULL;
    const struct MHD_OptionItem options[] = {
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)finish, server},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)track_client, server},
        {MHD_OPTION_UNESCAPE_CALLBACK, (intptr_t)leave_escaped},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS_MAX},
        /* Without TLS, the list ends here. */
        {has_tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, server->certificates},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, server->private_key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END},
    };
    server->daemons = daemons_new(listener, (unsigned)limits.connections_max + SURPLUS_CONNECTIONS,
                                  has_tls, advance, server, options);
    if (server->daemons) {
        daemons_run(server->daemons);
        return g_steal_pointer(&server);
    }
    g_set_error(error, ERROR_DOMAIN, ERROR_SYSTEM, "cannot start the HTTP server%s",
                has_tls ? "; are the certificate and its key a pair, in PEM with no passphrase?"
                        : "");
    return NULL;
}

Clients *http_clients(const HttpServer *server)
{
    return server->clients;
}

unsigned http_port(const HttpServer *server)
{
    return server->port;
}

void http_stop(HttpServer *server)
{
    g_mutex_lock(&server->lock);
    server->stopping = true;
    while (server->handed_over > 0)
        g_cond_wait(&server->changed, &server->lock);
    gint64 deadline = g_get_monotonic_time() + STOP_GRACE_SECONDS * G_TIME_SPAN_SECOND;
    while (server->open > 0 && g_cond_wait_until(&server->changed, &server->lock, deadline))
        continue;
    g_mutex_unlock(&server->lock);
    daemons_stop(server->daemons);
    server_free(server);
}
