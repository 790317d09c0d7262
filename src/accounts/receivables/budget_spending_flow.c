#include "accounts/receivables/budget_spending_flow.h"

#include "accounts/pricing/rating_parts.h"
#include "accounts/receivables/live_month_flow.h"
#include "metering/evidence/segment_skipping_sql.h"
#include "metering/live/arrivals_flow.h"
#include "metering/live/usage_flow.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/tenants/tenant_labels_sql.h"

typedef struct {
    Context *context;
    const Account *account;
    const char *tenant_labels;
    SessionSource sessions;
    Month month;
    LiveMonth *whole;    /* NULL until some tiers need it */
    GHashTable *ratings; /* of the window that is being measured: a Rating for each label */
} Measuring;

static void free_rating(gpointer rating)
{
    rating_clear(rating);
    g_free(rating);
}

static void add_sum(const Usage *sum, void *rating)
{
    rating_add_sum(rating, sum);
}

static void add_events(const Measuring *measuring, const char *label, Rating *rating)
{
    Store *store = measuring->context->store;
    const char *tenant = measuring->account->tenant.id;
    g_autofree char *lacking = g_strndup(label, strcspn(label, "=") + 1);
    bool is_default = labels_match(measuring->tenant_labels, label);
    FOR_EACH_PRICE_INTERVAL (interval, &rating->tariff, rating->period) {
        arrivals_visit_labelled(store, tenant, label, interval, add_sum, rating);
        if (is_default)
            arrivals_visit_labelled(store, tenant, lacking, interval, add_sum, rating);
    }
}

/* The rating of a session's project or user, or NULL if that has no budget. `leased` may be NULL.
 */
static Rating *rating_of(const Measuring *measuring, const char *session, const char *leased,
                         const char *name)
{
    SessionSource source = measuring->sessions;
    g_autofree char *labels = labels_merge(
        leased ? leased : source.find_labels(source.source, session), measuring->tenant_labels);
    g_autofree char *label = labels_select(labels, (const char *[]){name, NULL});
    return g_hash_table_lookup(measuring->ratings, label);
}

static const char *const session_label_names[] = {LABEL_PROJECT, LABEL_USER, NULL};

static void add_use(const Use *use, void *measuring)
{
    for (const char *const *name = session_label_names; *name; name++) {
        Rating *rating = rating_of(measuring, use->session, use->labels, *name);
        if (rating)
            rating_add(rating, use);
    }
}

static void add_sample(const Usage *sum, void *measuring)
{
    for (const char *const *name = session_label_names; *name; name++) {
        Rating *rating = rating_of(measuring, sum->session, NULL, *name);
        if (rating)
            rating_add_sum(rating, sum);
    }
}

/* Reads the sessions once, however many labels have a budget. */
static void measure_window(Measuring *measuring, GArray *budgets, BudgetWindow window, Range period)
{
    Context *context = measuring->context;
    const Account *account = measuring->account;
    g_autoptr(GHashTable) ratings = measuring->ratings =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_rating);
    g_autofree Rating **of_budget = g_new0(Rating *, budgets->len);
    bool has_sessions = false;
    for (guint i = 0; i < budgets->len; i++) {
        const Budget *budget = &g_array_index(budgets, Budget, i);
        if (budget->window != window)
            continue;
        g_autofree char *label = labels_of_one(budget->name, budget->value);
        if ((of_budget[i] = g_hash_table_lookup(ratings, label)))
            continue;
        Rating rating = rating_new(&account->tariff, period);
        rating.sessions = measuring->sessions;
        rating_skip_rounding(&rating);
        add_events(measuring, label, &rating);
        of_budget[i] = g_memdup2(&rating, sizeof rating);
        g_hash_table_insert(ratings, g_steal_pointer(&label), of_budget[i]);
        has_sessions |= !text_equal(budget->name, LABEL_API_KEY);
    }
    if (has_sessions)
        live_month_visit_sessions(context, account, period, add_use, add_sample, measuring);

    g_auto(MonthTerms) terms =
        account_month_terms(context, account, measuring->month, EPOCH_LATEST);
    Tax tax = account_tax(context, account, measuring->month);
    for (guint i = 0; i < budgets->len; i++) {
        if (!of_budget[i])
            continue;
        rating_finish(of_budget[i], terms);
        if (!measuring->whole && rating_has_tiers(of_budget[i]))
            measuring->whole = live_month_new_arrived(context, account, measuring->month, NULL);
        int64_t amount = rating_share_of_part(measuring->whole ? &measuring->whole->rating : NULL,
                                              of_budget[i], terms);
        g_array_index(budgets, Budget, i).period = period;
        g_array_index(budgets, Budget, i).spent = totals_of(amount, tax).total;
    }
}

void budget_spending_measure(Context *context, const char *tenant, GArray *budgets)
{
    if (budgets->len == 0)
        return;
    G_GNUC_UNUSED g_autoptr(SegmentSkipping) skipping =
        segment_skipping_begin(context->store, SKIP_ANY);
    g_auto(Account) account = account_load(context, tenant);
    Month month = calendar_month_at(&account.calendar, context->now_ms);
    Range days = calendar_month(&account.calendar, month);
    g_autoptr(SessionTerms) sessions = session_terms_new(context->store, days, EPOCH_LATEST);
    Measuring measuring = {context, &account,
                           store_get_tenant_labels(context->store, tenant, EPOCH_LATEST).labels,
                           session_terms_source(sessions), month};
    measure_window(&measuring, budgets, BUDGET_DAY,
                   zone_day(account.calendar.zone, context->now_ms));
    measure_window(&measuring, budgets, BUDGET_MONTH, days);
    g_clear_pointer(&measuring.whole, live_month_free);
}
