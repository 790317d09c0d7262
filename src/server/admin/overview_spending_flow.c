#include "server/admin/overview_spending_flow.h"

#include "accounts/receivables/balance.h"
#include "accounts/receivables/live_month_flow.h"
#include "metering/evidence/segment_skipping_sql.h"
#include "model/name.h"
#include "platform/tenants/tenants_sql.h"

/* What the month had cost at an instant, with the adjustments that had been made by then. */
static DayCost cost_before(const LiveMonth *live, int64_t cut_ms)
{
    int64_t used = rating_amount_before(&live->rating, live->terms, cut_ms);
    Wide adjusted = used;
    for (guint i = 0; i < live->terms.adjustments->len; i++) {
        const Adjustment *adjustment = &g_array_index(live->terms.adjustments, Adjustment, i);
        adjusted += adjustment->added_ms < cut_ms ? adjustment->amount : 0;
    }
    return (DayCost){.spent = totals_of((int64_t)CLAMP(adjusted, 0, MONEY_MAX), live->tax).total,
                     .used = totals_of(used, live->tax).total};
}

/* A day costs what it adds to the month's total, so tiers and rounding apply once, and the days add
 * up to that total. Returns the true-up that is not owed yet. */
static int64_t add_month(Context *context, const Account *account, Month month,
                         DailySpending *spending, RecentCosts *recent)
{
    g_autoptr(LiveMonth) live = live_month_new_by_day(context, account, month);
    BilledMonth billed = balance_billed_month(account->documents, live->period.text);
    int64_t with_true_up = balance_month_total(&live->rating, live->tax, billed);
    if (month == spending->month && live->terms.contract.commitment > 0) {
        live->terms.contract.commitment = 0;
        rating_finish(&live->rating, live->terms);
    }
    int64_t total = balance_month_total(&live->rating, live->tax, billed);
    Range period = live->rating.period;
    DayCost before = {0};
    for (int64_t day_ms = floor_to(period.from_ms, DAY_MS); day_ms < period.to_ms;
         day_ms += DAY_MS) {
        DayCost after = cost_before(live, day_ms + DAY_MS);
        if (day_ms + DAY_MS >= period.to_ms)
            after.spent = total;
        if (after.spent != before.spent || after.used != before.used)
            daily_spending_add(
                spending,
                (DayCost){month, day_ms, after.spent - before.spent, after.used - before.used},
                recent);
        before = after;
    }
    return with_true_up - total;
}

DailySpending daily_spending_now(Context *context)
{
    Calendar calendar = {context->settings.zone};
    Month month = calendar_month_at(&calendar, context->now_ms);
    DailySpending spending =
        daily_spending_new(month, calendar_month(&calendar, month).to_ms, context->now_ms);
    G_GNUC_UNUSED g_autoptr(SegmentSkipping) skipping =
        segment_skipping_begin(context->store, SKIP_ANY);
    g_autoptr(GArray) tenants = store_list_tenants(context->store, "");
    for (guint i = 0; i < tenants->len; i++) {
        const char *tenant = g_array_index(tenants, Tenant, i).id;
        if (text_equal(tenant, UNATTRIBUTED))
            continue;
        g_auto(Account) account = account_load(context, tenant);
        RecentCosts recent = {0};
        add_month(context, &account, month - 1, &spending, &recent);
        int64_t shortfall = add_month(context, &account, month, &spending, &recent);
        daily_spending_add_shortfall(&spending, shortfall, &recent);
    }
    return spending;
}
