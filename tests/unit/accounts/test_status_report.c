/* What a tenant is told of its account's status, and when. */
#include "accounts/receivables/status_report.h"
#include "model/status_message.h"
#include "support.h"

#define NOW_MS (20454 * DAY_MS) /* 2026-01-01T00:00Z */

/* A letter for each condition, in the order of ConditionKind. */
static Conditions conditions_of(const char *letters)
{
    static const char all[] = "FKNOGlnu";
    Conditions conditions = {0};
    for (; *letters; letters++)
        conditions.since_ms[strchr(all, *letters) - all] = NOW_MS;
    return conditions;
}

static const char *advance(ToldStatus *told, const char *letters, int64_t now_ms)
{
    Conditions conditions = conditions_of(letters);
    const char *title = told_status_advance(told, &conditions, now_ms);
    return title ? title : "";
}

TEST(each_change_has_one_title)
{
    static const struct {
        const char *before, *after, *title;
    } cases[] = {
        {"", "l", "notice.account_low_balance"},
        {"l", "Gl", "notice.account_grace"},
        {"Gl", "NGl", "notice.account_no_funds"},
        {"NGl", "l", "notice.account_resumed"},
        {"Gl", "l", "notice.account_funded"},
        {"l", "", "notice.account_enough_balance"},
        {"l", "ln", "notice.account_near_budget"},
        {"n", "On", "notice.account_over_budget"},
        {"On", "", "notice.account_resumed"},
        {"n", "", "notice.account_within_budget"},
        {"NOGln", "On", "notice.account_funded"},
        {"", "FNGl", "notice.frozen"},
        {"F", "FNGl", "notice.account_no_funds"},
        {"FNGl", "NGl", "notice.unfrozen"},
        {"NGl", "NGl", ""},
        {"", "u", ""},
    };
    FOR_EACH(each, cases) {
        Conditions before = conditions_of(each->before);
        ToldStatus told = told_status_of(&before);
        assert_case(each->after, advance(&told, each->after, NOW_MS), each->title);
        assert_case(each->after, advance(&told, each->after, NOW_MS + 2 * DAY_MS), "");
    }
}

TEST(a_balance_that_hovers_gives_few_messages_and_never_a_false_all_clear)
{
    ToldStatus told = told_status_of(&(Conditions){0});
    int messages[3] = {0}, hook_warnings = 0;
    for (int minute = 0; minute < 3 * 24 * 60; minute++) {
        int64_t now_ms = NOW_MS + minute * MINUTE_MS;
        bool is_low = minute % 2 == 0;
        messages[minute / (24 * 60)] += *advance(&told, is_low ? "l" : "", now_ms) != '\0';
        hook_warnings += is_low && told_status_warn_hooks(&told, now_ms);
        assert_true(!is_low || told.of_topic[TOPIC_FUNDS] == CONDITION_LOW_BALANCE);
    }
    assert_memory_equal(messages, ((int[]){3, 2, 2}), sizeof messages);
    assert_int_equal(hook_warnings, 3);
    assert_string_equal(advance(&told, "", NOW_MS + 3 * DAY_MS + MINUTE_MS),
                        "notice.account_enough_balance");
}

/* The state, the amount to pay and the text of every item. The caller frees it. */
static char *report(Tenant tenant, Balance balance, Unpaid overdue, Unpaid due)
{
    Settings settings = settings_defaults();
    Currency dollars = {"USD", 2, "$"};
    tenant.id = tenant.name = "acme";
    balance.commitments[0].ends_in_ms = 31 * DAY_MS;
    Conditions now =
        account_status_conditions((Conditions){0}, &tenant, &dollars, &balance, &settings, NOW_MS);
    g_autoptr(GArray) items = status_report_items(
        &(StatusFacts){&tenant, &dollars, &balance, &now, &settings, NOW_MS, overdue, due});
    GString *all = g_string_new(NULL);
    for (guint i = 0; i < items->len; i++) {
        const StatusItem *item = &g_array_index(items, StatusItem, i);
        g_autofree char *text = status_message_facts(
            (StatusReader){&settings, "acme", english, zone_find("Asia/Shanghai", NULL)},
            item->arguments);
        g_string_append_printf(all, "[%s %d] %s", item->state, (int)item->to_pay, text);
    }
    return g_string_free(all, false);
}

