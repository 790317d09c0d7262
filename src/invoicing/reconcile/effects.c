#include "invoicing/reconcile/effects.h"

Effects effects_new(void)
{
    return (Effects){g_array_new(false, false, sizeof(MonthEffect)),
                     g_array_new(false, false, sizeof(Suspension)),
                     g_array_new(false, false, sizeof(Suspension)), g_string_chunk_new(1024)};
}

void effects_clear(Effects *effects)
{
    g_clear_pointer(&effects->months, g_array_unref);
    g_clear_pointer(&effects->suspensions, g_array_unref);
    g_clear_pointer(&effects->label_suspensions, g_array_unref);
    g_clear_pointer(&effects->strings, g_string_chunk_free);
}

static Month month_at(const GArray *months, guint index)
{
    return index < months->len ? g_array_index(months, MonthState, index).month : INT_MAX;
}

/* The state of the month, which is empty unless it is the next in the array. */
static MonthState take_month(const GArray *months, guint *next, Month month)
{
    return month_at(months, *next) == month ? g_array_index(months, MonthState, (*next)++)
                                            : (MonthState){month};
}

static void add_month(Effects *effects, const AccountState *account, MonthState before,
                      MonthState after)
{
    bool has_issued = before.billed != after.billed;
    MonthEffect effect = {.currency = account->currency,
                          .month = before.month,
                          .before = has_issued ? before.billed : before.rated,
                          .after = has_issued ? after.billed : after.rated,
                          .billed = before.billed,
                          .is_invoiced = before.is_invoiced,
                          .is_on_hold = after.is_on_hold && !has_issued,
                          .will_be_invoiced = after.is_closed && !after.is_invoiced &&
                                              !after.is_on_hold && !has_issued};
    if (effect.before == effect.after && (before.is_on_hold || !effect.is_on_hold))
        return;
    effect.tenant = g_string_chunk_insert_const(effects->strings, account->tenant);
    g_array_append_val(effects->months, effect);
}

/* 2 for a tenant that is suspended, 1 for one in its grace period, and otherwise 0. */
static int nearness_to_suspension(const Conditions *conditions)
{
    return conditions_suspend(conditions) ? 2 : conditions->since_ms[CONDITION_EMPTY] != 0;
}

bool effects_is_stopped(const GArray *stopped_labels, const char *label)
{
    for (guint i = 0; stopped_labels && i < stopped_labels->len; i++)
        if (g_str_equal(g_array_index(stopped_labels, StoppedLabel, i).label, label))
            return true;
    return false;
}

static void add_labels(Effects *effects, const AccountState *before, const AccountState *after)
{
    for (guint i = 0; after->stopped_labels && i < after->stopped_labels->len; i++) {
        const StoppedLabel *each = &g_array_index(after->stopped_labels, StoppedLabel, i);
        if (effects_is_stopped(before->stopped_labels, each->label))
            continue;
        Suspension suspension = {g_string_chunk_insert_const(effects->strings, after->tenant),
                                 each->cause,
                                 g_string_chunk_insert_const(effects->strings, each->label)};
        g_array_append_val(effects->label_suspensions, suspension);
    }
}

void effects_add_account(Effects *effects, const AccountState *before, const AccountState *after)
{
    guint next_before = 0, next_after = 0;
    while (next_before < before->months->len || next_after < after->months->len) {
        Month month =
            MIN(month_at(before->months, next_before), month_at(after->months, next_after));
        add_month(effects, after, take_month(before->months, &next_before, month),
                  take_month(after->months, &next_after, month));
    }
    add_labels(effects, before, after);
    if (nearness_to_suspension(&after->conditions) <= nearness_to_suspension(&before->conditions))
        return;
    Suspension suspension = {g_string_chunk_insert_const(effects->strings, after->tenant),
                             conditions_most_severe(&after->conditions)};
    g_array_append_val(effects->suspensions, suspension);
}

bool effects_need_confirmation(const Effects *effects)
{
    for (guint i = 0; i < effects->months->len; i++)
        if (g_array_index(effects->months, MonthEffect, i).is_invoiced ||
            g_array_index(effects->months, MonthEffect, i).will_be_invoiced)
            return true;
    return effects->suspensions->len > 0;
}
