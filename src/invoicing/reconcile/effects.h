/* The effects of a change, from the state of each account before and after it.
 *
 * A month's total is what its usage and terms come to, which is what the next reconciliation would
 * bill. If the change itself issues a document for the month, as `close` does, the total is instead
 * the sum of the month's documents. So a price that goes from 2 to 3 takes 100 hours from 200 to
 * 300, closing the month takes it from 0 to 300, and voiding the invoice from 300 to 0. */
#pragma once

#include "accounts/receivables/condition.h"
#include "base/currency.h"

typedef struct {
    Month month;
    int64_t rated, billed; /* both include tax */
    bool is_invoiced;
    bool is_on_hold; /* it cannot be priced in full */
    bool is_closed;
} MonthState;

/* An API key, a project or a user that may not run. */
typedef struct {
    char *label;         /* as NAME=VALUE */
    ConditionKind cause; /* CONDITION_FROZEN or CONDITION_OVER_BUDGET */
} StoppedLabel;

typedef struct {
    char *tenant;
    Currency currency;
    GArray *months; /* of MonthState, in order; one that is left out has nothing */
    Conditions conditions;
    GArray *stopped_labels; /* of StoppedLabel, each label once; NULL if they were not sought */
} AccountState;

typedef struct {
    const char *tenant;
    Currency currency;
    Month month;
    int64_t before, after;
    int64_t billed;        /* before the change */
    bool is_invoiced;      /* before the change */
    bool is_on_hold;       /* after it */
    bool will_be_invoiced; /* by the next reconciliation, because the month is closed */
} MonthEffect;

typedef struct {
    const char *tenant;
    ConditionKind cause; /* CONDITION_EMPTY if a grace period would come first */
    const char *label;   /* NULL if it is the whole tenant */
} Suspension;

/* The arrays are in the order in which the accounts were added. */
typedef struct {
    GArray *months;            /* of MonthEffect */
    GArray *suspensions;       /* of Suspension */
    GArray *label_suspensions; /* of Suspension */
    GStringChunk *strings;
} Effects;

Effects effects_new(void);
void effects_clear(Effects *effects);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Effects, effects_clear)

bool effects_is_stopped(const GArray *stopped_labels, const char *label);

/* Adds each month whose total changes or can no longer be priced, the tenant if the change
 * suspends it or starts its grace period, and each label that the change stops. */
void effects_add_account(Effects *effects, const AccountState *before, const AccountState *after);

/* Whether an invoiced or closed month changes, or a tenant is suspended. */
bool effects_need_confirmation(const Effects *effects);
