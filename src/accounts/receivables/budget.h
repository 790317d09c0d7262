/* A budget: the most that one API key, project or user of a tenant may spend in a day or a month.
 *
 * An operator and the tenant can each set one for the same label and window. Both then apply, so a
 * tenant can never raise or remove an operator's. */
#pragma once

#include "base/instant.h"

typedef enum {
    BUDGET_DAY,
    BUDGET_MONTH,
    BUDGET_WINDOWS,
} BudgetWindow;

typedef struct {
    const char *tenant;
    const char *name, *value; /* of the label */
    int64_t window;
    int64_t is_set_by_tenant;
    int64_t amount; /* in the minor unit, with tax */

    /* Not stored: the present day or month of the tenant, and what was spent in it. */
    Range period;
    int64_t spent;
} Budget;

/* It ends with NULL. */
extern const char *const budget_window_names[BUDGET_WINDOWS + 1];

static inline bool budget_is_spent(const Budget *budget)
{
    return budget->spent >= budget->amount;
}
