#include "server/serve/scheduled_jobs.h"

#include "accounts/receivables/account_status_flow.h"
#include "accounts/receivables/recent_balances_flow.h"
#include "base/log.h"
#include "invoicing/reconcile/shared_recount_flow.h"
#include "platform/notify/link_requests_flow.h"
#include "platform/notify/sending_flow.h"
#include "server/admin/clock_flow.h"
#include "server/admin/schedule_flow.h"
#include "server/serve/pool.h"

#include <malloc.h>

enum {
    DELIVERY_WORKERS = 3,
    SCHEDULE_SECONDS = 60,
    STATUS_CHECK_SECONDS = 5,
    HEARTBEAT_SECONDS = 3,
    BALANCES_PAUSE_SECONDS_MIN = 10,
};

/* Each has its own threads, so that none holds up another. */
typedef enum {
    JOB_HEARTBEAT,
    JOB_SCHEDULE,
    JOB_RECOUNT,
    JOB_ACCOUNT_STATUS,
    JOB_BALANCES,
    JOB_DETECT,
    JOB_SURGES, /* on a thread of its own, so that a long scan delays no freeze */
    JOB_DELIVERY,
    JOB_HOOK_DELIVERY,
    JOB_KINDS,
} ScheduledJob;

#define SURGE_PAUSE_MS (2 * SECOND_MS)

/* On the monotonic clock. */
typedef struct {
    int64_t started_ms, took_ms;
} LastCheck;

struct ScheduledJobs {
    Pool *pools[JOB_KINDS];
    Metrics *metrics;
    Readiness *readiness;
    int64_t server_id;
    int64_t second, status_checked_second;
    int64_t status_passes; /* only that job's */
    gint status_pause_seconds;
    int64_t balances_due_ms; /* only that job's, on the monotonic clock */
    gint is_stopping;
    LastCheck detection, surge_check; /* each is only its own job's */
    ClockCheck clock;                 /* only the heartbeat's, which sets the next three from it */
    ClockTrust logged_trust;
    gint trusts_clock, has_time;
};

static void report_failure(ScheduledJobs *jobs, const char *task, const GError *error)
{

    if (g_error_matches(error, ERROR_DOMAIN, ERROR_UNAVAILABLE))
        log_outage(error->message);
    else
        log_event(LOG_ERROR, error->message, "task", task);
    metrics_count_failures(jobs->metrics, task, 1);
}

static bool run_as_server(Context *context, ScheduledJobs *jobs, bool (*work)(Context *, GError **))
{
    const char *task = context->actor;
    context->server_id = jobs->server_id;
    g_autoptr(GError) error = NULL;
    bool is_done = work(context, &error);
    if (!is_done)
        report_failure(jobs, task, error);
    return is_done;
}

static bool watch_clock(Context *context, ScheduledJobs *jobs, GError **error)
{
    ClockCheck *check = &jobs->clock;
    bool is_done =
        clock_watch(context, check, (ClockReading){clock_system_ms(), clock_steady_ms()}, error);
    clock_anchor(check->is_anchored ? check->offset_ms : CLOCK_NO_ANCHOR);
    g_atomic_int_set(&jobs->trusts_clock, check->trust == CLOCK_TRUSTED);
    g_atomic_int_set(&jobs->has_time, clock_check_has_time(check));
    return is_done;
}

static void log_clock_change(ScheduledJobs *jobs)
{
    const ClockCheck *check = &jobs->clock;
    if (!check->has_started || check->trust == jobs->logged_trust)
        return;
    jobs->logged_trust = check->trust;
    if (check->trust == CLOCK_TRUSTED)
        log_line("the clock is trusted again");
    else
        log_alert("the clock showed %s when %s was expected, so scheduled billing waits%s; if the "
                  "clock is right, `gpumeter reconcile --trust-clock` ends the wait",
                  instant_format(check->first.system_ms, zone_utc()).text,
                  instant_format(check->first_expected_ms, zone_utc()).text,
                  check->trust == CLOCK_SETTLING ? " for an hour" : "");
}

/* Whether the flag is set. The time is read again, since the job's may be from before that. */
static bool clock_allows(Context *context, const gint *flag)
{
    bool is_set = g_atomic_int_get(flag);
    context->now_ms = clock_now_ms();
    return is_set;
}

