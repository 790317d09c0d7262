#include "server/serve/server.h"

#include "base/log.h"
#include "platform/db/open.h"
#include "server/api/assets.h"
#include "server/api/batches.h"
#include "server/api/problem.h"
#include "server/api/routes.h"
#include "server/api/service.h"
#include "server/api/shared.h"
#include "server/serve/pool.h"
#include "server/serve/scheduled_jobs.h"

/* A request passes through pools of threads. Each pool has a bounded queue, and a request that
 * finds a queue full gets 503 at once.
 *
 *   HTTP --batch--> verifiers ----> batch writers ---------------------------> reply
 *        --other--> auth workers --> the request's lane ---------------------> reply
 *                                                `--events--> event writers --> reply
 *
 * Verifiers check signatures on several cores. A writer takes all that is waiting, up to a limit,
 * and commits it as one group: 200 batches that arrive during one flush to disk share the next.
 *
 * Auth workers admit a request by its credential, role and parameters, before its body is read.
 * It then goes to the lane for its kind of work. The lanes share no thread and no queue, so a long
 * report delays no evidence. The pools' names are labels of metrics, and must not change. */

enum {
    VERIFIERS_MAX = 8,
    QUICK_QUEUE_MAX = 1024,
    ACCESS_QUEUE_MAX = 4 * QUICK_QUEUE_MAX, /* so that one tenant cannot fill it */
    SLOW_QUEUE_MAX = 128,
    GROUP_MAX = 256,
    /* On PostgreSQL a writer mostly waits for replies, and takes a lock for each GPU. */
    REMOTE_WRITERS = 3,
    REMOTE_GROUP_MAX = 32,
};

/* A pool feeds only those before it, so they stop from the last to the first. */
enum {
    POOL_EVENT_WRITER,
    POOL_LANES,
    POOL_WRITER = POOL_LANES + LANE_COUNT,
    POOL_VERIFIERS,
    POOL_AUTH,
    POOL_COUNT,
};

typedef struct {
    Api api; /* first, for a request's `server_data` to be both */
    const ServerOptions *options;
    Pool *pools[POOL_COUNT];
    ScheduledJobs *jobs;
} Server;

static Server *server_of(const Request *request)
{
    return request->server_data;
}

static void offer(Request *request, int pool)
{
    if (!pool_offer(server_of(request)->pools[pool], request))
        request_reply(request, problem_busy());
}

/* Replies to a request whose evidence a writer has handled. A 503 says that it could not write. */
static void reply_after_write(Request *request, Reply reply)
{
    if (reply.status == 503)
        readiness_record_write(server_of(request)->api.readiness, false, clock_monotonic_ms());
    request_reply(request, reply);
}

static void write_batches(Context *context, void **requests, size_t count)
{
    Arrival *arrivals[GROUP_MAX] = {0};
    for (size_t i = 0; i < count; i++)
        arrivals[i] = ((Request *)requests[i])->data;
    g_autoptr(GError) error = NULL;
    bool stored = ingest_commit(context, arrivals, count, &error);
    for (size_t i = 0; i < count; i++) {
        if (stored)
            metrics_count_batch(server_of(requests[i])->api.metrics, arrivals[i]->outcome);
        reply_after_write(requests[i],
                          stored ? batches_reply(arrivals[i]) : problem_of_error(error));
    }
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
    batches_read_greeting(request, request->data);
    offer(request, POOL_WRITER);
}

static void on_batch(Request *request)
{
    offer(request, POOL_VERIFIERS);
}

static void enter_lane(Request *request)
{
    offer(request, POOL_LANES + (int)routes_lane(request));
}

static void admit(Context *context, void **requests, size_t count G_GNUC_UNUSED)
{
    Request *request = requests[0];
    Reply refusal = routes_admit(context, request);
    if (refusal.status)
        request_reply(request, refusal);
    else if (routes_body_limit(request) > 0)
        request_read_body(request, routes_body_limit(request), enter_lane);
    else
        enter_lane(request);
}

static void operate(Context *context, void **requests, size_t count G_GNUC_UNUSED)
{
    Reply reply = routes_answer(context, requests[0]);
    if (reply.status)
        request_reply(requests[0], reply);
    else
        offer(requests[0], POOL_EVENT_WRITER);
}

/* The requests are about one tenant, and all came before this check began, so it answers all. */
static void check_access(Context *context, void **requests, size_t count)
{
    g_autofree Reply *replies = g_new(Reply, count);
    routes_answer_access(context, (Request *const *)requests, count, replies);
    for (size_t i = 0; i < count; i++)
        request_reply(requests[i], replies[i]);
}

static void write_events(Context *context, void **requests, size_t count)
{
    Submission *submissions[SUBMISSIONS_PER_GROUP_MAX] = {0};
    for (size_t i = 0; i < count; i++)
        submissions[i] = routes_submission(requests[i]);
    submissions_store(context, submissions, count);
    for (size_t i = 0; i < count; i++)
        reply_after_write(requests[i], submissions[i]->reply);
}

static bool take_batch(Request *request)
{
    if (!text_equal(request->method, "POST") || !text_equal(request->path, BATCH_ROUTE))
        return false;
    request->route = BATCH_ROUTE;
    request_read_body(request, BATCH_BYTES_MAX, on_batch);
    return true;
}

