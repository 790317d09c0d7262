/* The cache of balances never gives one that has missed a ledger entry of its tenant. */
#include "accounts/receivables/recent_balances.h"
#include "support.h"

static void put(const char *tenant, int64_t due, int64_t ledger_length)
{
    recent_balances_put(tenant, &(RecentBalance){{.due = due}, .time_ms = 1, ledger_length});
}

static int64_t due_of(const char *tenant)
{
    RecentBalance recent;
    return recent_balances_get(tenant, &recent) ? recent.balance.due : -1;
}

TEST(a_balance_lasts_until_its_tenant_has_a_later_entry)
{
    put("acme", 1, 10);
    assert_int_equal(due_of("acme"), -1);

    recent_balances_start(10);
    put("acme", 100, 10);
    put("beta", 200, 10);
    put("slow", 300, 9);
    recent_balances_note_entry("acme", 11);
    assert_int_equal(due_of("acme"), -1);
    assert_int_equal(due_of("beta"), 200);
    assert_int_equal(due_of("slow"), -1);

    put("acme", 100, 10); /* by a thread whose snapshot is older than the entry */
    assert_int_equal(due_of("acme"), -1);
    put("acme", 40, 11);
    put("acme", 100, 10);
    recent_balances_note_entry("acme", 11);
    assert_int_equal(due_of("acme"), 40);
    assert_int_equal(recent_balances_ledger_length(), 11);

    recent_balances_stop();
    assert_int_equal(due_of("beta"), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_balance_lasts_until_its_tenant_has_a_later_entry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
