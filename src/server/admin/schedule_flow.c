#include "server/admin/schedule_flow.h"

#include <inttypes.h>

#include "base/log.h"
#include "detection/findings/detection_flow.h"
#include "invoicing/reconcile/reconcile_flow.h"
#include "metering/evidence/archiving_flow.h"
#include "platform/db/open.h"
#include "platform/db/state.h"
#include "platform/db/transaction.h"
#include "platform/kernel/claims_sql.h"
#include "platform/tenants/tenants_sql.h"
#include "server/admin/restore_review_flow.h"
#include "server/admin/retention_flow.h"

/* After this, a task that failed is due again. */
#define RETRY_MS (15 * MINUTE_MS)

#define CLOSES_NEXT_COUNTER "closes_next"

typedef struct {
    const char *name;
    bool (*run)(Context *context, GError **error);
    int64_t (*next_due_ms)(const Context *context);
    bool runs_after_restore; /* before a person has reviewed that */
} Task;

static int64_t in_an_hour(const Context *context)
{
    return context->now_ms + HOUR_MS;
}

/* Just after UTC midnight, once the day's last records have arrived or count as late. */
static int64_t after_midnight(const Context *context)
{
    int64_t wait_ms = MIN(context->settings.late_tolerance_seconds * SECOND_MS, HOUR_MS);
    return floor_to(context->now_ms - wait_ms, DAY_MS) + DAY_MS + wait_ms;
}

static bool expire(Context *context, GError **error)
{
    Retention retention = {0};
    bool is_done = retention_apply(context, &retention, error);
    g_free(retention.obstacle);
    return is_done;
}

/* On PostgreSQL it needs the setting `archive`, since other servers cannot read a local folder. */
static bool archive_days(Context *context, GError **error)
{
    const Settings *settings = &context->settings;
    return settings->archive_after_days == 0 ||
           (store_is_remote(context->location) && !*settings->archive.text) ||
           archiving_run(context,
                         &(Archiving){context->now_ms - settings->archive_after_days * DAY_MS},
                         error);
}

static bool reconcile_and_log(Context *context, Scope scope, Month closes, GError **error)
{
    g_auto(Reconciliation) reconciliation = {scope, .closes = closes};
    if (!reconcile(context, &reconciliation, error))
        return false;
    g_autoptr(GPtrArray) alerts = reconciliation_alerts(&reconciliation);
    for (guint i = 0; i < alerts->len; i++)
        log_alert("%s", (char *)alerts->pdata[i]);
    return !closes || !reconciliation.report.flaws ||
           fail(error, ERROR_CONFLICT,
                "%s is not billed yet, because its evidence does not verify; see `gpumeter verify`",
                month_format(closes).text);
}

static bool reconcile_days(Context *context, GError **error)
{
    return reconcile_and_log(context, SCOPE_CHANGED, 0, error);
}

static bool reconcile_late_data(Context *context, GError **error)
{
    return reconcile_and_log(context, SCOPE_LATE_DATA, 0, error);
}

typedef struct {
    Context *context;
    Month month; /* or 0 */
} Closer;

/* Automatic closing starts with the last month that had ended when it was switched on. Older months
 * are left to the operator. */
static bool find_month_to_close(void *data, GError **error G_GNUC_UNUSED)
{
    Closer *closer = data;
    Context *context = closer->context;
    const Settings *settings = &context->settings;
    int64_t stored_next = store_get_counter(context->store, CLOSES_NEXT_COUNTER);
    Month current = calendar_month_at(&(Calendar){settings->zone}, context->now_ms);
    /* Only a wrong clock can have stored a month that has not begun. */
    Month month = stored_next ? (Month)MIN(stored_next, current) : current - 1;
    bool is_on = settings->close_after_hours != SETTING_NONE;
    store_put_counter(context->store, CLOSES_NEXT_COUNTER, is_on ? month : 0);
    int64_t end_ms = calendar_month(&(Calendar){settings->zone}, month).to_ms;
    g_autoptr(GArray) tenants = store_list_tenants(context->store, "");
    for (guint i = 0; is_on && i < tenants->len; i++) {
        Calendar calendar = {context_zone(context, g_array_index(tenants, Tenant, i).timezone)};
        end_ms = MAX(end_ms, calendar_month(&calendar, month).to_ms);
    }
    Wide wait_ms = MAX((Wide)settings->close_after_hours * HOUR_MS / power_of_ten(SETTING_PLACES),
                       settings->late_tolerance_seconds * SECOND_MS);
    bool is_due = is_on && context->now_ms >= end_ms + wait_ms;
    closer->month = is_due && !restore_review_is_open(context->store) ? month : 0;
    return true;
}