TEST(a_report_has_the_amount_and_the_date)
{
    static const Document march = {.number = "INV-1", .timezone = "UTC", .due_ms = NOW_MS},
                          april = {.number = "INV-2", .timezone = "UTC", .due_ms = NOW_MS + DAY_MS};
    static const struct {
        Tenant tenant;
        Balance balance;
        const char *expected;
        Unpaid overdue, due;
    } cases[] = {
        {{.is_prepaid = true}, {.available = 24000, .burn_per_hour = 1000, .was_funded = true}, ""},
        {{.is_prepaid = true},
         {.available = 10000, .burn_per_hour = 1000, .was_funded = true},
         "[low_balance 38000] *down to $100.00.\n*runs out on 2026-01-01 18:00 (Asia/Shanghai).\n"
         "A top-up of $380.00 *further day*"},
        {{.is_prepaid = true, .low_balance = 5000},
         {.available = 1950, .was_funded = true},
         "[low_balance 3100] The balance is down to $19.50.\nA top-up of $31.00 *low balance."},
        {{.is_prepaid = true},
         {.available = -1240, .was_funded = true},
         "[grace 1241] *is -$12.40.\nTop up at least $12.41 by 2026-01-01 08:10 (Asia/Shanghai),*"
         "more than $1,000.00."},
        {{.is_prepaid = true},
         {.available = 500, .due = 200000, .was_funded = true},
         "[no_funds 199501] *is -$1,995.00,*the $2,000.00 that is due*at least $1,995.01 to "
         "resume.",
         {200000, 1, &march}},
        {{.is_prepaid = true},
         {0},
         "[no_funds 0] This account is prepaid and has no funds yet, so work cannot start.\n"
         "Make a first top-up to start."},
        {{.is_prepaid = true},
         {.available = -300},
         "[no_funds 301] *no funds yet*at least $3.01 *"},
        {{.monthly_budget = 10000},
         {.spent = 8000, .burn_per_hour = 100},
         "[near_budget 0] *$80.00 of a budget of $100.00*happens on 2026-01-02 04:00 *"},
        {{.monthly_budget = 10000},
         {.spent = 10000},
         "[over_budget 0] *afresh on 2026-02-01 08:00 (Asia/Shanghai)*"},
        {{0},
         {0},
         "[overdue 500] Pay $5.00 for INV-1 now. It was due by 2025-12-31."
         "[due 700] Pay $7.00 for several documents. The first, INV-2, is due by 2026-01-01.",
         {500, 1, &march},
         {700, 2, &april}},
    };
    FOR_EACH(each, cases) {
        g_autofree char *text = report(each->tenant, each->balance, each->overdue, each->due);
        assert_case(each->expected, text, each->expected);
    }
}

TEST(a_freeze_that_the_first_release_stored_shows_no_figures)
{
    Settings settings = settings_defaults();
    g_autofree char *text = status_message_text(
        (StatusReader){&settings, "acme", english, zone_utc()},
        "{\"message\":\"finding.burn\",\"mean\":\"24\",\"clue\":\"new_key\",\"stake\":\"198\"}");
    assert_string_equal(text, "This account was frozen because of unusual usage.\n"
                              "Check your sessions and tokens. If any usage is not yours, revoke "
                              "your API keys now.\nIf you have questions, ask your provider.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_change_has_one_title),
        cmocka_unit_test(a_balance_that_hovers_gives_few_messages_and_never_a_false_all_clear),
        cmocka_unit_test(a_report_has_the_amount_and_the_date),
        cmocka_unit_test(a_freeze_that_the_first_release_stored_shows_no_figures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
