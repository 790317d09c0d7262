#include "agent/run.h"

#include "agent/counters.h"
#include "agent/identity.h"
#include "agent/observer.h"
#include "agent/spool.h"
#include "agent/step.h"
#include "agent/troubles.h"
#include "agent/unread.h"
#include "agent/uplink.h"
#include "base/log.h"

#include <inttypes.h>
#include <signal.h>

/* How long a stopping agent keeps sending. What is left waits in the spool. */
#define SHUTDOWN_GRACE_MS (3 * SECOND_MS)
/* How soon a signal is noticed while a batch is in flight. */
#define SENDING_WAIT_MS INT64_C(200)
#define SKEW_MAX_MS (2 * SECOND_MS)

typedef struct {
    const Options *options;
    Agent agent;
    Observer *observer;
    Counters *counters;
    Spool *spool;
    Uplink *uplink;
    Troubles troubles;
    Unread *unread;
    sigset_t signals;
    int64_t prune_at_ms;
    int64_t key_id;
} Runner;

static void runner_clear(Runner *runner)
{
    g_clear_pointer(&runner->agent.recorder, recorder_free);
    g_clear_pointer(&runner->observer, observer_free);
    g_clear_pointer(&runner->counters, counters_free);
    g_clear_pointer(&runner->spool, spool_free);
    g_clear_pointer(&runner->uplink, uplink_free);
    g_clear_pointer(&runner->unread, unread_free);
    troubles_clear(&runner->troubles);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Runner, runner_clear)

static void write_spool(Runner *runner, const Actions *actions, Moment now)
{
    if (actions->acknowledge_oldest)
        spool_acknowledge_oldest(runner->spool);
    if (actions->quarantine_oldest)
        spool_quarantine_oldest(runner->spool);
    for (guint i = 0; i < actions->to_spool->len; i++) {
        g_autoptr(GError) error = NULL;
        bool is_saved = spool_add(runner->spool, actions->to_spool->pdata[i], &error);
        troubles_set(&runner->troubles, TROUBLE_DISK, is_saved ? NULL : error->message);
    }
    if (actions->draft) /* A failing disk is reported when the finished batch is written. */
        IGNORE_RESULT(spool_put_draft(runner->spool, actions->draft, NULL));
    if (now.monotonic_ms >= runner->prune_at_ms) {
        spool_prune(runner->spool, now.wall_ms - runner->options->keep_ms);
        runner->prune_at_ms = now.monotonic_ms + HOUR_MS;
    }
}

static void send_oldest(Runner *runner)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) batch = spool_oldest(runner->spool, &error);
    if (!batch) { /* An empty batch is sent instead, so the server records a refusal. */
        log_line("%s", error->message);
        batch = g_bytes_new(NULL, 0);
    }
    g_autofree char *unread = unread_report(runner->unread);
    uplink_send(runner->uplink, batch, troubles_first(&runner->troubles), unread);
}

/* Runs one step and its actions. Returns when the next step is due. */
static int64_t step(Runner *runner, Event event)
{
    event.now = (Moment){clock_now_ms(), clock_monotonic_ms()};
    g_auto(Actions) actions = agent_step(&runner->agent, event);
    write_spool(runner, &actions, event.now);
    runner->agent.spooled = spool_length(runner->spool);
    runner->agent.sending &= runner->agent.spooled > 0;
    if (actions.send_oldest && runner->agent.sending)
        send_oldest(runner);
    return actions.wake_at_ms;
}

/* Steps 2 and 3 of a key rotation, as identity.h describes it. */
static bool adopt_next_key(Runner *runner, GError **error)
{
    Signer next;
    if (!identity_load(runner->options, NEXT_KEY_FILE, &next, error))
        return false;
    if (public_key_id(&next.public_key) != runner->key_id) {
        step(runner, (Event){.successor = &next});
        runner->key_id = public_key_id(&next.public_key);
        log_line("rotated the signing key; the new public key is %s",
                 public_key_format(&next.public_key).text);
    }
    return identity_adopt(runner->options, NEXT_KEY_FILE, error);
}

static void rotate_if_asked(Runner *runner)
{
    g_autoptr(GError) error = NULL;
    if (identity_has(runner->options, NEXT_KEY_FILE))
        troubles_set(&runner->troubles, TROUBLE_KEY,
                     adopt_next_key(runner, &error) ? NULL : error->message);
}

static Reading *take_reading(Runner *runner)
{
    Reading *reading = observer_read(runner->observer);
    if (!reading->has_failed) { /* No batch covers a failed reading, so counters wait. */
        counters_read(runner->counters, reading);
        counters_save(runner->counters);
    }
    troubles_set_all(&runner->troubles, TROUBLE_READING,
                     (const char *const *)reading->troubles->pdata, reading->troubles->len);
    uplink_set_inventory(runner->uplink, reading);
    unread_take(runner->unread, reading);
    return reading;
}

