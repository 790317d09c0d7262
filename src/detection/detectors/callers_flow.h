/* A history's callers, as the store knows them from the events that have arrived. */
#pragma once

#include "detection/detectors/history.h"
#include "platform/kernel/context.h"

/* It reads little until a detector asks, and lives inside one transaction. */
typedef struct {
    const Context *context;
    GArray *moves; /* as counted_usage_moves() gives them */
    GStringChunk *strings;
    GHashTable *spending; /* by model, those tables of series that have been read */
    GHashTable *frozen;
} StoredCallers;

/* Gives a history its callers and what is frozen, and places its spending before or after each of
 * its surges. The history has its findings, and is not yet finished. It borrows the result. */
void stored_callers_start(StoredCallers *stored, const Context *context, History *history);

void stored_callers_clear(StoredCallers *stored);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StoredCallers, stored_callers_clear)
