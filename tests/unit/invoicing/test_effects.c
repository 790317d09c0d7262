/* The effects of a change, and the dry run that finds them. */
#include "invoicing/reconcile/effects_flow.h"
#include "invoicing/reconcile/guard.h"
#include "platform/db/dry_run.h"
#include "platform/db/state.h"
#include "platform/db/transaction.h"
#include "server/admin/registry.h"
#include "support_billing.h"
#include "support_flow.h"

static char *describe(const Effects *effects)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < effects->months->len; i++) {
        const MonthEffect *effect = &g_array_index(effects->months, MonthEffect, i);
        list_add(list, "%s %d: %d to %d%s", effect->tenant, effect->month % 12, (int)effect->before,
                 (int)effect->after, effect->is_on_hold ? " on hold" : "");
    }
    for (guint i = 0; i < effects->suspensions->len; i++)
        list_add(list, "%s",
                 condition_name(g_array_index(effects->suspensions, Suspension, i).cause));
    if (effects_need_confirmation(effects))
        list_add(list, "ask");
    return g_string_free(list, false);
}

// clang-format off
#define IN_GRACE {.since_ms[CONDITION_EMPTY] = 1}
#define NO_FUNDS {.since_ms = {[CONDITION_NO_FUNDS] = 1, [CONDITION_EMPTY] = 1}}
#define FROZEN {.since_ms[CONDITION_FROZEN] = 1}
// clang-format on

TEST(two_states_of_an_account_are_compared)
{
    static const struct {
        const char *name, *effects;
        MonthState before[3], after[3];
        Conditions conditions_before, conditions_after;
    } cases[] = {
        {"no change", "", {{1, 5, 5, true}}, {{1, 5, 5, true}}},
        {"an open month", "acme 1: 5 to 7", {{1, 5}}, {{1, 7}}},
        {"an invoiced month", "acme 1: 6 to 7; ask", {{1, 6, 5, true}}, {{1, 7, 5, true}}},
        {"a first invoice", "acme 1: 0 to 5", {{1, 5}}, {{1, 5, 5, true}}},
        {"a void", "acme 1: 5 to 0; ask", {{1, 5, 5, true}}, {{1, 5}}},
        {"months in one state alone",
         "acme 1: 5 to 0; acme 3: 0 to 7",
         {{1, 5}, {2, 6}},
         {{2, 6}, {3, 7}}},
        {"usage with no price", "acme 1: 5 to 5 on hold", {{1, 5}}, {{1, 5, .is_on_hold = true}}},
        {"still no price", "", {{1, 5, .is_on_hold = true}}, {{1, 5, .is_on_hold = true}}},
        {"a grace period starts", "grace; ask", .conditions_after = IN_GRACE},
        {"it goes on", "", .conditions_before = IN_GRACE, IN_GRACE},
        {"it ends", "no_funds; ask", .conditions_before = IN_GRACE, NO_FUNDS},
        {"already suspended", "", .conditions_before = NO_FUNDS, FROZEN},
        {"resumed", "", .conditions_before = NO_FUNDS},
    };
    FOR_EACH(each, cases) {
        g_autoptr(GArray) before = ARRAY_WHILE(each->before, month);
        g_autoptr(GArray) after = ARRAY_WHILE(each->after, month);
        g_auto(Effects) effects = effects_new();
        effects_add_account(&effects,
                            &(AccountState){"acme", dollars, before, each->conditions_before},
                            &(AccountState){"acme", dollars, after, each->conditions_after});
        g_autofree char *found = describe(&effects);
        assert_case(each->name, found, each->effects);
    }
}

TEST(the_guard_stops_a_fivefold_change_of_what_was_invoiced)
{
    static const struct {
        const char *name;
        int64_t billed, before, after;
        const char *outcome;
    } cases[] = {
        {"just under five times", 10000, 10000, 49999, "passes"},
        {"five times", 10000, 10000, 50000, "stopped"},
        {"just over a fifth", 10000, 10000, 2001, "passes"},
        {"a fifth", 10000, 10000, 2000, "stopped"},
        {"to zero", 1, 1, 0, "stopped"},
        {"from zero", 0, 0, 1, "stopped"},
        {"across zero", 100, 100, -100, "stopped"},
        {"a credit that doubles", -100, -100, -200, "passes"},
        {"too large to bill", MONEY_MAX / 5, MONEY_MAX / 5, MONEY_MAX, "stopped"},
        {"three times, twice", 100, 300, 900, "stopped"},
        {"back to what was billed", 100, 1000, 100, "passes"},
        {"a small change after usage has grown tenfold", 100, 1000, 1100, "passes"},
        {"a large change after that", 100, 1000, 10000, "stopped"},
    };
    FOR_EACH(each, cases) {
        MonthEffect effect = {.before = each->before, each->after, each->billed, true};
        assert_case(each->name, guard_stops_month(&effect, 5000000) ? "stopped" : "passes",
                    each->outcome);
        effect.is_invoiced = false;
        assert_false(guard_stops_month(&effect, 5000000));
    }
}

static bool raise_price(Context *context, void *passes, GError **error)
{
    ++*(int *)passes;
    return import_rows(context, prices_file, "card_time,H100,3", error);
}

static int64_t read_stopped_clock_ms(void)
{
    return 0;
}