static void send_heartbeat(Context *context, void **items, size_t count G_GNUC_UNUSED)
{
    ScheduledJobs *jobs = items[0];
    g_autoptr(GError) error = NULL;
    bool is_done = watch_clock(context, jobs, &error);
    if (!is_done)
        report_failure(jobs, context->actor, error);
    log_clock_change(jobs);
    if (clock_allows(context, &jobs->has_time))
        is_done = run_as_server(context, jobs, schedule_heartbeat);
    readiness_record_write(jobs->readiness, is_done, clock_monotonic_ms());
}

static void run_due_tasks(Context *context, void **items, size_t count G_GNUC_UNUSED)
{
    ScheduledJobs *jobs = items[0];
    if (clock_allows(context, &jobs->trusts_clock))
        run_as_server(context, jobs, schedule_run_due);
    malloc_trim(0); /* Returns the memory that a recount has freed to the system. */
}

static void recount(Context *context, void **items, size_t count G_GNUC_UNUSED)
{
    ScheduledJobs *jobs = items[0];
    if (clock_allows(context, &jobs->has_time))
        run_as_server(context, jobs, shared_recount_help);
}

/* With very many prepaid tenants it rests for longer, and so takes a quarter of a core at most. */
static void update_account_statuses(Context *context, void **items, size_t count G_GNUC_UNUSED)
{
    ScheduledJobs *jobs = items[0];
    if (!clock_allows(context, &jobs->has_time))
        return;
    int64_t start_ms = clock_monotonic_ms();
    g_autoptr(GError) error = NULL;
    if (!account_status_update_active(context, jobs->status_passes++, &error))
        report_failure(jobs, "limits", error);
    g_atomic_int_set(
        &jobs->status_pause_seconds,
        (gint)MAX(STATUS_CHECK_SECONDS, 4 * (clock_monotonic_ms() - start_ms) / SECOND_MS));
}

/* It rests for nine times as long as it ran, and so takes a tenth of a core at most. */
static void refresh_recent_balances(Context *context, void **items, size_t count G_GNUC_UNUSED)
{
    ScheduledJobs *jobs = items[0];
    int64_t start_ms = clock_monotonic_ms();
    if (start_ms < jobs->balances_due_ms || !clock_allows(context, &jobs->has_time))
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) tenants = recent_balances_begin_pass(context, &error);
    while (tenants && tenants->len > 0 && !g_atomic_int_get(&jobs->is_stopping) &&
           clock_allows(context, &jobs->has_time) &&
           recent_balances_continue_pass(context, tenants, &error))
        continue;
    if (error)
        report_failure(jobs, context->actor, error);
    int64_t end_ms = clock_monotonic_ms();
    jobs->balances_due_ms =
        end_ms + MAX(BALANCES_PAUSE_SECONDS_MIN * SECOND_MS, 9 * (end_ms - start_ms));
}

/* Runs a check if its pause is over. It takes a quarter of a core at most. */
static void check_if_due(Context *context, ScheduledJobs *jobs, LastCheck *last, int64_t pause_ms,
                         bool (*check)(Context *context, GError **error))
{
    int64_t start_ms = clock_monotonic_ms();
    if (start_ms - last->started_ms < MAX(pause_ms, 4 * last->took_ms))
        return;
    run_as_server(context, jobs, check);
    *last = (LastCheck){start_ms, clock_monotonic_ms() - start_ms};
}

static void detect_anomalies(Context *context, void **items, size_t count G_GNUC_UNUSED)
{
    ScheduledJobs *jobs = items[0];
    int64_t pause_ms = context->settings.detect_seconds * SECOND_MS;
    if (pause_ms == 0 || !clock_allows(context, &jobs->has_time))
        return;
    check_if_due(context, jobs, &jobs->detection, pause_ms, schedule_detect);
}

static void detect_surges(Context *context, void **items, size_t count G_GNUC_UNUSED)
{
    ScheduledJobs *jobs = items[0];
    if (context->settings.detect_seconds > 0 && clock_allows(context, &jobs->has_time))
        check_if_due(context, jobs, &jobs->surge_check, SURGE_PAUSE_MS, schedule_detect_surges);
}

static void deliver(Context *context, ScheduledJobs *jobs, bool skips_channels)
{
    g_autoptr(GError) error = NULL;
    for (bool found = true; found && !g_atomic_int_get(&jobs->is_stopping);) {
        /* It waits for a channel's turn if that comes before the next tick. */
        Sending sending = {.attempts_max = 1, skips_channels, .wait_max_ms = SECOND_MS};
        context->now_ms = clock_now_ms();
        found = outbox_send(context, &sending, &error) && sending.delivered + sending.failed > 0;
    }
    if (error)
        report_failure(jobs, "outbox", error);
}

