#include "invoicing/documents/part_amounts.h"

typedef enum {
    STEP_SESSIONS,
    STEP_API_KEYS,
    STEP_LABELS,
    STEP_EVENTS,
} Step;

typedef struct {
    LinePart *parts;
    const Wide *numerators;
    Wide denominator;
    int sign; /* of the line's amount, so that a credit is rounded as a charge is */
} Exact;

/* Neighbouring parts that are rounded as one. */
typedef struct {
    guint first, end;
    Wide amount, remainder;
} Group;

static bool are_one_group(const ShareId *left, const ShareId *right, Step step)
{
    switch (step) {
    case STEP_SESSIONS:
        return left->kind != SHARE_SESSION && right->kind != SHARE_SESSION;
    case STEP_API_KEYS:
        return text_equal(left->name, right->name);
    default:
        return step == STEP_LABELS && text_equal(left->labels, right->labels);
    }
}

static Group group_from(const Exact *exact, guint first, guint end, Step step)
{
    Group group = {first, first};
    Wide sum = 0;
    do
        sum += exact->sign * exact->numerators[group.end++];
    while (group.end < end &&
           are_one_group(&exact->parts[first].share->id, &exact->parts[group.end].share->id, step));
    group.amount = sum / exact->denominator - (sum % exact->denominator < 0);
    group.remainder = sum - group.amount * exact->denominator;
    return group;
}

static int compare_remainders(gconstpointer left_item, gconstpointer right_item)
{
    const Group *left = left_item, *right = right_item;
    return (left->remainder < right->remainder) - (left->remainder > right->remainder);
}

static void give_to_largest_remainders(GArray *groups, Wide left_over)
{
    g_array_sort(groups, compare_remainders); /* which is stable, so ties go by name */
    for (guint i = 0; i < groups->len && i < left_over; i++)
        g_array_index(groups, Group, i).amount++;
}

static void give_by_remainders(GArray *groups, Wide left_over)
{
    g_autofree Wide *remainders = g_new(Wide, groups->len);
    g_autofree int64_t *units = g_new(int64_t, groups->len);
    for (guint i = 0; i < groups->len; i++)
        remainders[i] = g_array_index(groups, Group, i).remainder;
    lines_apportion((int64_t)left_over, remainders, groups->len, units);
    for (guint i = 0; i < groups->len; i++)
        g_array_index(groups, Group, i).amount += units[i];
}

/* Appends the groups that `whole` has at this step. */
static void divide_group(const Exact *exact, Group whole, Step step, GArray *result)
{
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(Group));
    for (Group group = {.end = whole.first}; group.end < whole.end;) {
        group = group_from(exact, group.end, whole.end, step);
        whole.amount -= group.amount;
        g_array_append_val(groups, group);
    }
    (step == STEP_LABELS ? give_by_remainders : give_to_largest_remainders)(groups, whole.amount);
    g_array_append_vals(result, groups->data, groups->len);
}

void part_amounts_round(LinePart *parts, const Wide *numerators, guint count, Wide denominator,
                        int64_t amount)
{
    Exact exact = {parts, numerators, denominator, amount < 0 ? -1 : 1};
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(Group));
    g_array_append_vals(groups, &(Group){0, count, ABS(amount)}, 1);
    for (Step step = STEP_SESSIONS; step <= STEP_EVENTS; step++) {
        g_autoptr(GArray) wholes = groups;
        groups = g_array_new(false, false, sizeof(Group));
        for (guint i = 0; i < wholes->len; i++) {
            Group whole = g_array_index(wholes, Group, i);
            if (whole.end - whole.first == 1)
                parts[whole.first].amount = exact.sign * (int64_t)whole.amount;
            else
                divide_group(&exact, whole, step, groups);
        }
    }
    for (guint i = 0; i < groups->len; i++)
        parts[g_array_index(groups, Group, i).first].amount =
            exact.sign * (int64_t)g_array_index(groups, Group, i).amount;
}