TEST(the_effects_are_the_same_in_one_pass_or_many)
{
    g_autoptr(Context) context = new_context("2026-02-10T00:00:00Z");
    assert_succeeds(import_rows, context, prices_file, "card_time,H100,2");
    assert_succeeds(import_rows, context, jobs_file,
                    "1,c,H100,3,2026-01-05T00:00Z,2026-01-05T01:00Z\n"
                    "2,a,H100,1,2026-01-31T23:00Z,2026-02-01T02:00Z\n"
                    "3,b,H100,2,2026-02-05T00:00Z,2026-02-05T01:00Z");
    for (int pass_ms = 0; pass_ms <= 1; pass_ms++) {
        int passes = 0;
        g_auto(Effects) effects = effects_new();
        Trial trial = {raise_price, &passes, read_stopped_clock_ms, pass_ms};
        assert_succeeds(effects_find, context, &trial, &effects);
        g_autofree char *found = describe(&effects);
        assert_case("effects", found,
                    "a 0: 200 to 300; a 1: 400 to 600; b 1: 400 to 600; c 0: 600 to 900");
        assert_int_equal(passes, pass_ms ? 1 : 3);
    }
}

typedef struct {
    Store *store;
    bool fails;
    int64_t number;
} Count;

static bool count(void *data, GError **error)
{
    Count *counting = data;
    counting->number = store_next_number(counting->store, "tried");
    if (counting->fails)
        g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "refused");
    return !counting->fails;
}

static int64_t next_number(Store *store)
{
    Count counting = {store};
    assert_succeeds(store_write_alongside, store, count, &counting);
    return counting.number;
}

TEST(a_dry_run_sees_its_own_writes_and_keeps_none)
{
    g_autoptr(Context) context = new_context("2026-02-10T00:00:00Z");
    Store *store = context->store;
    store_begin_dry_run(store);
    assert_int_equal(next_number(store), 1);
    assert_fails(ERROR_INPUT, "refused", store_write, store, count, (&(Count){store, true}));
    assert_int_equal(next_number(store), 2);
    assert_succeeds(store_rewind_dry_run, store);
    assert_int_equal(next_number(store), 1);
    store_end_dry_run(store);
    assert_int_equal(next_number(store), 1);
}

/* A new command that changes the store has a dry run and asks first, unless it is added here. One
 * that also acts outside the store must be, since a dry run cannot take that back. */
TEST(only_these_commands_have_no_dry_run_or_never_ask)
{
    static const char *const without_dry_run[] = {"archive",
                                                  "credentials create",
                                                  "credentials revoke",
                                                  "expire",
                                                  "hooks add",
                                                  "hooks remove",
                                                  "hooks test",
                                                  "inbox read",
                                                  "login",
                                                  "migrate",
                                                  "nodes add",
                                                  "nodes invite",
                                                  "nodes resend",
                                                  "notify add",
                                                  "notify remove",
                                                  "notify test",
                                                  "outbox send",
                                                  "findings reopen",
                                                  "questions answer",
                                                  "exposure lower",
                                                  "exposure reset",
                                                  NULL};
    static const char *const never_asking[] = {
        "close",          "detect",          "invoices approve",
        "outbox retry",   "rebuild",         "reconcile",
        "tenants freeze", "api-keys freeze", "api-keys unfreeze",
        "budgets set",    "budgets remove",  NULL};
    for (const Operation *const *next = operations; *next; next++) {
        const Operation *operation = *next;
        g_autoptr(GArray) parameters = operation_parameters(operation);
        bool has_flag = false;
        for (guint i = 0; i < parameters->len; i++)
            has_flag |= text_equal(g_array_index(parameters, Parameter, i).name, "dry-run");
        bool needs_none = operation->store_use != STORE_CHANGED ||
                          g_strv_contains(without_dry_run, operation->command);
        assert_case(operation->command,
                    !has_flag                      ? "none"
                    : operation_may_ask(operation) ? "asks"
                                                   : "on request",
                    needs_none                                          ? "none"
                    : g_strv_contains(never_asking, operation->command) ? "on request"
                                                                        : "asks");
    }
}

static bool requires_reason(const Operation *operation)
{
    for (const Parameter *each = operation->parameters; each && each->name; each++)
        if (text_equal(each->name, "reason"))
            return each->required;
    return false;
}

/* Returns the number of commands that the text suggests with their arguments. */
static int check_suggested_commands(const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, "`", -1);
    int count = 0;
    for (guint i = 1; i < g_strv_length(parts); i += 2)
        for (const Operation *const *next = operations; *next; next++) {
            g_autofree char *start = g_strconcat((*next)->command, " ", NULL);
            if (!strstr(parts[i], start) || !strchr(parts[i], '{'))
                continue;
            assert_case(parts[i], strstr(parts[i], "--reason") ? "a reason" : "none",
                        requires_reason(*next) ? "a reason" : "none");
            count++;
        }
    return count;
}

TEST(a_suggested_command_has_a_reason_only_if_it_needs_one)
{
    int count = 0;
    for (const Phrase *phrase = english; phrase->code; phrase++)
        if (g_str_has_prefix(phrase->code, "remedy."))
            count += check_suggested_commands(words_find(english, phrase->code)) +
                     check_suggested_commands(words_find(chinese, phrase->code));
    assert_true(count > 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_states_of_an_account_are_compared),
        cmocka_unit_test(the_guard_stops_a_fivefold_change_of_what_was_invoiced),
        cmocka_unit_test(the_effects_are_the_same_in_one_pass_or_many),
        cmocka_unit_test(a_dry_run_sees_its_own_writes_and_keeps_none),
        cmocka_unit_test(only_these_commands_have_no_dry_run_or_never_ask),
        cmocka_unit_test(a_suggested_command_has_a_reason_only_if_it_needs_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
