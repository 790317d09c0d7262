/* A tenant's balance, from its wallet, its documents and its unbilled months. */
#include "accounts/receivables/balance.h"
#include "support_billing.h"

/* The unbilled month runs from instant 100 to 200. Its usage costs 1 for each, until now. */
enum {
    NOW_MS = 150
};

static int64_t cost_before(void *source G_GNUC_UNUSED, int64_t expiry_ms)
{
    return MIN(expiry_ms, NOW_MS) - 100;
}

TEST(unbilled_usage_and_expired_grants_come_off_the_ledger)
{
    static const struct {
        const char *name;
        WalletTransaction transactions[3];
        const char *balance;
        Document documents[2];
    } cases[] = {
        {"never funded", {{0}}, "ledger 0, expired 0, available -50, refundable 0, due 0"},
        {"cash", {TOP_UP(100)}, "ledger 100, expired 0, available 50, refundable 50, due 0"},
        {"a grant spares the cash",
         {TOP_UP(100), GRANT("trial", 80, NEVER_MS)},
         "ledger 180, expired 0, available 130, refundable 100, due 0"},
        {"a grant expired in the month",
         {TOP_UP(100), GRANT("trial", 50, 120)},
         "ledger 150, expired 30, available 70, refundable 70, due 0"},
        {"a grant expires now",
         {GRANT("trial", 80, NOW_MS)},
         "ledger 80, expired 30, available 0, refundable 0, due 0"},
        {"a grant is about to expire",
         {GRANT("trial", 80, NOW_MS + 1)},
         "ledger 80, expired 0, available 30, refundable 0, due 0"},
        {"a grant that is written off",
         {TOP_UP(100), GRANT("trial", 80, 50), EXPIRY(80, "trial")},
         "ledger 100, expired 0, available 50, refundable 50, due 0"},
        {"an invoice paid in part",
         {TOP_UP(20), DRAW(20, "INV-1", ""), PAYMENT(30, "INV-1")},
         "ledger 0, expired 0, available -50, refundable 0, due 20",
         {DOCUMENT("2026-02", "INV-1", 70), DOCUMENT("2026-02", "", 999)}},
    };
    FOR_EACH(each, cases) {
        g_autoptr(GArray) documents = ARRAY_WHILE(each->documents, period),
                          transactions = ARRAY_WHILE(each->transactions, kind);
        BalanceSum sum = balance_start(documents, transactions);
        balance_add_month(&sum, (MonthCost){"2026-03", {100, 200}, 50, 50, cost_before});
        Balance balance = balance_finish(&sum, NOW_MS);
        g_autofree char *found =
            g_strdup_printf("ledger %d, expired %d, available %d, refundable %d, due %d",
                            (int)balance.on_ledger, (int)balance.expired, (int)balance.available,
                            (int)balance.refundable, (int)balance.due);
        assert_case(each->name, found, each->balance);
        assert_int_equal(balance.unbilled, 50);
        assert_int_equal(balance.was_funded, transactions->len > 0);
    }
}

/* A commitment of 100 was invoiced, when the usage before the grant's expiry cost 30. It now costs
 * 20, but the total is the same, so no correction will give the grant 10 back. */
TEST(a_month_that_needs_no_correction_moves_no_money)
{
    const Document invoiced[] = {DOCUMENT("2026-03", "INV-1", 100), {0}};
    const WalletTransaction paid[] = {TOP_UP(75),
                                      GRANT("trial", 50, 120),
                                      DRAW(30, "INV-1", "trial"),
                                      DRAW(70, "INV-1", ""),
                                      {0}};
    g_autoptr(GArray) documents = ARRAY_WHILE(invoiced, period),
                      transactions = ARRAY_WHILE(paid, kind);
    BalanceSum sum = balance_start(documents, transactions);
    balance_add_month(&sum, (MonthCost){"2026-03", {100, 200}, 100, 0, cost_before});
    Balance balance = balance_finish(&sum, 250);
    assert_int_equal(balance.available, 5);
    assert_int_equal(balance.refundable, 5);
}

TEST(only_issued_documents_count_as_billed)
{
    static const Document all[] = {
        DOCUMENT("2026-01", "INV-1", 100), DOCUMENT("2026-01", "CN-1", -30),
        DOCUMENT("2026-02", "INV-2", 50), DOCUMENT("2026-02", "", 5), DOCUMENT("2026-03", "", 80)};
    static const struct {
        const char *period, *billed;
    } cases[] = {{"2026-01", "70 up to CN-1"},
                 {"2026-02", "50 up to INV-2, on hold"},
                 {"2026-03", "0 up to none, on hold"},
                 {"2026-04", "0 up to none"}};
    g_autoptr(GArray) documents = ARRAY_OF(all);
    FOR_EACH(each, cases) {
        BilledMonth billed = balance_billed_month(documents, each->period);
        g_autofree char *found = g_strdup_printf("%d up to %s%s", (int)billed.total,
                                                 billed.last ? billed.last->number : "none",
                                                 billed.is_on_hold ? ", on hold" : "");
        assert_case(each->period, found, each->billed);
    }
}

