#include "accounts/receivables/budgets_flow.h"

#include "accounts/receivables/account_flow.h"
#include "accounts/receivables/budget_spending_flow.h"
#include "accounts/receivables/budgets_sql.h"
#include "accounts/receivables/label_suspensions_flow.h"
#include "accounts/receivables/label_suspensions_sql.h"
#include "metering/live/arrival_sums_flow.h"
#include "metering/live/arrivals_sql.h"
#include "model/status_message.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "platform/notify/notices_flow.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenants_sql.h"

/* The longest month, and a day for a slow clock. */
#define EARLIER_EVENTS_MS (33 * DAY_MS)

const char *const budget_window_names[] = {"day", "month", NULL};

static bool is_of_label(const Budget *budget, const char *name, const char *value)
{
    return text_equal(budget->name, name) && text_equal(budget->value, value);
}

/* Of the budgets that a label has spent, the one that stops it for longest; or NULL. */
static const Budget *find_spent(const GArray *budgets, const char *name, const char *value)
{
    for (guint i = budgets->len; i-- > 0;) {
        const Budget *budget = &g_array_index(budgets, Budget, i);
        if (budget_is_spent(budget) && is_of_label(budget, name, value))
            return budget;
    }
    return NULL;
}

/* The caller frees them. */
static char *arguments_of(Context *context, const Budget *budget)
{
    const Currency *currency = tenant_currency(context, budget->tenant);
    Tenant tenant = tenant_default(budget->tenant);
    store_get_tenant(context->store, tenant.id, &tenant);
    g_autofree char *kind = g_strconcat("budget_of_", budget->name, NULL),
                    *window = g_strconcat("budget_", budget_window_names[budget->window], NULL);
    return words_arguments("tenant", tenant.id, "name", *tenant.name ? tenant.name : tenant.id,
                           "kind", kind, "value", budget->value, "window", window, "currency",
                           currency->code, "spent", money_format(currency, budget->spent).text,
                           "budget", money_format(currency, budget->amount).text, "resumes_ms",
                           decimal_format(budget->period.to_ms, 1, 0).text, "lines",
                           "status.label_over_budget status.label_resumes");
}

static char *describe(Context *context, const Budget *budget)
{
    g_autofree char *arguments = arguments_of(context, budget);
    return words_render(english, "standing.label_over_budget", arguments);
}

char *budgets_refusal(Context *context, const char *tenant, const char *labels)
{
    g_autoptr(GArray) budgets = g_array_new(false, false, sizeof(Budget));
    for (const char *const *name = budget_label_names; *name; name++) {
        g_autofree char *value = labels_get(labels, *name);
        if (!*value)
            continue;
        g_autoptr(GArray) own = store_list_budgets_of_label(context->store, tenant, *name, value);
        g_array_append_vals(budgets, own->data, own->len);
    }
    budget_spending_measure(context, tenant, budgets);
    for (guint i = budgets->len; i-- > 0;)
        if (budget_is_spent(&g_array_index(budgets, Budget, i)))
            return describe(context, &g_array_index(budgets, Budget, i));
    return NULL;
}

static void suspend(Context *context, const Budget *budget)
{
    g_autofree char *arguments = arguments_of(context, budget), *reason = describe(context, budget),
                    *label = labels_of_one(budget->name, budget->value);
    label_suspension_begin(context, (LabelSuspension){budget->tenant, budget->name, budget->value,
                                                      SUSPENDED_BY_BUDGET, .amount = budget->spent,
                                                      .reason = reason});
    audit(context, "budget.spent", "tenant", budget->tenant, "label", label, "why", reason);
    Tenant tenant = tenant_default(budget->tenant);
    store_get_tenant(context->store, tenant.id, &tenant);
    notices_send_status(context, &tenant,
                        &(Notice){0, tenant.id, context->now_ms, 0, SEVERITY_MEDIUM,
                                  STATUS_NOTICE_PREFIX "label_over_budget", arguments});
}

static void resume(Context *context, const LabelSuspension *suspension)
{
    g_autofree char *label = labels_of_one(suspension->name, suspension->value);
    label_suspension_end(context, *suspension);
    audit(context, "budget.resumed", "tenant", suspension->tenant, "label", label);
}