static bool mark_closed(void *data, GError **error G_GNUC_UNUSED)
{
    const Closer *closer = data;
    /* A restore during the close has taken it back. */
    if (!restore_review_is_open(closer->context->store))
        store_put_counter(closer->context->store, CLOSES_NEXT_COUNTER, closer->month + 1);
    return true;
}

static bool close_months(Context *context, GError **error)
{
    for (Closer closer = {context};
         store_write(context->store, find_month_to_close, &closer, error);) {
        if (!closer.month)
            return true;
        if (!reconcile_and_log(context, SCOPE_CHANGED, closer.month, error) ||
            !store_write(context->store, mark_closed, &closer, error))
            return false;
    }
    return false;
}

static int64_t in_ten_minutes(const Context *context)
{
    return context->now_ms + 10 * MINUTE_MS;
}

static bool recover(Context *context, GError **error)
{
    bool is_due = false;
    return detection_wants_reconciliation(context, &is_due, error) &&
           (!is_due || reconcile_days(context, error));
}

static int64_t at_once(const Context *context)
{
    return context->now_ms;
}

/* The names are stored, so they must not change. */
static const Task tasks[] = {
    {"reconcile_days", reconcile_days, after_midnight},
    {"reconcile_overdue", reconcile_late_data, in_an_hour},
    {"close_months", close_months, in_ten_minutes},
    {"recover", recover, at_once},
    {"expire", expire, after_midnight},
    {"seal", archive_days, in_an_hour},
};

typedef struct {
    Context *context;
    const Task *task;
    bool is_ours;
    int64_t next_due_ms;
} TaskRun;

static bool claim(void *data, GError **error G_GNUC_UNUSED)
{
    TaskRun *run = data;
    Context *context = run->context;
    store_put_heartbeat(context->store, context->server_id, context->now_ms);
    run->is_ours = (run->task->runs_after_restore || !restore_review_is_open(context->store)) &&
                   store_claim_task(context->store, run->task->name, context->server_id,
                                    context->now_ms, run->task->next_due_ms(context));
    return true;
}

static bool release(void *data, GError **error G_GNUC_UNUSED)
{
    const TaskRun *run = data;
    store_release_task(run->context->store, run->task->name, run->context->server_id,
                       run->next_due_ms);
    return true;
}

static bool run_if_due(Context *context, const Task *task, GError **error)
{
    TaskRun run = {context, task};
    if (!store_write_alongside(context->store, claim, &run, error))
        return false;
    if (!run.is_ours)
        return true;
    bool is_done = task->run(context, error);
    run.next_due_ms = is_done ? task->next_due_ms(context) : context->now_ms + RETRY_MS;
    return (store_write_alongside(context->store, release, &run, is_done ? error : NULL) &&
            is_done) ||
           fail_within(error, "%s: ", task->name);
}

static bool put_heartbeat(void *data, GError **error G_GNUC_UNUSED)
{
    const Context *context = data;
    store_put_heartbeat(context->store, context->server_id, clock_now_ms());
    return true;
}

bool schedule_heartbeat(Context *context, GError **error)
{
    return store_write_alongside(context->store, put_heartbeat, context, error);
}

bool schedule_run_due(Context *context, GError **error)
{
    for (const Task *task = tasks; task < tasks + G_N_ELEMENTS(tasks); task++)
        if (!run_if_due(context, task, error))
            return false;
    return true;
}

static bool detect_and_log(Context *context, ScanKind kind, GError **error)
{
    Responses responses = {0};
    bool is_done = detection_run(context, kind, NO_TIME, &responses, error);
    if (responses.frozen > 0)
        log_alert("%" PRId64 " tenant%s frozen; see `gpumeter findings list`", responses.frozen,
                  plural(responses.frozen));
    return is_done;
}

static bool detect_all(Context *context, GError **error)
{
    return detect_and_log(context, SCAN_LIVE, error);
}

static int64_t after_ten_intervals(const Context *context)
{
    return context->now_ms + 10 * context->settings.detect_seconds * SECOND_MS;
}

/* Every server checks burn rates without a claim, so that the checks go on if one server dies. */
bool schedule_detect(Context *context, GError **error)
{
    static const Task all = {"detect", detect_all, after_ten_intervals, .runs_after_restore = true};
    return detect_and_log(context, SCAN_BURN, error) && run_if_due(context, &all, error);
}

bool schedule_detect_surges(Context *context, GError **error)
{
    return !context->settings.detect_surges || detect_and_log(context, SCAN_SURGES, error);
}
