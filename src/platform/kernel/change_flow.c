#include "platform/kernel/change_flow.h"

#include "platform/kernel/audit_flow.h"
#include "platform/kernel/changes_sql.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/kernel/expired_time_sql.h"

typedef struct {
    Context *context;
    const ChangeSteps *before;
    StoreWork work;
    void *data;
    ChangeSteps after;
} Changing;

static bool resume(Store *store, int64_t id, Change *change, GError **error)
{
    if (!store_get_change(store, id, change) || change->undone_ms)
        return fail(error, ERROR_CONFLICT, "someone undid this change while it was being stored");
    change->code = change->arguments = NULL;
    return true;
}

static bool store_change(void *data, GError **error)
{
    Changing *changing = data;
    const ChangeSteps *before = changing->before;
    Context *context = changing->context;
    Change change = {.id = store_last_change_id(context->store) + 1,
                     .time_ms = context->now_ms,
                     .actor = context->actor,
                     .kind = before->kind,
                     .run = random_id(),
                     .epoch = store_open_epoch(context->store),
                     .span = NO_TIME,
                     .final_month = store_last_final_month(context->store),
                     .undo_reason = ""};
    if (before->change_id && !resume(context->store, before->change_id, &change, error))
        return false;
    context->change = &change;
    context->change_batches = before->batches;
    bool is_done = changing->work(changing->data, error);
    context->change = NULL;
    if (change.code)
        store_put_change(context->store, &change);
    else if (!before->change_id)
        store_drop_replaced_values(context->store, change.id);
    changing->after =
        change.code ? (ChangeSteps){before->kind, change.id, context->change_batches} : *before;
    g_free((char *)change.arguments);
    return is_done;
}

bool change_write_step(Context *context, ChangeSteps *steps, StoreWork work, void *data,
                       GError **error)
{
    Changing changing = {context, steps, work, data};
    if (!store_write(context->store, store_change, &changing, error))
        return false;
    *steps = changing.after;
    return true;
}

bool change_write(Context *context, const char *kind, StoreWork work, void *data, GError **error)
{
    return change_write_step(context, &(ChangeSteps){kind}, work, data, error);
}

void change_summarize_with(Context *context, const char *code, char *taken_arguments)
{
    g_assert(!context->change->code);
    context->change->code = code;
    context->change->arguments = taken_arguments;
}

/* 0 if no waiting change has the same rows as the one that is being stored. */
static int64_t find_repeated(const Context *context)
{
    g_autoptr(GArray) waiting = store_list_waiting_changes(context->store);
    for (guint i = 0; i < waiting->len; i++)
        if (g_array_index(waiting, Change, i).digest == context->change->digest)
            return g_array_index(waiting, Change, i).id;
    return 0;
}

bool change_apply_guard(Context *context, GError **error)
{
    ChangeGuard *guard = context->guard;
    if (!guard)
        return true;
    guard->repeated_id = find_repeated(context);
    if (guard->repeated_id)
        return fail(error, ERROR_CONFLICT, "the same rows wait for approval");
    guard->conclude(context, guard->data);
    return true;
}

void change_reach(Context *context, Range span)
{
    if (context->change)
        context->change->span = range_hull(context->change->span, span);
}

void change_replace(Context *context, ReplacedValue value)
{
    if (!context->change)
        return;
    value.change_id = context->change->id;
    store_add_replaced_value(context->store, &value);
}

void change_note_new_tenant(Context *context, const char *tenant)
{
    audit(context, "tenant.created", "tenant", tenant);
    change_replace(context, (ReplacedValue){tenant, FIELD_OF_ID, "", tenant});
}
