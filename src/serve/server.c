#include "serve/server.h"

#include "api/batches.h"
#include "api/problem.h"
#include "api/routes.h"
#include "base/log.h"
#include "flow/schedule.h"
#include "serve/pool.h"

/*   HTTP --batch---> verifiers --> one writer, a group to a commit --> reply
 *        --events--> their own operators ----------------------------> reply
 *        --other---> operators --------------------------------------> reply
 *   clock ---------> one scheduler
 *
 * The ways share no thread and no queue, so a long report or recount holds up no evidence. */

enum {
    VERIFIERS_MAX = 8,
    OPERATORS = 4,
    EVENT_TAKERS = 2,
    BATCH_QUEUE_MAX = 1024,
    OPERATION_QUEUE_MAX = 128,
    GROUP_MAX = 256,
    SCHEDULE_SECONDS = 60,
};

typedef struct {
    Pool *verifiers, *writer, *event_takers, *operators, *scheduler;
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
    offer(has_events ? server->event_takers : server->operators, request);
}

static void keep_schedule(Context *context, void **turns G_GNUC_UNUSED, size_t count G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;
    if (!schedule_run_due(context, &error))
        log_line("%s", error->message);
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
    g_clear_pointer(&server->scheduler, pool_stop);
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

    g_auto(Server) server = {0};
    HttpServer *http = start_pools(&server, location, error)
                           ? http_start(endpoint, on_head, &server, error)
                           : NULL;
    if (!http)
        return false;
    const char *address = endpoint->address;
    log_line("listening on http%s://%.*s:%u", endpoint->certificate_file ? "s" : "",
             (int)(strrchr(address, ':') - address), address, http_port(http));
    while (sigtimedwait(&stops, NULL, &(struct timespec){.tv_sec = SCHEDULE_SECONDS}) < 0)
        pool_offer(server.scheduler, NULL);
    http_stop(http);
    return true;
}
