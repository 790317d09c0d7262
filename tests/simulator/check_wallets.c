#include "check_wallets.h"

#include "accounts/receivables/account_status_flow.h"
#include "accounts/receivables/documents_sql.h"
#include "accounts/receivables/wallets_sql.h"
#include "model_wallet.h"
#include "platform/tenants/tenants_sql.h"
#include "servers.h"

typedef enum {
    CASH,
    RECEIVABLE,
    WALLET,
    GRANTS,
    GRANTS_GIVEN,
    REVENUE_AND_TAX,
    ACCOUNTS,
} LedgerAccount;

static const char *const account_names[ACCOUNTS] = {"assets:cash",        "assets:receivable",
                                                    "liabilities:wallet", "liabilities:grants",
                                                    "expenses:grants",    "revenue and tax"};

static int64_t posted[TENANTS][ACCOUNTS];
static bool has_news[TENANTS]; /* in the ledger, since the last check */
static int64_t close_tried_ms[MONTHS];

ShortText grant_id(int tenant, int grant)
{
    ShortText id;
    g_snprintf(id.text, sizeof id.text, "grant-%s-%d", owner_names[tenant], grant);
    return id;
}

static void require_amount(int tenant, const char *what, int64_t shown, int64_t expected)
{
    require(shown == expected, MONEY_IS_EXACT,
            "%s of %s is %" PRId64 ", and the model has %" PRId64, what, owner_names[tenant], shown,
            expected);
}

void wallets_note_posting(const LedgerEntry *entry)
{
    int tenant = number_of(entry->tenant, owner_names),
        account = number_of(entry->account, account_names);
    posted[tenant][account == ANY ? REVENUE_AND_TAX : account] += entry->amount;
    has_news[tenant] = true;
}

/* For when the model cannot know which late usage counted toward a grant's part. */
static void adopt_draws(Store *store, const Document *document, int tenant, int month)
{
    Customer *customer = &world.model.customers[tenant];
    g_autoptr(GArray) transactions = store_list_wallet_transactions(store, document->tenant);
    FOR_EACH(WalletTransaction, draw, transactions) {
        for (int i = 0; g_str_equal(draw->document, document->number) && i < customer->grant_count;
             i++) {
            int64_t amount = g_str_equal(draw->grant, grant_id(tenant, i).text) ? draw->amount : 0;
            customer->grants[i].drawn[month] += amount;
            customer->months[month].paid += amount;
        }
    }
    customer->months[month].billed += document->total;
}

void wallets_expect_document(Store *store, const Document *document, int tenant, int month)
{
    Customer *customer = &world.model.customers[tenant];
    TenantMonth *terms = &customer->months[month];
    if (document_is_void_note(document)) {
        require_amount(tenant, "the void note", document->total, -terms->billed);
        terms->billed = 0;
        terms->state = MONTH_VOID;
        return;
    }
    world.result->counts[RESERVE_USED] += terms->state == MONTH_VOID && terms->paid > 0;
    bool is_cut = model_grant_expires_in(&world.model, tenant, month);
    g_autoptr(GArray) pieces = is_cut ? model_pieces(&world.model, server_now_ms()) : NULL;
    if (is_cut && is_usage_unsure()) {
        adopt_draws(store, document, tenant, month);
    } else {
        model_bill(&world.model, pieces, tenant, month, terms->billed + document->total);
        world.result->counts[GRANT_DRAWN_IN_PART] += is_cut;
    }
    terms->state = MONTH_INVOICED;
    model_settle(customer);
}

void wallets_expect_close(int month)
{
    close_tried_ms[month] = MAX(close_tried_ms[month], server_now_ms());
}

/* Whether the grant pays for the last time in this month, which had ended at that instant. */
static bool has_ended_in(int tenant, const ModelGrant *grant, int month, int64_t instant_ms)
{
    Range range = model_month(&world.model, tenant, month);
    return range_contains(range, grant->expires_ms - 1) && range.to_ms <= instant_ms;
}

void check_grants_written_off(int month)
{
    for (int tenant = 0; tenant < TENANTS; tenant++) {
        const Customer *customer = &world.model.customers[tenant];
        for (const ModelGrant *grant = customer->grants;
             grant < customer->grants + customer->grant_count; grant++)
            if (has_ended_in(tenant, grant, month, server_now_ms()))
                require_amount(tenant, "the write-off", grant->written_off,
                               model_grant_unspent(grant));
    }
}

/* A close that was cut short may or may not have come to the write-off, so the model follows it. */
static void follow_write_off(int tenant, ModelGrant *grant, int64_t written_off)
{
    if (written_off == grant->written_off)
        return;
    bool is_due = false;
    for (int month = 0; month < MONTHS; month++)
        is_due |= has_ended_in(tenant, grant, month, close_tried_ms[month]);
    require(is_due, MONEY_IS_EXACT, "a grant of %s is written off before its month is closed",
            owner_names[tenant]);
    require_amount(tenant, "the write-off", written_off, model_grant_unspent(grant));
    world.result->counts[GRANT_WRITTEN_OFF] += grant->written_off == 0;
    grant->written_off = written_off;
}