TEST(a_credit_counts_only_once_it_is_issued)
{
    static const struct {
        Rating rating;
        int64_t billed, total;
    } cases[] = {
        {{.amount = 100}, 0, 120},           {{.amount = -100}, 0, 0},
        {{.amount = -100}, -50, -50},        {{.amount = -100}, -200, -120},
        {{.too_large = true}, 0, MONEY_MAX},
    };
    FOR_EACH(each, cases)
        assert_int_equal(
            balance_month_total(&each->rating, (Tax){200000}, (BilledMonth){each->billed}),
            each->total);
}

TEST(a_meter_with_no_price_is_reported_only_if_nothing_has_one)
{
    static const struct {
        int64_t price_nanos;
        bool has_prices, is_reported;
    } cases[] = {{0, true, false},
                 {PRICE_MISSING, true, true},
                 {PRICE_NOT_BILLED, true, false},
                 {PRICE_NOT_BILLED, false, true}};
    FOR_EACH(each, cases) {
        g_autoptr(GArray) lines =
            array_of(&(Line){.price_nanos = each->price_nanos}, sizeof(Line), 1);
        Rating rating = {.tariff.has_prices = each->has_prices, .lines = lines};
        assert_int_equal(balance_unpriced_line(&rating) != NULL, each->is_reported);
    }
}

TEST(a_balance_lasts_as_long_as_the_burn_rate_allows)
{
    static const struct {
        int64_t available, burn_per_hour, lasts_ms;
    } cases[] = {{300, 200, 90 * MINUTE_MS},
                 {300, 0, NEVER_MS},
                 {0, 0, 0},
                 {-1, 200, 0},
                 {MONEY_MAX, 1, NEVER_MS}};
    FOR_EACH(each, cases)
        assert_int_equal(balance_lasts_ms(&(Balance){.available = each->available,
                                                     .burn_per_hour = each->burn_per_hour}),
                         each->lasts_ms);
}

TEST(time_left_counts_what_is_due_true_ups_and_expiries)
{
    static const struct {
        Balance balance;
        int64_t lasts_ms;
        bool ends_with_true_up;
    } cases[] = {
        {{.available = 10000, .due = 8000, .burn_per_hour = 250}, 8 * HOUR_MS},
        {{.available = 40, .due = 40, .burn_per_hour = 1}, 0},
        {{.available = 40, .due = 50, .commitments = {{HOUR_MS, 5}}}, 0},
        {{.available = 100, .burn_per_hour = 1, .commitments = {{10 * HOUR_MS, 100}}},
         10 * HOUR_MS,
         true},
        {{.available = 100, .burn_per_hour = 1, .commitments = {{10 * HOUR_MS, 70}}}, 40 * HOUR_MS},
        {{.available = 100, .burn_per_hour = 1, .commitments = {{10 * HOUR_MS, 4}}}, 100 * HOUR_MS},
        {{.available = 100, .burn_per_hour = 20, .commitments = {{10 * HOUR_MS, 900}}},
         5 * HOUR_MS},
        {{.available = 100, .commitments = {{DAY_MS, 40}, {31 * DAY_MS, 50}, {62 * DAY_MS, 50}}},
         62 * DAY_MS},
        {{.available = 100, .commitments = {{DAY_MS, 40}, {31 * DAY_MS, 0}}}, NEVER_MS},
        {{.available = 100, .grants = {{DAY_MS, 100}}}, DAY_MS},
        {{.available = 100, .grants = {{DAY_MS, 99}}}, NEVER_MS},
        {{.available = 100, .burn_per_hour = 1, .grants = {{10 * HOUR_MS, 80}}}, 30 * HOUR_MS},
        {{.available = 100, .burn_per_hour = 1, .grants = {{90 * HOUR_MS, 80}}}, 100 * HOUR_MS},
        /* The first grant pays 4 hours, the second 16 and loses 34, and cash pays 46. */
        {{.available = 100, .burn_per_hour = 1, .grants = {{10 * HOUR_MS, 4}, {20 * HOUR_MS, 50}}},
         66 * HOUR_MS},
        /* A grant pays the true-up of a month that ends as it expires, and not of a later one. */
        {{.available = 100,
          .burn_per_hour = 1,
          .commitments = {{10 * HOUR_MS, 70}},
          .grants = {{10 * HOUR_MS, 80}}},
         30 * HOUR_MS},
        {{.available = 100,
          .burn_per_hour = 1,
          .commitments = {{10 * HOUR_MS, 70}},
          .grants = {{9 * HOUR_MS, 80}}},
         10 * HOUR_MS},
    };
    FOR_EACH(each, cases) {
        assert_int_equal(balance_lasts_ms(&each->balance), each->lasts_ms);
        assert_int_equal(balance_ends_with_true_up(&each->balance), each->ends_with_true_up);
    }
}

