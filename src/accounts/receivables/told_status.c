#include "accounts/receivables/told_status.h"

#include "model/notice.h"
#include "model/status_message.h"

ConditionKind told_status_condition(const Conditions *conditions, StatusTopic topic)
{
    static const StatusTopic topics[CONDITION_KINDS] = {
        [CONDITION_FROZEN] = TOPIC_FREEZE,      [CONDITION_NO_FUNDS] = TOPIC_FUNDS,
        [CONDITION_EMPTY] = TOPIC_FUNDS,        [CONDITION_LOW_BALANCE] = TOPIC_FUNDS,
        [CONDITION_OVER_BUDGET] = TOPIC_BUDGET, [CONDITION_NEAR_BUDGET] = TOPIC_BUDGET,
        [CONDITION_LEAKED_KEY] = TOPIC_COUNT, /* The messages about the key tell of it. */
        [CONDITION_UNPRICED] = TOPIC_COUNT};  /* Only an operator can act on a missing price. */
    ConditionKind kind = 0;
    while (kind < CONDITION_KINDS && !(conditions->since_ms[kind] && topics[kind] == topic))
        kind++;
    return kind;
}

ToldStatus told_status_of(const Conditions *conditions)
{
    ToldStatus told = {.hooks_warned_ms = conditions->since_ms[CONDITION_LOW_BALANCE]};
    for (StatusTopic topic = 0; topic < TOPIC_COUNT; topic++)
        told.of_topic[topic] = told_status_condition(conditions, topic);
    return told;
}

/* A time that was stored while a clock was ahead must not silence anything. */
static bool is_within_a_day(int64_t instant_ms, int64_t now_ms)
{
    return ABS(now_ms - instant_ms) < DAY_MS;
}

static bool is_suspended(const ToldStatus *told)
{
    for (StatusTopic topic = 0; topic < TOPIC_COUNT; topic++)
        if (told->of_topic[topic] <= CONDITION_OVER_BUDGET)
            return true;
    return false;
}

/* A freeze comes first, then the worst of any bad news, and then the best of the good news. */
static const char *title_of(const ToldStatus *before, const ToldStatus *after)
{
    static const char *const beginnings[CONDITION_KINDS] = {
        [CONDITION_NO_FUNDS] = STATUS_NOTICE_PREFIX "no_funds",
        [CONDITION_OVER_BUDGET] = STATUS_NOTICE_PREFIX "over_budget",
        [CONDITION_EMPTY] = STATUS_NOTICE_PREFIX "grace",
        [CONDITION_LOW_BALANCE] = STATUS_NOTICE_PREFIX "low_balance",
        [CONDITION_NEAR_BUDGET] = STATUS_NOTICE_PREFIX "near_budget"};
    const ConditionKind *was = before->of_topic, *is = after->of_topic;
    if (is[TOPIC_FREEZE] != was[TOPIC_FREEZE])
        return is[TOPIC_FREEZE] == CONDITION_FROZEN ? NOTICE_FROZEN : NOTICE_UNFROZEN;
    ConditionKind worst = CONDITION_KINDS;
    for (StatusTopic topic = 0; topic < TOPIC_COUNT; topic++)
        if (is[topic] < was[topic])
            worst = MIN(worst, is[topic]);
    if (is_suspended(before) && !is_suspended(after))
        return STATUS_NOTICE_PREFIX "resumed";
    if (worst != CONDITION_KINDS)
        return beginnings[worst];
    if (is[TOPIC_FUNDS] == was[TOPIC_FUNDS])
        return STATUS_NOTICE_PREFIX "within_budget";
    return was[TOPIC_FUNDS] == CONDITION_LOW_BALANCE ? STATUS_NOTICE_PREFIX "enough_balance"
                                                     : STATUS_NOTICE_PREFIX "funded";
}

const char *told_status_advance(ToldStatus *told, const Conditions *conditions, int64_t now_ms)
{
    ToldStatus next = *told;
    bool ends_warning = false, is_urgent = false;
    for (StatusTopic topic = 0; topic < TOPIC_COUNT; topic++) {
        ConditionKind was = told->of_topic[topic], is = told_status_condition(conditions, topic);
        next.of_topic[topic] = is;
        if (is > was && was >= CONDITION_LOW_BALANCE)
            ends_warning = true;
        else if (is != was)
            is_urgent = true;
    }
    if (!is_urgent && (!ends_warning || is_within_a_day(told->warning_ended_ms, now_ms)))
        return NULL;
    if (ends_warning)
        next.warning_ended_ms = now_ms;
    const char *title = title_of(told, &next);
    *told = next;
    return title;
}

bool told_status_warn_hooks(ToldStatus *told, int64_t now_ms)
{
    if (is_within_a_day(told->hooks_warned_ms, now_ms))
        return false;
    told->hooks_warned_ms = now_ms;
    return true;
}
