/* What a tenant and the hooks were last told of the account's status, and when to tell them more.
 *
 * A tenant hears of three topics: a freeze, its funds and its budget. Any change in one is told at
 * once, with one exception. The end of a mere warning is told at most once a day, and otherwise
 * waits until that day has passed. A balance that is low during every job, and fine between jobs,
 * thus gives three messages on the first day and two on each later one. The last message never says
 * that all is well while it is not. */
#pragma once

#include "accounts/receivables/condition.h"

typedef enum {
    TOPIC_FREEZE,
    TOPIC_FUNDS,
    TOPIC_BUDGET,
    TOPIC_COUNT,
} StatusTopic;

typedef struct {
    ConditionKind of_topic[TOPIC_COUNT]; /* CONDITION_KINDS where none applies */
    int64_t warning_ended_ms;            /* when the tenant was last told that a warning ended */
    int64_t hooks_warned_ms;             /* when hooks were last warned of a low balance */
} ToldStatus;

/* The most severe condition of the topic, or CONDITION_KINDS. */
ConditionKind told_status_condition(const Conditions *conditions, StatusTopic topic);

/* As if everybody had been told of these conditions when they began. */
ToldStatus told_status_of(const Conditions *conditions);

/* Brings `told` up to date. Returns the code of the title of the tenant's message, or NULL if there
 * is nothing to tell yet. */
const char *told_status_advance(ToldStatus *told, const Conditions *conditions, int64_t now_ms);

/* For a balance that has just become low. Hooks are warned of that at most once a day. */
bool told_status_warn_hooks(ToldStatus *told, int64_t now_ms);
