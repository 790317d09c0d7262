#include "invoicing/reconcile/effects_flow.h"

#include "accounts/receivables/account_status_flow.h"
#include "accounts/receivables/balance_flow.h"
#include "accounts/receivables/budget_spending_flow.h"
#include "accounts/receivables/budgets_sql.h"
#include "accounts/receivables/label_suspensions_sql.h"
#include "invoicing/documents/month_total_flow.h"
#include "metering/evidence/segment_skipping_sql.h"
#include "metering/ingest/late_data_flow.h"
#include "model/name.h"
#include "platform/db/dry_run.h"
#include "platform/db/transaction.h"
#include "platform/kernel/closed_months_sql.h"
#include "platform/kernel/expired_time_sql.h"
#include "platform/tenants/tenants_sql.h"

typedef struct {
    const Trial *trial;
    Effects *effects;
    Context *context;
    char *last_tenant; /* of the passes so far; empty before the first */
    bool has_more;

    /* Of one pass. */
    int64_t until_ms;
    GArray *changed; /* of AccountState, after the change */
} Search;

static void account_state_clear(gpointer data)
{
    AccountState *state = data;
    g_free(state->tenant);
    g_array_unref(state->months);
    g_clear_pointer(&state->stopped_labels, g_array_unref);
}

/* The time whose bills may differ for this tenant. */
static Range span_of(const Touched *touched, const char *tenant)
{
    const Range *own = g_hash_table_lookup(touched->tenants, tenant);
    return range_hull(touched->everyone, own ? *own : NO_TIME);
}

/* A final month is never billed again, and a span with no end stops at the current month. */
static void add_months(Context *context, const Account *account, Range span, RatingScope scope,
                       GArray *months)
{
    if (range_is_empty(span))
        return;
    Month first =
        MAX(calendar_month_at(&account->calendar, MAX(span.from_ms, INSTANT_MIN_MS)),
            MAX(balance_first_month(context, account), store_last_final_month(context->store) + 1));
    Month last = calendar_month_at(&account->calendar,
                                   span.to_ms < INSTANT_MAX_MS ? span.to_ms - 1 : context->now_ms);
    for (Month month = first; month <= last; month++) {
        if (scope == RATE_INVOICED_MONTHS && !account_invoice(account, month))
            continue;
        MonthTotal total = month_total(context, account, month);
        BilledMonth billed = balance_billed_month(account->documents, month_format(month).text);
        MonthState state = {
            month,
            total.amount,
            billed.total,
            billed.last != NULL,
            total.is_on_hold,
            store_month_closed_ms(context->store, month_format(month).text) >=
                    calendar_month(&account->calendar, month).to_ms &&
                !document_awaits_replacement(account->documents, month_format(month).text)};
        g_array_append_val(months, state);
    }
}

static void stopped_label_clear(gpointer stopped)
{
    g_free(((StoppedLabel *)stopped)->label);
}

static void add_stopped(GArray *stopped, const char *name, const char *value, ConditionKind cause)
{
    g_autofree char *label = labels_of_one(name, value);
    if (!effects_is_stopped(stopped, label))
        g_array_append_vals(stopped, &(StoppedLabel){g_steal_pointer(&label), cause}, 1);
}

/* Budgets are measured, since their stored suspensions follow a change only some seconds later. */
static GArray *list_stopped_labels(Context *context, const char *tenant)
{
    GArray *stopped = g_array_new(false, false, sizeof(StoppedLabel));
    g_array_set_clear_func(stopped, stopped_label_clear);
    g_autoptr(GArray) suspensions = store_list_label_suspensions(context->store, tenant),
                      budgets = store_list_budgets(context->store, tenant);
    for (guint i = 0; i < suspensions->len; i++) {
        const LabelSuspension *each = &g_array_index(suspensions, LabelSuspension, i);
        if (label_suspension_is_freeze(each))
            add_stopped(stopped, each->name, each->value, CONDITION_FROZEN);
    }
    budget_spending_measure(context, tenant, budgets);
    for (guint i = 0; i < budgets->len; i++) {
        const Budget *each = &g_array_index(budgets, Budget, i);
        if (budget_is_spent(each))
            add_stopped(stopped, each->name, each->value, CONDITION_OVER_BUDGET);
    }
    return stopped;
}

