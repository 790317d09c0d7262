#include "agent/run.h"

#include "agent/gpu/source.h"
#include "agent/owner/unix_user.h"
#include "agent/spool.h"
#include "agent/step.h"
#include "agent/uplink.h"
#include "base/file.h"
#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/file.h>

/* How long a stopping agent goes on sending. What is left waits in the spool. */
#define FAREWELL_MS (3 * SECOND_MS)
/* How soon a signal is noticed while a batch is on its way. */
#define SENDING_WAIT_MS INT64_C(200)

typedef struct {
    Agent agent;
    Source *source;
    UnixUsers *users;
    Spool *spool;
    Uplink *uplink;
    sigset_t stops;
    /* A trouble is logged when it starts, and not for as long as it lasts. */
    GPtrArray *reading_troubles;
    char *sending_trouble;
} Runner;

static void runner_clear(Runner *runner)
{
    g_clear_pointer(&runner->agent.recorder, recorder_free);
    g_clear_pointer(&runner->source, source_close);
    g_clear_pointer(&runner->users, unix_users_free);
    g_clear_pointer(&runner->spool, spool_free);
    g_clear_pointer(&runner->uplink, uplink_free);
    g_ptr_array_unref(runner->reading_troubles);
    g_free(runner->sending_trouble);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Runner, runner_clear)

static Reading *take_reading(Runner *runner)
{
    Reading *reading = reading_new();
    runner->source->read(runner->source, reading);
    unix_users_attribute(runner->users, reading);
    for (guint i = 0; i < reading->troubles->len; i++)
        if (!g_ptr_array_find_with_equal_func(runner->reading_troubles, reading->troubles->pdata[i],
                                              g_str_equal, NULL))
            log_line("%s", (char *)reading->troubles->pdata[i]);
    if (reading->troubles->len == 0 && runner->reading_troubles->len > 0)
        log_line("all cards can be read again");
    g_ptr_array_unref(runner->reading_troubles);
    runner->reading_troubles = g_ptr_array_ref(reading->troubles);
    return reading;
}

static void log_sending(Runner *runner, Advice advice, const GError *trouble)
{
    const char *message = trouble ? trouble->message : NULL;
    if (g_strcmp0(message, runner->sending_trouble) == 0)
        return;
    if (message)
        log_line("%s; batches %s", message,
                 advice == ADVICE_RETRY ? "wait in the spool" : "are set aside in spool/refused");
    else
        log_line("the server takes batches again");
    g_free(runner->sending_trouble);
    runner->sending_trouble = g_strdup(message);
}

static void send_oldest(Runner *runner)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) batch = spool_oldest(runner->spool, &error);
    if (!batch) { /* The server refuses an empty one, which is then set aside and on record. */
        log_line("%s", error->message);
        batch = g_bytes_new(NULL, 0);
    }
    uplink_send(runner->uplink, batch);
}

/* Returns when to come back. */
static int64_t step(Runner *runner, Event event)
{
    g_auto(Actions) actions = agent_step(&runner->agent, event);
    if (actions.discard_oldest)
        spool_discard_oldest(runner->spool);
    if (actions.set_aside_oldest)
        spool_set_aside_oldest(runner->spool);
    for (guint i = 0; i < actions.to_spool->len; i++) {
        g_autoptr(GError) error = NULL;
        if (!spool_add(runner->spool, actions.to_spool->pdata[i], &error))
            log_line("%s", error->message);
    }
    runner->agent.spooled = spool_length(runner->spool);
    runner->agent.sending &= runner->agent.spooled > 0;
    if (actions.send_oldest && runner->agent.sending)
        send_oldest(runner);
    return actions.wake_at_ms;
}

static bool await_reply(Runner *runner, int64_t timeout_ms, Advice *advice)
{
    g_autoptr(GError) trouble = NULL;
    if (!uplink_wait(runner->uplink, MIN(timeout_ms, SENDING_WAIT_MS), advice, &trouble))
        return false;
    log_sending(runner, *advice, trouble);
    return true;
}

static bool await_stop(const Runner *runner, int64_t timeout_ms)
{
    struct timespec timeout = {timeout_ms / SECOND_MS, timeout_ms % SECOND_MS * 1000000};
    return sigtimedwait(&runner->stops, NULL, &timeout) > 0;
}

static Moment moment_now(void)
{
    return (Moment){clock_now_ms(), clock_monotonic_ms()};
}

static void loop(Runner *runner)
{
    const Agent *agent = &runner->agent;
    Advice advice;
    Event event = {0};
    for (int64_t wake_at_ms = 0; !event.stopping; wake_at_ms = step(runner, event)) {
        int64_t timeout_ms = MAX(0, wake_at_ms - clock_monotonic_ms());
        event = (Event){0};
        if (agent->sending && await_reply(runner, timeout_ms, &advice))
            event.reply = &advice;
        event.stopping = await_stop(runner, agent->sending ? 0 : timeout_ms);
        if (event.stopping || clock_monotonic_ms() >= agent->read_at_ms)
            event.reading = take_reading(runner);
        event.now = moment_now();
    }
    int64_t deadline_ms = clock_monotonic_ms() + FAREWELL_MS;
    while (agent->sending && clock_monotonic_ms() < deadline_ms)
        if (await_reply(runner, FAREWELL_MS, &advice))
            step(runner, (Event){moment_now(), .reply = &advice});
    log_line("stopped; batches left in the spool: %" PRId64, spool_length(runner->spool));
}

bool agent_load_key(const Options *options, Signer *signer, GError **error)
{
    g_autofree char *path = g_build_filename(options->state_folder, "node.key", NULL);
    return folder_make(options->state_folder, error) && signer_create(path, error) &&
           signer_load(path, signer, error);
}

/* The lock lasts as long as the process. */
static bool lock_state(const char *folder, GError **error)
{
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) == 0)
        return true;
    return fail(error, ERROR_BUSY, "cannot take %s: %s", folder,
                errno == EWOULDBLOCK ? "another agent is using it" : g_strerror(errno));
}

bool agent_run(const Options *options, GError **error)
{
    g_auto(Runner) runner = {.reading_troubles = g_ptr_array_new()};
    sigemptyset(&runner.stops);
    sigaddset(&runner.stops, SIGINT);
    sigaddset(&runner.stops, SIGTERM);
    sigprocmask(SIG_BLOCK, &runner.stops, NULL); /* before a library starts a thread */
    signal(SIGPIPE, SIG_IGN);

    RecorderPlan plan = {options->node, .run = random_id(), .secret = random_secret(),
                         .batch_interval_ms = options->batch_seconds * SECOND_MS};
    g_autofree char *spool_folder = g_build_filename(options->state_folder, "spool", NULL);
    if (!(runner.uplink = uplink_new(options->server, options->allow_plain_http, error)) ||
        !(runner.source = nvml_open(error)) ||
        !(runner.users = unix_users_new(options->host_root, options->node, error)) ||
        !agent_load_key(options, &plan.signer, error) ||
        !lock_state(options->state_folder, error) ||
        !(runner.spool = spool_open(spool_folder, error)))
        return false;
    plan.simulated = runner.source->simulated;
    runner.agent = (Agent){recorder_new(plan), options->interval_seconds * SECOND_MS,
                           spool_length(runner.spool), .read_at_ms = clock_monotonic_ms()};
    log_line("node %s reads its %sGPUs every %d s", options->node,
             plan.simulated ? "SIMULATED " : "", options->interval_seconds);
    loop(&runner);
    return true;
}