static void check_grants(int tenant, const Wallet *wallet)
{
    Customer *customer = &world.model.customers[tenant];
    require_amount(tenant, "the number of grants", wallet->grants->len, customer->grant_count);
    FOR_EACH(Grant, shown, wallet->grants) {
        for (int i = 0; i < customer->grant_count; i++) {
            if (!g_str_equal(shown->id, grant_id(tenant, i).text))
                continue;
            require(shown->unspent >= 0, MONEY_IS_EXACT, "%s is overdrawn", shown->id);
            require_amount(tenant, shown->id, shown->unspent,
                           model_grant_unspent(&customer->grants[i]));
            follow_write_off(tenant, &customer->grants[i], shown->written_off);
        }
    }
}

static void check_dues(Store *store, int tenant, const GArray *transactions)
{
    g_autoptr(GArray) documents = store_list_documents_of(store, owner_names[tenant]);
    g_autoptr(GArray) dues = dues_of(documents, transactions);
    int64_t due[MONTHS] = {0}, reserved[MONTHS] = {0};
    for (guint i = 0; i < documents->len; i++) {
        int month = month_number(g_array_index(documents, Document, i).period);
        due[month] += g_array_index(dues, Dues, i).due;
        reserved[month] += g_array_index(dues, Dues, i).reserved;
    }
    for (int month = 0; month < MONTHS; month++) {
        const TenantMonth *terms = &world.model.customers[tenant].months[month];
        require_amount(tenant, "a month's amount due", due[month], month_owed(terms));
        require_amount(tenant, "a month's reserve", reserved[month],
                       terms->state == MONTH_VOID ? terms->paid : 0);
    }
}

static void check_accounts(int tenant)
{
    const Customer *customer = &world.model.customers[tenant];
    int64_t expected[ACCOUNTS] = {[CASH] = customer->received, [WALLET] = -customer->cash};
    for (const TenantMonth *month = customer->months; month < customer->months + MONTHS; month++) {
        expected[RECEIVABLE] += month->billed - month->paid;
        expected[REVENUE_AND_TAX] -= month->billed;
    }
    for (const ModelGrant *grant = customer->grants;
         grant < customer->grants + customer->grant_count; grant++) {
        expected[GRANTS] -= model_grant_unspent(grant) - grant->written_off;
        expected[GRANTS_GIVEN] += grant->amount - grant->written_off;
    }
    int64_t sum = 0;
    for (int account = 0; account < ACCOUNTS; account++) {
        require_amount(tenant, account_names[account], posted[tenant][account], expected[account]);
        sum += posted[tenant][account];
    }
    require(sum == 0, HISTORY_STAYS, "the accounts of %s do not balance", owner_names[tenant]);
}

static bool compare_wallets(void *store, GError **error G_GNUC_UNUSED)
{
    for (int tenant = 0; tenant < TENANTS; tenant++) {
        if (has_news[tenant]) {
            g_autoptr(GArray) transactions =
                store_list_wallet_transactions(store, owner_names[tenant]);
            g_auto(Wallet) wallet = wallet_of(transactions);
            check_grants(tenant, &wallet);
            require_amount(tenant, "the cash", wallet.cash, world.model.customers[tenant].cash);
            check_dues(store, tenant, transactions);
        }
        has_news[tenant] = false;
        check_accounts(tenant);
    }
    return true;
}

void check_wallets(void)
{
    Store *store = server_numbered(0)->store;
    must(store_read, store, compare_wallets, store);
}

static void compare_balance(Context *context, const GArray *pieces, int tenant)
{
    ModelBalance expected;
    Tenant stored;
    if (!model_balance(&world.model, pieces, tenant, context->now_ms, &expected) ||
        !store_get_tenant(context->store, owner_names[tenant], &stored))
        return;
    AccountStatus status = account_status_with_balance(context, &stored);
    require_amount(tenant, "the month's spending", status.balance.spent, expected.spent);
    require_amount(tenant, "the balance", status.balance.available, expected.available);
    require_amount(tenant, "the refundable cash", status.balance.refundable, expected.refundable);
    require_amount(tenant, "the amount due", status.balance.due, expected.owed);
    bool lacks_funds =
        world.model.customers[tenant].is_prepaid && expected.available <= expected.owed;
    require(lacks_funds == (status.now.since_ms[CONDITION_NO_FUNDS] != 0), MONEY_IS_EXACT,
            "%s is %s", stored.id, lacks_funds ? "not suspended" : "suspended");
    world.result->counts[TENANT_SUSPENDED] += lacks_funds;
    count_occurrence(BALANCE_CHECKED);
}

static bool compare_balances(void *context, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) pieces = model_arrived_pieces(&world.model, server_now_ms());
    for (int tenant = 0; tenant < TENANTS; tenant++)
        compare_balance(context, pieces, tenant);
    return true;
}

void check_balances(void)
{
    Context *context = server_numbered((int)(world.now_ms % SERVERS));
    if (!is_balance_unsure())
        must(store_read, context->store, compare_balances, context);
}

void check_balances_at_times(void)
{
    if (world.plan.checks_every_step || world.now_ms % 8 == 0)
        check_balances();
}