enum {
    GRANTS = 4,
    HOURS = 60,
};

/* Hours count from the month's start, and each costs 1. */
typedef struct {
    int64_t first_hour, end_hour, left;
} Allowance;

/* In order of expiry. */
static void draw_allowances(GRand *random, Allowance *allowances)
{
    int64_t end_hour = 0;
    for (int i = 0; i < GRANTS; i++) {
        end_hour += g_rand_int_range(random, 1, HOURS / 3);
        allowances[i] = (Allowance){g_rand_int_range(random, 0, (int)end_hour), end_hour,
                                    g_rand_int_range(random, 1, 20)};
    }
}

static bool pay_hour(Allowance *allowances, int64_t hour)
{
    for (Allowance *each = allowances; each < allowances + GRANTS; each++)
        if (each->first_hour <= hour && hour < each->end_hour && each->left > 0) {
            each->left--;
            return true;
        }
    return false;
}

static int64_t hours_before(void *source G_GNUC_UNUSED, int64_t instant_ms)
{
    return instant_ms / HOUR_MS;
}

static Balance balance_after(const Allowance *allowances, int64_t cash, int64_t hours)
{
    static const char *const ids[GRANTS] = {"a", "b", "c", "d"};
    WalletTransaction all[GRANTS + 1] = {[GRANTS] = TOP_UP(cash)};
    for (int i = 0; i < GRANTS; i++) {
        all[i] =
            (WalletTransaction)GRANT(ids[i], allowances[i].left, allowances[i].end_hour * HOUR_MS);
        all[i].starts_ms = allowances[i].first_hour * HOUR_MS;
    }
    g_autoptr(GArray) documents = array_of(NULL, sizeof(Document), 0), transactions = ARRAY_OF(all);
    BalanceSum sum = balance_start(documents, transactions);
    balance_add_month(&sum,
                      (MonthCost){"2026-03", {0, HOURS * HOUR_MS}, hours, hours, hours_before});
    return balance_finish(&sum, hours * HOUR_MS);
}

TEST(grants_with_starts_pay_as_they_would_hour_by_hour)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(17);
    for (int trial = 0; trial < 2000; trial++) {
        Allowance allowances[GRANTS];
        draw_allowances(random, allowances);
        int64_t cash = g_rand_int_range(random, 1, 30), now = g_rand_int_range(random, 0, HOURS);
        Balance balance = balance_after(allowances, cash, now);

        for (int64_t hour = 0; hour < now; hour++)
            cash -= !pay_hour(allowances, hour);
        int64_t usable = 0, upcoming = 0, expired = 0;
        for (const Allowance *each = allowances; each < allowances + GRANTS; each++)
            *(each->first_hour > now  ? &upcoming
              : each->end_hour <= now ? &expired
                                      : &usable) += each->left;
        assert_int_equal(balance.available, cash + usable);
        assert_int_equal(balance.upcoming, upcoming);
        assert_int_equal(balance.expired, expired);

        int64_t hour = now;
        for (;; hour++) {
            int64_t net = cash;
            for (const Allowance *each = allowances; each < allowances + GRANTS; each++)
                net += each->first_hour <= hour && hour < each->end_hour ? each->left : 0;
            if (net <= 0)
                break;
            cash -= !pay_hour(allowances, hour);
        }
        balance.burn_per_hour = 1;
        assert_int_equal(balance_lasts_ms(&balance), (hour - now) * HOUR_MS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unbilled_usage_and_expired_grants_come_off_the_ledger),
        cmocka_unit_test(a_month_that_needs_no_correction_moves_no_money),
        cmocka_unit_test(only_issued_documents_count_as_billed),
        cmocka_unit_test(a_credit_counts_only_once_it_is_issued),
        cmocka_unit_test(a_meter_with_no_price_is_reported_only_if_nothing_has_one),
        cmocka_unit_test(a_balance_lasts_as_long_as_the_burn_rate_allows),
        cmocka_unit_test(time_left_counts_what_is_due_true_ups_and_expiries),
        cmocka_unit_test(grants_with_starts_pay_as_they_would_hour_by_hour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
