#include "flow/schedule.h"

#include "store/state.h"
#include "store/usage.h"

typedef struct {
    const char *name;
    int64_t interval_ms;
    void (*run)(Context *context);
} Task;

static void expire_fine_windows(Context *context)
{
    store_expire_fine_windows(context->store,
                              context->now_ms - context->settings.fine_window_days * DAY_MS);
}

static const Task tasks[] = {
    {"expire_fine_windows", HOUR_MS, expire_fine_windows},
};

typedef struct {
    Context *context;
    const Task *task;
} Turn;

static bool take_turn(void *data, GError **error G_GNUC_UNUSED)
{
    const Turn *turn = data;
    int64_t now_ms = turn->context->now_ms;
    if (store_claim_task(turn->context->store, turn->task->name, now_ms,
                         now_ms + turn->task->interval_ms))
        turn->task->run(turn->context);
    return true;
}

bool schedule_run_due(Context *context, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tasks); i++)
        if (!store_write(context->store, take_turn, &(Turn){context, &tasks[i]}, error))
            return fail_within(error, "%s: ", tasks[i].name);
    return true;
}
