#include "serve/server.h"

#include "api/batches.h"
#include "api/problem.h"
#include "api/routes.h"
#include "base/log.h"
#include "flow/outbox.h"
#include "flow/schedule.h"
#include "flow/standing.h"
#include "serve/pool.h"

/*   HTTP --batch---> verifiers --> one writer, a group to a commit --> reply
 *        --events--> their own operators ----------------------------> reply
 *        --access--> their own operators ----------------------------> reply
 *        --other---> operators --------------------------------------> reply
 *   clock ---------> one scheduler; one watcher of balances; one detector; couriers for the outbox
 *
 * The ways share no thread and no queue, so a long report or recount holds up no evidence. */

enum {
    VERIFIERS_MAX = 8,
    OPERATORS = 4,
    EVENT_TAKERS = 2,
    BATCH_QUEUE_MAX = 1024,
    OPERATION_QUEUE_MAX = 128,
    GROUP_MAX = 256,
    GATEKEEPERS = 2,
    COURIERS = 3,
    SCHEDULE_SECONDS = 60,
    WATCH_SECONDS = 5,
};

typedef struct {
    Pool *verifiers, *writer, *event_takers, *gatekeepers, *operators;
    Pool *scheduler, *watcher, *detector, *couriers, *express;
    gint watch_pause_seconds;
    gint is_stopping;
    int64_t detected_ms, detection_took_ms; /* only the detector's, on the monotonic clock */
} Server;

static void offer(Pool *pool, Request *request)
{
    if (!pool_offer(pool, request))
        request_reply(request, problem_busy());
}

static const Server *server_of(const Request *request)
{
    return request->server_data;
}

static void write_batches(Context *context, void **requests, size_t count)
{
    Arrival *arrivals[GROUP_MAX] = {0};
    for (size_t i = 0; i < count; i++)
        arrivals[i] = ((Request *)requests[i])->data;
    g_autoptr(GError) error = NULL;
    bool stored = ingest_commit(context, arrivals, count, &error);
    for (size_t i = 0; i < count; i++)
        request_reply(requests[i], stored ? reply_to_batch(arrivals[i]) : problem_of_error(error));
}

static void arrival_free(gpointer arrival)
{
    arrival_clear(arrival);
    g_free(arrival);
}

static void verify_batch(Context *context, void **requests, size_t count G_GNUC_UNUSED)
{
    Request *request = requests[0];
    request->data = g_new(Arrival, 1);
    request->free_data = arrival_free;
    g_autoptr(GError) error = NULL;
    if (!ingest_verify(context, blob_of_bytes(request->body), request->data, &error)) {
        request_reply(request, problem_of_error(error));
        return;
    }
    read_greeting(request, request->data);
    offer(server_of(request)->writer, request);
}

static void on_batch(Request *request)
{
    offer(server_of(request)->verifiers, request);
}

static void on_operation(Request *request)
{
    const Server *server = server_of(request);
    bool has_events =
        text_equal(request->method, "POST") && text_equal(request->path, EVENTS_ROUTE);
    g_autofree char *asking = routes_access_tenant(request);
    offer(has_events ? server->event_takers
          : asking   ? server->gatekeepers
                     : server->operators,
          request);
}

static void keep_schedule(Context *context, void **turns G_GNUC_UNUSED, size_t count G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;
    if (!schedule_run_due(context, &error))
        log_line("%s", error->message);
}

/* With very many prepaid tenants it rests for longer, and so takes a quarter of a core at most. */
static void watch_standings(Context *context, void **servers, size_t count G_GNUC_UNUSED)
{
    int64_t start_ms = clock_monotonic_ms();
    g_autoptr(GError) error = NULL;
    if (!standings_watch(context, &error))
        log_line("%s", error->message);
    g_atomic_int_set(&((Server *)servers[0])->watch_pause_seconds,
                     (gint)MAX(WATCH_SECONDS, 4 * (clock_monotonic_ms() - start_ms) / SECOND_MS));
}

/* It too takes a quarter of a core at most. */
static void detect_anomalies(Context *context, void **servers, size_t count G_GNUC_UNUSED)
{
    Server *server = servers[0];
    int64_t start_ms = clock_monotonic_ms(),
            pause_ms = context->settings.detect_seconds * SECOND_MS;
    if (pause_ms == 0 ||
        start_ms - server->detected_ms < MAX(pause_ms, 4 * server->detection_took_ms))
        return;
    g_autoptr(GError) error = NULL;
    if (!schedule_detect(context, &error))
        log_line("%s", error->message);
    server->detected_ms = start_ms;
    server->detection_took_ms = clock_monotonic_ms() - start_ms;
}

