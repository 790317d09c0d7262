/* The suspension of a part of a tenant's usage: that of one API key, project or user.
 *
 * A label can be suspended for several causes at once, and each is a row that begins and ends by
 * itself. Every cause but a budget is a freeze, which only an API key can have.
 *
 * A check that names no key, and a hook that takes no key messages, cannot stop a single key. So a
 * key that is frozen as a leak suspends its whole tenant for those two. The other causes do not. */
#pragma once

#include "base/text.h"
#include "model/labels.h"

/* The most severe comes first. */
typedef enum {
    SUSPENDED_AS_LEAK,
    SUSPENDED_BY_OPERATOR,
    SUSPENDED_BY_TENANT,
    SUSPENDED_BY_BUDGET,
} SuspensionCause;

typedef struct {
    const char *tenant;
    const char *name, *value; /* of the label */
    int64_t cause;            /* a SuspensionCause */
    int64_t finding;          /* that reported the leak; else 0 */
    int64_t since_ms;
    /* In the minor unit: a leak's spending above the expected, or what was spent of a budget.
     * Negative if it is unknown. */
    int64_t amount;
    int64_t suspends_tenant; /* of a leak, until an operator resumes the tenant */
    const char *actor, *reason;
} LabelSuspension;

static inline const char *suspension_cause_name(int64_t cause)
{
    static const char *const names[] = {"leak", "operator", "tenant", "budget"};
    return names[cause];
}

static inline bool label_suspension_is_freeze(const LabelSuspension *suspension)
{
    return suspension->cause != SUSPENDED_BY_BUDGET;
}

/* As an account status. */
static inline const char *label_suspension_state(const LabelSuspension *suspension)
{
    return label_suspension_is_freeze(suspension) ? "frozen" : "over_budget";
}

static inline bool label_suspensions_share_label(const LabelSuspension *left,
                                                 const LabelSuspension *right)
{
    return text_equal(left->tenant, right->tenant) && text_equal(left->name, right->name) &&
           text_equal(left->value, right->value);
}