typedef struct {
    Context *context;
    const char *tenant;
    bool writes; /* else it only finds out whether there is something to write */
    bool is_due;
} Update;

static bool update(void *data, GError **error G_GNUC_UNUSED)
{
    Update *work = data;
    Context *context = work->context;
    g_autoptr(GArray) budgets = store_list_budgets(context->store, work->tenant),
                      suspensions = store_list_label_suspensions(context->store, work->tenant);
    budget_spending_measure(context, work->tenant, budgets);
    g_autoptr(GHashTable) suspended = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < suspensions->len; i++) {
        const LabelSuspension *each = &g_array_index(suspensions, LabelSuspension, i);
        if (label_suspension_is_freeze(each))
            continue;
        const Budget *spent = find_spent(budgets, each->name, each->value);
        work->is_due |= !spent;
        if (spent)
            g_hash_table_add(suspended, (gpointer)spent);
        else if (work->writes)
            resume(context, each);
    }
    for (guint i = 0; i < budgets->len; i++) {
        const Budget *each = &g_array_index(budgets, Budget, i);
        if (!budget_is_spent(each) || g_hash_table_contains(suspended, each) ||
            find_spent(budgets, each->name, each->value) != each)
            continue;
        work->is_due = true;
        if (work->writes)
            suspend(context, each);
    }
    return true;
}

static void drop_unused_sums(Store *store, const Budget *removed, const char *label)
{
    g_autoptr(GArray) left = store_list_budgets(store, removed->tenant);
    bool has_name = false, has_label = false;
    for (guint i = 0; i < left->len; i++) {
        has_name |= text_equal(g_array_index(left, Budget, i).name, removed->name);
        has_label |= is_of_label(&g_array_index(left, Budget, i), removed->name, removed->value);
    }
    g_autofree char *lacking = g_strconcat(removed->name, "=", NULL);
    if (!has_label)
        store_drop_budgeted_label(store, removed->tenant, label);
    if (!has_name)
        store_drop_budgeted_label(store, removed->tenant, lacking);
}

void budget_set(Context *context, const Budget *budget)
{
    g_autofree char *label = labels_of_one(budget->name, budget->value),
                    *window = g_strconcat("budget_", budget_window_names[budget->window], NULL);
    if (budget->amount > 0) {
        store_put_budget(context->store, budget);
        arrival_sums_start_label(context, budget->tenant, label,
                                 context->now_ms - EARLIER_EVENTS_MS);
    } else {
        store_drop_budget(context->store, budget);
        drop_unused_sums(context->store, budget, label);
    }
    const Currency *currency = tenant_currency(context, budget->tenant);
    audit(context, budget->amount > 0 ? "budget.set" : "budget.removed", "tenant", budget->tenant,
          "label", label, "window", window, "amount", money_format(currency, budget->amount).text,
          "currency", currency->code);
    update(&(Update){context, budget->tenant, .writes = true}, NULL);
}

typedef struct {
    Store *store;
    GPtrArray *tenants;
} Listing;

static bool list_tenants(void *data, GError **error G_GNUC_UNUSED)
{
    const Listing *listing = data;
    g_autoptr(GArray) tenants = store_list_tenants_with_budgets(listing->store);
    for (guint i = 0; i < tenants->len; i++)
        g_ptr_array_add(listing->tenants, g_strdup(g_array_index(tenants, const char *, i)));
    return true;
}

bool budgets_update_all(Context *context, GError **error)
{
    g_autoptr(GPtrArray) tenants = g_ptr_array_new_with_free_func(g_free);
    bool is_done =
        store_read(context->store, list_tenants, &(Listing){context->store, tenants}, error);
    for (guint i = 0; i < tenants->len; i++) {
        GError **first_error = is_done ? error : NULL;
        Update work = {context, tenants->pdata[i]};
        bool is_read = store_read(context->store, update, &work, first_error);
        work.writes = true;
        is_done &=
            is_read && (!work.is_due || store_write(context->store, update, &work, first_error));
    }
    return is_done;
}