static void carry(Context *context, Server *server, bool skips_channels)
{
    g_autoptr(GError) error = NULL;
    for (bool found = true; found && !g_atomic_int_get(&server->is_stopping);) {
        Sending sending = {.attempts_max = 1, skips_channels};
        context->now_ms = clock_now_ms();
        found = outbox_send(context, &sending, &error) && sending.delivered + sending.failed > 0;
    }
    if (error)
        log_line("%s", error->message);
}

static void carry_messages(Context *context, void **servers, size_t count G_GNUC_UNUSED)
{
    carry(context, servers[0], false);
}

/* So that no mail server that hangs holds up a suspension. */
static void carry_suspensions(Context *context, void **servers, size_t count G_GNUC_UNUSED)
{
    carry(context, servers[0], true);
}

static void operate(Context *context, void **requests, size_t count G_GNUC_UNUSED)
{
    Request *request = requests[0];
    Reply reply = request->body ? routes_finish(context, request) : routes_start(context, request);
    if (reply.status)
        request_reply(request, reply);
    else
        request_read_body(request, routes_body_limit(request), on_operation);
}

static void on_head(Request *request)
{
    if (text_equal(request->method, "POST") && text_equal(request->path, BATCH_ROUTE))
        request_read_body(request, BATCH_BYTES_MAX, on_batch);
    else if (text_equal(request->method, "GET") && text_equal(request->path, HEALTH_ROUTE))
        request_reply(request,
                      (Reply){200, "application/json", .text = g_strdup("{\"status\": \"ok\"}")});
    else
        on_operation(request);
}

static bool start_pools(Server *server, const char *location, GError **error)
{
    guint verifiers = MIN(g_get_num_processors(), VERIFIERS_MAX);
    const struct {
        Pool **pool;
        PoolPlan plan;
    } pools[] = {
        {&server->writer, {"intake", 1, BATCH_QUEUE_MAX, GROUP_MAX, write_batches}},
        {&server->verifiers, {"verifier", verifiers, BATCH_QUEUE_MAX, 1, verify_batch}},
        {&server->event_takers, {"events", EVENT_TAKERS, BATCH_QUEUE_MAX, 1, operate}},
        {&server->operators, {"server", OPERATORS, OPERATION_QUEUE_MAX, 1, operate}},
        {&server->gatekeepers, {"access", GATEKEEPERS, BATCH_QUEUE_MAX, 1, operate}},
        {&server->watcher, {"limits", 1, 1, 1, watch_standings}},
        {&server->detector, {"detector", 1, 1, 1, detect_anomalies}},
        {&server->couriers, {"outbox", COURIERS, 1, 1, carry_messages}},
        {&server->express, {"outbox", 1, 1, 1, carry_suspensions}},
        {&server->scheduler, {"schedule", 1, 1, 1, keep_schedule}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pools); i++) {
        *pools[i].pool = pool_start(pools[i].plan, location, error);
        if (!*pools[i].pool)
            return false;
    }
    return true;
}

static void stop_pools(Server *server)
{
    g_atomic_int_set(&server->is_stopping, true);
    g_clear_pointer(&server->scheduler, pool_stop);
    g_clear_pointer(&server->watcher, pool_stop);
    g_clear_pointer(&server->detector, pool_stop);
    g_clear_pointer(&server->couriers, pool_stop);
    g_clear_pointer(&server->express, pool_stop);
    g_clear_pointer(&server->gatekeepers, pool_stop);
    g_clear_pointer(&server->operators, pool_stop);
    g_clear_pointer(&server->event_takers, pool_stop);
    g_clear_pointer(&server->verifiers, pool_stop);
    g_clear_pointer(&server->writer, pool_stop);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Server, stop_pools)

bool serve(const char *location, const Endpoint *endpoint, GError **error)
{
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stops, NULL); /* before there are threads, which inherit it */
    signal(SIGPIPE, SIG_IGN);

    g_auto(Server) server = {.watch_pause_seconds = 1, .detected_ms = clock_monotonic_ms()};
    HttpServer *http = start_pools(&server, location, error)
                           ? http_start(endpoint, on_head, &server, error)
                           : NULL;
    if (!http)
        return false;
    const char *address = endpoint->address;
    log_line("listening on http%s://%.*s:%u", endpoint->certificate_file ? "s" : "",
             (int)(strrchr(address, ':') - address), address, http_port(http));
    for (int64_t second = 1, watched = 0;
         sigtimedwait(&stops, NULL, &(struct timespec){.tv_sec = 1}) < 0; second++) {
        if (second % SCHEDULE_SECONDS == 0)
            pool_offer(server.scheduler, NULL);
        if (second - watched >= g_atomic_int_get(&server.watch_pause_seconds) &&
            pool_offer(server.watcher, &server))
            watched = second;
        pool_offer(server.detector, &server);
        pool_offer(server.couriers, &server);
        pool_offer(server.express, &server);
    }
    http_stop(http);
    return true;
}
