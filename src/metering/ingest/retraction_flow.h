/* Takes events out of the live usage, by signing a retraction. */
#pragma once

#include "platform/kernel/context.h"
#include "record/record.h"

/* Signs and stores the retraction of one event of a run or, with empty text, of the whole run. It
 * needs the context's reason, and leaves the live usage to the caller. */
void retraction_sign(Context *context, int64_t run, const char *source, const char *id);

/* The two steps of that, for many retractions. The second takes pointers to Record. */
Record retraction_record(const Context *context, int64_t run, const char *source, const char *id);
void retractions_sign(Context *context, GPtrArray *records);

/* Fails if any of the time is in a month that became final after this one, which may be 0. */
MUST_USE bool retraction_check_not_final(Context *context, Range span, Month after, GError **error);

typedef struct {
    const char *source, *id;

    /* The results. Their text lasts until the store's next transaction. */
    int64_t change_id;
    bool was_retracted, reaches_back;
    const char *description;
    int64_t finding_id; /* of an open finding that holds the tenant's invoice for that time, or 0 */
} EventRetraction;

/* One transaction, which is safe to repeat. */
MUST_USE bool event_retract(Context *context, EventRetraction *retraction, GError **error);

/* These run inside a write transaction, before the change's run is retracted. The first takes out
 * the events of an import, frees their ids, and puts back what it amended. The second puts a
 * retracted event back. */
MUST_USE bool undo_events(Context *context, const Change *change, GError **error);
MUST_USE bool undo_retraction(Context *context, const Change *change, GError **error);