static void deliver_messages(Context *context, void **items, size_t count G_GNUC_UNUSED)
{
    g_autoptr(GError) error = NULL;
    if (!link_requests_answer(context, &error))
        report_failure(items[0], "outbox", error);
    deliver(context, items[0], false);
}

/* Hooks have a worker of their own, so that a mail server that hangs delays no suspension. */
static void deliver_suspensions(Context *context, void **items, size_t count G_GNUC_UNUSED)
{
    deliver(context, items[0], true);
}

ScheduledJobs *scheduled_jobs_start(const char *location, Metrics *metrics, Readiness *readiness,
                                    GError **error)
{
    static const PoolPlan plans[JOB_KINDS] = {
        [JOB_SCHEDULE] = {"schedule", 1, 1, 1, run_due_tasks},
        [JOB_HEARTBEAT] = {"heartbeat", 1, 1, 1, send_heartbeat},
        [JOB_RECOUNT] = {"recount", 1, 1, 1, recount, .has_low_priority = true},
        [JOB_ACCOUNT_STATUS] = {"limits", 1, 1, 1, update_account_statuses},
        [JOB_BALANCES] = {"balances", 1, 1, 1, refresh_recent_balances, .has_low_priority = true},
        [JOB_DETECT] = {"detector", 1, 1, 1, detect_anomalies},
        [JOB_SURGES] = {"detector", 1, 1, 1, detect_surges},
        [JOB_DELIVERY] = {"outbox", DELIVERY_WORKERS, 1, 1, deliver_messages},
        [JOB_HOOK_DELIVERY] = {"outbox", 1, 1, 1, deliver_suspensions},
    };
    g_autoptr(Context) context = context_open(location, error);
    if (!context)
        return NULL;
    ScheduledJobs *jobs = g_new(ScheduledJobs, 1);
    *jobs = (ScheduledJobs){.metrics = metrics,
                            .readiness = readiness,
                            .server_id = random_id(),
                            .status_pause_seconds = 1,
                            .logged_trust = CLOCK_TRUSTED,
                            .detection = {clock_monotonic_ms()},
                            .surge_check = {clock_monotonic_ms()}};
    context->actor = plans[JOB_HEARTBEAT].name;
    IGNORE_RESULT(watch_clock(context, jobs, NULL)); /* The first heartbeat tries again. */
    g_clear_pointer(&context, context_close);
    for (ScheduledJob job = 0; job < JOB_KINDS; job++) {
        metrics_count_failures(metrics, plans[job].name, 0);
        jobs->pools[job] = pool_start(plans[job], location, error);
        if (!jobs->pools[job]) {
            scheduled_jobs_stop(jobs);
            return NULL;
        }
    }
    return jobs;
}

void scheduled_jobs_tick(ScheduledJobs *jobs)
{
    if (jobs->second % HEARTBEAT_SECONDS == 0)
        pool_offer(jobs->pools[JOB_HEARTBEAT], jobs);
    if (++jobs->second % SCHEDULE_SECONDS == 0)
        pool_offer(jobs->pools[JOB_SCHEDULE], jobs);
    if (jobs->second - jobs->status_checked_second >=
            g_atomic_int_get(&jobs->status_pause_seconds) &&
        pool_offer(jobs->pools[JOB_ACCOUNT_STATUS], jobs))
        jobs->status_checked_second = jobs->second;
    pool_offer(jobs->pools[JOB_RECOUNT], jobs);
    pool_offer(jobs->pools[JOB_BALANCES], jobs);
    pool_offer(jobs->pools[JOB_DETECT], jobs);
    pool_offer(jobs->pools[JOB_SURGES], jobs);
    pool_offer(jobs->pools[JOB_DELIVERY], jobs);
    pool_offer(jobs->pools[JOB_HOOK_DELIVERY], jobs);
}

void scheduled_jobs_stop(ScheduledJobs *jobs)
{
    g_atomic_int_set(&jobs->is_stopping, true);
    for (ScheduledJob job = 0; job < JOB_KINDS; job++)
        g_clear_pointer(&jobs->pools[job], pool_stop);
    recent_balances_stop();
    g_free(jobs);
}