/* A segment that cannot be read is left out of both states, so that it stops no change. */
static AccountState state_of(const Search *search, const char *tenant)
{
    Context *context = search->context;
    RatingScope scope = search->trial->scope;
    G_GNUC_UNUSED g_autoptr(SegmentSkipping) skipping =
        segment_skipping_begin(context->store, SKIP_ANY);
    g_auto(Account) account = account_load(context, tenant);
    AccountState state = {g_strdup(tenant), *account.currency,
                          g_array_new(false, false, sizeof(MonthState))};
    add_months(context, &account, span_of(store_touched(context->store), tenant), scope,
               state.months);
    AccountStatus status;
    if (scope == RATE_ALL && account_status_find(context, tenant, &status)) {
        state.conditions = status.now;
        state.stopped_labels = list_stopped_labels(context, tenant);
    }
    return state;
}

/* An array of text in order: the touched tenants that no pass has rated yet. */
static GPtrArray *list_remaining(const Search *search)
{
    Store *store = search->context->store;
    const Touched *touched = store_touched(store);
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) all =
        touched->has_everyone ? store_list_tenants(store, search->last_tenant) : NULL;
    for (guint i = 0; all && i < all->len; i++)
        g_hash_table_add(ids, (char *)g_array_index(all, Tenant, i).id);
    GHashTableIter next;
    g_hash_table_iter_init(&next, touched->tenants);
    for (gpointer id; g_hash_table_iter_next(&next, &id, NULL);)
        g_hash_table_add(ids, id);

    GPtrArray *remaining = g_ptr_array_new();
    g_hash_table_iter_init(&next, ids);
    for (gpointer id; g_hash_table_iter_next(&next, &id, NULL);)
        if (strcmp(id, search->last_tenant) > 0 && !text_equal(id, UNATTRIBUTED))
            g_ptr_array_add(remaining, id);
    g_ptr_array_sort(remaining, text_compare_slots);
    return remaining;
}

static bool rate_after(void *data, GError **error G_GNUC_UNUSED)
{
    Search *search = data;
    g_autoptr(GPtrArray) tenants = list_remaining(search);
    for (guint i = 0; i < tenants->len; i++) {
        AccountState state = state_of(search, tenants->pdata[i]);
        g_array_append_val(search->changed, state);
        if (search->trial->read_clock_ms() >= search->until_ms)
            break;
    }
    search->has_more = search->changed->len < tenants->len;
    return true;
}

static bool rate_before(void *data, GError **error G_GNUC_UNUSED)
{
    Search *search = data;
    for (guint i = 0; i < search->changed->len; i++) {
        const AccountState *after = &g_array_index(search->changed, AccountState, i);
        AccountState before = state_of(search, after->tenant);
        effects_add_account(search->effects, &before, after);
        g_free(search->last_tenant);
        search->last_tenant = g_steal_pointer(&before.tenant);
        account_state_clear(&before);
    }
    return true;
}

/* Late data that the change stores counts only at the next reconciliation. To show it, all late
 * data of that time is applied, both with the change and without it. */
static bool rate(Search *search, Context *context, StoreWork work, GError **error)
{
    Range late = store_touched(context->store)->late;
    g_autoptr(Tally) days = tally_new((Windows){.kind = WINDOWS_UTC_DAY}, false);
    search->context = context;
    return (late.from_ms > late.to_ms ||
            late_data_apply(context, range_days_around(late), &(LateData){days}, error)) &&
           store_read(context->store, work, search, error);
}

static bool run_pass(Search *search, const Context *context, GError **error)
{
    const Trial *trial = search->trial;
    Context changed = *context, unchanged = *context;
    changed.node_keys = unchanged.node_keys = NULL;
    store_begin_dry_run(context->store);
    int64_t start_ms = trial->read_clock_ms();
    bool is_done = trial->make(&changed, trial->data, error);
    int64_t made_ms = trial->read_clock_ms();
    search->until_ms = made_ms + MAX(trial->pass_ms, made_ms - start_ms);
    is_done = is_done && rate(search, &changed, rate_after, error) &&
              store_rewind_dry_run(context->store, error) &&
              rate(search, &unchanged, rate_before, error);
    store_end_dry_run(context->store);
    search->context = NULL;
    g_clear_pointer(&changed.node_keys, g_hash_table_unref);
    g_clear_pointer(&unchanged.node_keys, g_hash_table_unref);
    return is_done;
}

bool effects_find(const Context *context, const Trial *trial, Effects *effects, GError **error)
{
    g_autoptr(GArray) changed = g_array_new(false, false, sizeof(AccountState));
    g_array_set_clear_func(changed, account_state_clear);
    Search search = {trial, effects, .last_tenant = g_strdup(""), .changed = changed};
    bool is_done;
    while ((is_done = run_pass(&search, context, error)) && search.has_more) {
        g_array_set_size(changed, 0);
        store_let_others_write();
    }
    g_free(search.last_tenant);
    return is_done;
}