/* A probe fails if there is an obstacle. */
static void answer_probe(Request *request, const char *route, const char *obstacle)
{
    request->route = route;
    request_reply(request,
                  obstacle ? problem(503, "%s", obstacle)
                           : (Reply){200, "application/json", .constant = "{\"status\": \"ok\"}"});
}

static void on_head(Request *request)
{
    Reply asset = asset_reply(request);
    bool is_get = text_equal(request->method, "GET");
    if (asset.status)
        request_reply(request, asset);
    else if (is_get && text_equal(request->path, HEALTH_ROUTE))
        answer_probe(request, HEALTH_ROUTE, NULL);
    else if (is_get && text_equal(request->path, READINESS_ROUTE))
        answer_probe(request, READINESS_ROUTE,
                     readiness_obstacle(server_of(request)->api.readiness, clock_monotonic_ms()));
    else
        offer(request, POOL_AUTH);
}

/* The log has the route as it is declared: a path or a query might hold a secret. */
static void on_end(const Request *request, unsigned status, int64_t took_ms)
{
    const Server *server = server_of(request);
    const char *route = request->route ? request->route : "";
    metrics_count_request(server->api.metrics, route, status, took_ms);
    if (server->options->logs_requests)
        log_event(LOG_INFO, "request", "method", text_excerpt(request->method).text, "route", route,
                  "status", decimal_format(status, 1, 0).text, "milliseconds",
                  decimal_format(took_ms, 1, 0).text, "actor", request->actor ? request->actor : "",
                  "client", request_client(request).text);
}

static bool start_threads(Server *server, GError **error)
{
    guint verifiers = MIN(g_get_num_processors(), VERIFIERS_MAX);
    bool is_remote = store_is_remote(server->options->location);
    const PoolPlan plans[POOL_COUNT] = {
        [POOL_EVENT_WRITER] = {"event-intake", is_remote ? REMOTE_WRITERS : 1, QUICK_QUEUE_MAX,
                               SUBMISSIONS_PER_GROUP_MAX, write_events},
        [POOL_LANES + LANE_INGEST] = {"events", 2, QUICK_QUEUE_MAX, 1, operate},
        [POOL_LANES + LANE_ACCESS] = {"access", 2, ACCESS_QUEUE_MAX, QUICK_QUEUE_MAX, check_access,
                                      .key_of = routes_checked_tenant, .line_max = QUICK_QUEUE_MAX},
        [POOL_LANES + LANE_CHANGES] = {"changes", 3, SLOW_QUEUE_MAX, 1, operate},
        [POOL_LANES +
            LANE_REPORTS] = {"reports", 4, SLOW_QUEUE_MAX, 1, operate, .has_low_priority = true},
        [POOL_LANES +
            LANE_PORTAL] = {"portal", 3, SLOW_QUEUE_MAX, 1, operate, .has_low_priority = true},
        [POOL_WRITER] = {"intake", is_remote ? REMOTE_WRITERS : 1, QUICK_QUEUE_MAX,
                         is_remote ? REMOTE_GROUP_MAX : GROUP_MAX, write_batches},
        [POOL_VERIFIERS] = {"verifier", verifiers, QUICK_QUEUE_MAX, 1, verify_batch,
                            .keeps_settings = true},
        [POOL_AUTH] = {"auth", 2, QUICK_QUEUE_MAX, 1, admit},
    };
    for (int pool = 0; pool < POOL_COUNT; pool++) {
        server->pools[pool] = pool_start(plans[pool], server->options->location, error);
        if (!server->pools[pool])
            return false;
    }
    server->jobs = scheduled_jobs_start(server->options->location, server->api.metrics,
                                        server->api.readiness, error);
    return server->jobs != NULL;
}

static void server_clear(Server *server)
{
    g_clear_pointer(&server->jobs, scheduled_jobs_stop);
    for (int pool = POOL_COUNT - 1; pool >= 0; pool--)
        g_clear_pointer(&server->pools[pool], pool_stop);
    api_clear(&server->api);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Server, server_clear)

static void check_clients_and_queues(Server *server, Clients *clients)
{
    clients_cut_late(clients);
    metrics_set_clients(server->api.metrics, clients_count(clients));
    for (int pool = 0; pool < POOL_COUNT; pool++)
        metrics_set_queue(server->api.metrics, pool_name(server->pools[pool]),
                          pool_waiting(server->pools[pool]));
}

bool serve(const ServerOptions *options, GError **error)
{
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stops, NULL); /* before there are threads, which inherit it */
    signal(SIGPIPE, SIG_IGN);

    g_auto(Server) server = {.options = options};
    api_init(&server.api);
    server.api.sign_on = options->sign_on;
    const Endpoint *endpoint = &options->endpoint;
    HttpServer *http = start_threads(&server, error)
                           ? http_start(endpoint, options->limits,
                                        (Handlers){take_batch, on_head, on_end, &server}, error)
                           : NULL;
    if (!http)
        return false;
    check_clients_and_queues(&server, http_clients(http));
    const char *address = endpoint->address;
    log_line("listening on http%s://%.*s:%u", endpoint->certificate_file ? "s" : "",
             (int)(strrchr(address, ':') - address), address, http_port(http));
    while (sigtimedwait(&stops, NULL, &(struct timespec){.tv_sec = 1}) < 0) {
        check_clients_and_queues(&server, http_clients(http));
        scheduled_jobs_tick(server.jobs);
    }
    http_stop(http);
    return true;
}
