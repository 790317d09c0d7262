/* Records a change while it is being stored, so that it can be undone. */
#pragma once

#include "model/change.h"
#include "model/words.h"
#include "platform/db/transaction.h"
#include "platform/kernel/context.h"

/* What a guarded operation has decided about the load that it is about to store. */
typedef struct ChangeGuard {
    bool makes_wait;
    void (*conclude)(Context *context, void *data); /* the last step of the load's transaction */
    void *data;
    int64_t
        repeated_id; /* the result: a waiting change with the same rows, so that none are stored */
} ChangeGuard;

static inline bool change_must_wait(const Context *context)
{
    return context->guard && context->guard->makes_wait;
}

/* Like store_write(), with context->change set while `work` runs. The change is recorded only if
 * `work` summarizes it. */
MUST_USE bool change_write(Context *context, const char *kind, StoreWork work, void *data,
                           GError **error);

/* A change that is too large for one transaction. */
typedef struct {
    const char *kind;
    int64_t change_id; /* 0 until a step has summarized it */
    int64_t batches;
} ChangeSteps;

/* Like change_write(), but adds to the change of the earlier steps. A step that stores anything
 * summarizes the whole change so far. */
MUST_USE bool change_write_step(Context *context, ChangeSteps *steps, StoreWork work, void *data,
                                GError **error);

/* Takes a code from the message catalogue, then names and values, as audit() does. */
#define change_summarize(context, code, ...)                                                       \
    change_summarize_with((context), (code), words_arguments(__VA_ARGS__))
void change_summarize_with(Context *context, const char *code, char *taken_arguments);

/* The last step of a change that may be guarded, after its summary. A repeat of a waiting change
 * sets the guard's repeated_id and fails, so that its rows are rolled back. */
MUST_USE bool change_apply_guard(Context *context, GError **error);

/* These two do nothing outside a change. The first notes time whose bills the change can affect. */
void change_reach(Context *context, Range span);
void change_replace(Context *context, ReplacedValue value);

/* Audits that a tenant is new and, within a change, notes that the change created it. */
void change_note_new_tenant(Context *context, const char *tenant);
