/* Remembers which recent use was imported, moved or overdue, because that freezes nobody. */
#pragma once

#include "flow/context.h"
#include "record/batch.h"

typedef struct Backfills Backfills;

/* Lives inside one write transaction. */
Backfills *backfills_new(const Context *context);
void backfills_free(Backfills *backfills);

/* Takes a record whose owner is its tenant. */
void backfills_add(Backfills *backfills, const Record *record);
void backfills_commit(Backfills *backfills);

void backfills_note_overdue(Store *store, const BatchHeader *header);

/* Each gives the instant up to which that is so, or 0: of any use; of a session, or with an empty
 * one of events; and of a node's readings. The last two are only kept for some hours. */
int64_t tenant_backfilled_until_ms(Store *store, const char *tenant);
int64_t session_backfilled_until_ms(Store *store, const char *tenant, const char *session);
int64_t node_backfilled_until_ms(Store *store, const char *node);

void backfills_expire(const Context *context);
