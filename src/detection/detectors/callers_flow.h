/* A history's callers, as the store knows them from the events that have arrived. */
#pragma once

#include "detection/detectors/history.h"
#include "platform/kernel/context.h"

/* It reads nothing until a detector asks, and lives inside one transaction. */
typedef struct {
    const Context *context;
    GHashTable *spending; /* NULL until it is read */
} StoredCallers;

Callers stored_callers(StoredCallers *stored);

void stored_callers_clear(StoredCallers *stored);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StoredCallers, stored_callers_clear)
