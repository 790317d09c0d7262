/* The conditions that make up an account's status. account_status.h explains them. */
#pragma once

#include "base/instant.h"

/* The most severe comes first. */
typedef enum {
    CONDITION_FROZEN,     /* only an operator ends it */
    CONDITION_LEAKED_KEY, /* a freeze, but only for whoever cannot stop a single API key */
    CONDITION_NO_FUNDS,
    CONDITION_OVER_BUDGET,
    CONDITION_EMPTY, /* the balance is used up; the grace period starts with it */
    CONDITION_LOW_BALANCE,
    CONDITION_NEAR_BUDGET,
    CONDITION_UNPRICED,
    CONDITION_KINDS,
} ConditionKind;

typedef struct {
    int64_t since_ms[CONDITION_KINDS]; /* 0 for one that does not apply */
} Conditions;

static inline const char *condition_stored_name(ConditionKind kind)
{
    static const char *const names[] = {"frozen",      "leaked_key", "no_funds",
                                        "over_budget", "grace",      "low_balance",
                                        "near_budget", "unpriced",   "ok"};
    return names[kind];
}

/* Programs know every freeze by one name. */
static inline const char *condition_name(ConditionKind kind)
{
    return condition_stored_name(kind == CONDITION_LEAKED_KEY ? CONDITION_FROZEN : kind);
}

/* The conditions as they apply to a check or a hook that does, or does not, tell API keys apart. */
static inline Conditions conditions_seen(Conditions conditions, bool tells_keys_apart)
{
    if (tells_keys_apart)
        conditions.since_ms[CONDITION_LEAKED_KEY] = 0;
    return conditions;
}

static inline bool conditions_freeze(const Conditions *conditions)
{
    return conditions->since_ms[CONDITION_FROZEN] || conditions->since_ms[CONDITION_LEAKED_KEY];
}

/* CONDITION_KINDS if none applies. */
static inline ConditionKind conditions_most_severe(const Conditions *conditions)
{
    ConditionKind kind = 0;
    while (kind < CONDITION_KINDS && !conditions->since_ms[kind])
        kind++;
    return kind;
}

static inline bool conditions_suspend(const Conditions *conditions)
{
    return conditions_most_severe(conditions) <= CONDITION_OVER_BUDGET;
}