static void apply_answer(Runner *runner, const Answer *answer)
{
    unread_acknowledge(runner->unread);
    bool is_skewed = ABS(answer->skew_ms) > SKEW_MAX_MS;
    troubles_set(&runner->troubles, TROUBLE_CLOCK,
                 !is_skewed ? NULL
                 : answer->skew_ms > 0
                     ? "this node's clock is over 2 s ahead of the server's; check NTP on both"
                     : "this node's clock is over 2 s behind the server's; check NTP on both");
    int64_t requeued =
        range_is_empty(answer->resend) ? 0 : spool_requeue(runner->spool, answer->resend);
    if (requeued > 0)
        log_line("the server asks for batches again; resending %" PRId64, requeued);
    runner->agent.spooled += requeued;
}

/* Returns when the next step is due, which is still `wake_at_ms` if no answer came. */
static int64_t await_answer(Runner *runner, int64_t wake_at_ms)
{
    g_autoptr(GError) error = NULL;
    Answer answer;
    if (!uplink_wait(runner->uplink, CLAMP(wake_at_ms - clock_monotonic_ms(), 0, SENDING_WAIT_MS),
                     &answer, &error))
        return wake_at_ms;
    g_prefix_error(&error, answer.advice == ADVICE_RETRY
                               ? "batches wait in the spool: "
                               : "batches are quarantined in spool/refused: ");
    troubles_set(&runner->troubles,
                 answer.advice == ADVICE_QUARANTINE ? TROUBLE_REFUSAL : TROUBLE_SENDING,
                 error ? error->message : NULL);
    if (answer.is_key_unknown) /* The store may have been restored to before a key rotation. */
        runner->agent.spooled += spool_requeue_handovers(runner->spool);
    if (answer.advice == ADVICE_DISCARD)
        apply_answer(runner, &answer);
    return step(runner, (Event){.reply = &answer.advice});
}

static int await_signal(const Runner *runner, int64_t until_ms)
{
    int64_t timeout_ms = MAX(0, until_ms - clock_monotonic_ms());
    struct timespec timeout = {timeout_ms / SECOND_MS, timeout_ms % SECOND_MS * 1000000};
    return sigtimedwait(&runner->signals, NULL, &timeout);
}

static void loop(Runner *runner)
{
    const Agent *agent = &runner->agent;
    Event event = {0};
    for (int64_t wake_at_ms = 0; !event.stopping; wake_at_ms = step(runner, event)) {
        if (agent->sending)
            wake_at_ms = await_answer(runner, wake_at_ms);
        int caught = await_signal(runner, agent->sending ? 0 : wake_at_ms);
        event = (Event){.scheduler_changed = caught == SIGIO,
                        .stopping = caught == SIGINT || caught == SIGTERM};
        if (event.stopping || clock_monotonic_ms() >= agent->read_at_ms) {
            rotate_if_asked(runner);
            event.reading = take_reading(runner);
        }
    }
    int64_t deadline_ms = clock_monotonic_ms() + SHUTDOWN_GRACE_MS;
    while (agent->sending && clock_monotonic_ms() < deadline_ms)
        await_answer(runner, deadline_ms);
    log_line("stopped; batches left in the spool: %" PRId64, spool_length(runner->spool));
}

bool agent_run(const Options *options, GError **error)
{
    g_auto(Runner) runner = {options, .unread = unread_new()};
    sigemptyset(&runner.signals);
    sigaddset(&runner.signals, SIGINT);
    sigaddset(&runner.signals, SIGTERM);
    sigaddset(&runner.signals, SIGIO);
    sigprocmask(SIG_BLOCK, &runner.signals, NULL); /* Threads that start later inherit this. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* A file size limit is handled like a full disk. */

    RecorderPlan plan = {options->node, .run = random_id(), .secret = random_secret(),
                         .batch_interval_ms = options->batch_interval_ms};
    g_autofree char *spool_folder = options_state_path(options, "spool");
    if (!(runner.uplink = uplink_new(options, error)) ||
        !(runner.observer = observer_new(options, error)) ||
        !identity_load(options, KEY_FILE, &plan.signer, error) ||
        !(runner.spool = spool_open(spool_folder, error)) ||
        !(runner.counters = counters_open(options, observer_boot(runner.observer), error)))
        return false;
    plan.simulated = observer_is_simulated(runner.observer);
    plan.boot = observer_boot(runner.observer);
    runner.key_id = public_key_id(&plan.signer.public_key);
    runner.agent = (Agent){recorder_new(plan), options->interval_ms,
                           g_random_int_range(0, JITTER_PERMILLE_MAX), spool_length(runner.spool),
                           .read_at_ms = clock_monotonic_ms()};
    log_line("node %s reads its %sGPUs every %s s", options->node,
             plan.simulated ? "SIMULATED " : "", options->interval);
    loop(&runner);
    return true;
}
