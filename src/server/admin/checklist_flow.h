/* How far a store has come on the way to its first invoice. */
#pragma once

#include "platform/kernel/context.h"

typedef enum {
    STEP_ISSUER,
    STEP_PRICES,
    STEP_USAGE,
    STEP_INVOICE,
    CHECKLIST_STEPS,
} ChecklistStep;

typedef struct {
    bool is_done[CHECKLIST_STEPS];
    /* While there is usage but no invoice: the first month with usage, and when it can close. */
    Month month;
    int64_t closes_ms;
} Checklist;

/* Inside a transaction. */
Checklist checklist_now(Context *context);
