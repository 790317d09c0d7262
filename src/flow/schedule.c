#include "flow/schedule.h"

#include "base/log.h"
#include "flow/reconcile.h"
#include "store/state.h"
#include "store/usage.h"

/* After this, a task whose server died or failed is due again. */
#define RETRY_MS (15 * MINUTE_MS)

typedef struct {
    const char *name;
    bool (*run)(Context *context, GError **error);
    int64_t (*next_due_ms)(const Context *context);
} Task;

static int64_t in_an_hour(const Context *context)
{
    return context->now_ms + HOUR_MS;
}

/* Once the last of a day's records are in, or overdue. */
static int64_t after_midnight(const Context *context)
{
    int64_t wait_ms = MIN(context->settings.late_tolerance_seconds * SECOND_MS, HOUR_MS);
    return floor_to(context->now_ms - wait_ms, DAY_MS) + DAY_MS + wait_ms;
}

static bool delete_fine_windows(void *data, GError **error G_GNUC_UNUSED)
{
    const Context *context = data;
    store_expire_fine_windows(context->store,
                              context->now_ms - context->settings.fine_window_days * DAY_MS);
    return true;
}

static bool expire_fine_windows(Context *context, GError **error)
{
    return store_write(context->store, delete_fine_windows, context, error);
}

static bool reconcile_and_log(Context *context, Scope scope, GError **error)
{
    g_auto(Reconciliation) reconciliation = {scope};
    if (!reconcile(context, &reconciliation, error))
        return false;
    g_autoptr(GPtrArray) alerts = reconciliation_alerts(&reconciliation);
    for (guint i = 0; i < alerts->len; i++)
        log_line("alert: %s", (char *)alerts->pdata[i]);
    return true;
}

static bool reconcile_days(Context *context, GError **error)
{
    return reconcile_and_log(context, SCOPE_CHANGED, error);
}

static bool reconcile_overdue(Context *context, GError **error)
{
    return reconcile_and_log(context, SCOPE_OVERDUE, error);
}

static const Task tasks[] = {
    {"expire_fine_windows", expire_fine_windows, in_an_hour},
    {"reconcile_days", reconcile_days, after_midnight},
    {"reconcile_overdue", reconcile_overdue, in_an_hour},
};

typedef struct {
    Context *context;
    const Task *task;
    bool is_ours;
} Turn;

static bool claim(void *data, GError **error G_GNUC_UNUSED)
{
    Turn *turn = data;
    int64_t now_ms = turn->context->now_ms;
    turn->is_ours =
        store_claim_task(turn->context->store, turn->task->name, now_ms, now_ms + RETRY_MS);
    return true;
}

static bool finish(void *data, GError **error G_GNUC_UNUSED)
{
    const Turn *turn = data;
    store_finish_task(turn->context->store, turn->task->name,
                      turn->task->next_due_ms(turn->context));
    return true;
}

bool schedule_run_due(Context *context, GError **error)
{
    for (const Task *task = tasks; task < tasks + G_N_ELEMENTS(tasks); task++) {
        Turn turn = {context, task};
        if (!store_write(context->store, claim, &turn, error) ||
            (turn.is_ours &&
             !(task->run(context, error) && store_write(context->store, finish, &turn, error))))
            return fail_within(error, "%s: ", task->name);
    }
    return true;
}
