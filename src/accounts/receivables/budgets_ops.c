#include "accounts/receivables/budget_spending_flow.h"
#include "accounts/receivables/budgets_flow.h"
#include "accounts/receivables/budgets_sql.h"
#include "metering/live/arrival_sums_flow.h"
#include "model/name.h"
#include "platform/db/transaction.h"
#include "platform/kernel/call.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenants_call.h"

enum {
    BUDGETS_MAX = 1000 /* of one tenant, for each of the two who can set them */
};

static const char *const setter_names[] = {"operator", "tenant", NULL};
static const char *const state_names[] = {"ok", "near_budget", "over_budget", NULL};

static const Column columns[] = {
    {"tenant"},
    {"label"},
    {"window", .choices = budget_window_names},
    {"set_by", .choices = setter_names},
    {"amount", COLUMN_MONEY},
    {"spent", COLUMN_MONEY},
    {"state", .choices = state_names},
    {"resets", COLUMN_TIME},
    {0},
};

static void give_budgets(Call *call, const char *tenant_id, GArray *budgets)
{
    Context *context = call->context;
    const Currency *currency = tenant_currency(context, tenant_id);
    int64_t percent = context->settings.budget_warning_percent;
    budget_spending_measure(context, tenant_id, budgets);
    for (guint i = 0; i < budgets->len; i++) {
        const Budget *each = &g_array_index(budgets, Budget, i);
        g_autofree char *label = labels_of_one(each->name, each->value);
        bool is_near = percent > 0 && (Wide)each->spent * 100 >= (Wide)each->amount * percent;
        call_cells(call, TEXT_CELL(each->tenant), TEXT_CELL(label),
                   TEXT_CELL(budget_window_names[each->window]),
                   TEXT_CELL(setter_names[each->is_set_by_tenant]),
                   MONEY_CELL(each->amount, currency), MONEY_CELL(each->spent, currency),
                   TEXT_CELL(budget_is_spent(each) ? "over_budget"
                             : is_near             ? "near_budget"
                                                   : "ok"),
                   TIME_CELL(each->period.to_ms, context->settings.zone));
    }
}

static bool list_budgets(Call *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) tenants = store_list_tenants_with_budgets(call->context->store);
    for (guint i = 0; i < tenants->len; i++) {
        const char *tenant = g_array_index(tenants, const char *, i);
        if (!call_selects(call, "tenant", tenant))
            continue;
        g_autoptr(GArray) budgets = store_list_budgets(call->context->store, tenant);
        give_budgets(call, tenant, budgets);
    }
    return true;
}

const Operation budgets_list_operation = {
    .command = "budgets list",
    .summary = "List the budgets of API keys, projects and users, with what each has spent",
    .method = "GET",
    .route = "/api/v1/budgets",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters = (const Parameter[]){TENANT_FILTER, {0}},
    .columns = columns,
    .handle = list_budgets,
};

typedef struct {
    Call *call;
    char *name, *value;
    Budget budget;
} BudgetChange;

static void change_clear(BudgetChange *change)
{
    g_free(change->name);
    g_free(change->value);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BudgetChange, change_clear)

static bool read_change(BudgetChange *change, GError **error)
{
    Call *call = change->call;
    g_autofree char *labels = call_labels(call, error);
    if (!labels)
        return call_blame(call, "label");
    const char *rest = labels;
    Label label;
    if (labels_next(&rest, &label) && label_has_value(label) && labels_count(labels) == 1)
        change->name = label_name(label);
    if (!change->name || !g_strv_contains(budget_label_names, change->name))
        return fail(error, ERROR_USAGE,
                    "a budget is for one API key, project or user; give one label such as "
                    "api_key=prod-7, project=search or user=ada") ||
               call_blame(call, "label");
    g_autofree char *value = label_value(label);
    change->value = text_equal(change->name, LABEL_API_KEY) ? api_key_id(value) : g_strdup(value);
    change->budget = (Budget){call_text(call, "tenant"), change->name, change->value,
                              call_argument(call, "window")->choice, call_is_of_tenant(call)};
    return true;
}

static bool is_like(const Budget *left, const Budget *right)
{
    return text_equal(left->name, right->name) && text_equal(left->value, right->value) &&
           left->window == right->window;
}

static bool store_set(void *data, GError **error)
{
    BudgetChange *change = data;
    Call *call = change->call;
    Budget *budget = &change->budget;
    const Currency *currency = tenant_currency(call->context, budget->tenant);
    if (!call_tenant(call, &(Tenant){0}, error) ||
        !call_money(call, "amount", currency, &budget->amount, error))
        return false;
    if (budget->amount <= 0)
        return fail(error, ERROR_USAGE,
                    "a budget must be above 0; use `budgets remove` to end one, or `api-keys "
                    "freeze` to stop a key") ||
               call_blame(call, "amount");
    g_autoptr(GArray) all = store_list_budgets(call->context->store, budget->tenant);
    int others = 0;
    for (guint i = 0; i < all->len; i++) {
        const Budget *each = &g_array_index(all, Budget, i);
        if (each->is_set_by_tenant != budget->is_set_by_tenant)
            continue;
        if (is_like(each, budget) && each->amount == budget->amount)
            return true;
        others += !is_like(each, budget);
    }
    if (others >= BUDGETS_MAX)
        return fail(error, ERROR_CONFLICT,
                    "there are %d budgets for this tenant, which is the most; remove one first",
                    others);
    budget_set(call->context, budget);
    return true;
}

static bool show_label(void *data, GError **error G_GNUC_UNUSED)
{
    const BudgetChange *change = data;
    g_autoptr(GArray) budgets = store_list_budgets_of_label(
        change->call->context->store, change->budget.tenant, change->name, change->value);
    give_budgets(change->call, change->budget.tenant, budgets);
    return true;
}

static bool set_budget(Call *call, GError **error)
{
    g_auto(BudgetChange) change = {call};
    call->follow_up.checks_label = true;
    return read_change(&change, error) &&
           store_write(call->context->store, store_set, &change, error) &&
           store_read(call->context->store, show_label, &change, error);
}

// clang-format off
#define THE_BUDGET                                                                                 \
    {"tenant", PARAMETER_TENANT, "the tenant's id", .required = true, .positional = true},         \
    {"label", PARAMETER_TEXT, "whose spending is limited, such as api_key=prod-7, project=search or user=ada", .placeholder = "NAME=VALUE", .required = true}, \
    {"window", PARAMETER_CHOICE, "whether it is for each of the tenant's days or months", budget_window_names, .required = true}
// clang-format on

const Operation budgets_set_operation = {
    .command = "budgets set",
    .summary = "Limit what one API key, project or user may spend in a day or a month",
    .method = "POST",
    .route = "/api/v1/budgets",
    .roles = FOR_ADMINS | 1U << ROLE_TENANT,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_ON_REQUEST,
    .parameters = (const Parameter[]){THE_BUDGET,
                                      {"amount", PARAMETER_MONEY,
                                       "the most that it may spend, with tax", .required = true},
                                      {0}},
    .columns = columns,
    .handle = set_budget,
};

static bool store_remove(void *data, GError **error)
{
    const BudgetChange *change = data;
    Call *call = change->call;
    Budget budget = change->budget;
    const Argument *setter = call_argument(call, "set-by");
    budget.is_set_by_tenant = setter ? setter->choice : budget.is_set_by_tenant;
    if (!call_tenant(call, &(Tenant){0}, error))
        return false;
    if (call_is_of_tenant(call) && !budget.is_set_by_tenant)
        return fail(error, ERROR_DENIED, "only your provider can remove a budget that it has set");
    g_autoptr(GArray) all =
        store_list_budgets_of_label(call->context->store, budget.tenant, budget.name, budget.value);
    for (guint i = 0; i < all->len; i++) {
        const Budget *each = &g_array_index(all, Budget, i);
        if (is_like(each, &budget) && each->is_set_by_tenant == budget.is_set_by_tenant) {
            budget_set(call->context, &budget);
            return true;
        }
    }
    return fail(error, ERROR_NOT_FOUND,
                "there is no such budget; `budgets list` shows each one's window and who set it");
}

static bool remove_budget(Call *call, GError **error)
{
    g_auto(BudgetChange) change = {call};
    if (!read_change(&change, error) ||
        !store_write(call->context->store, store_remove, &change, error))
        return false;
    call_say(call, "The budget is removed.");
    g_autofree char *label = labels_of_one(change.name, change.value);
    return call_cells(call, TEXT_CELL(change.budget.tenant), TEXT_CELL(label),
                      TEXT_CELL(budget_window_names[change.budget.window]));
}

const Operation budgets_remove_operation = {
    .command = "budgets remove",
    .summary = "Remove the budget of an API key, a project or a user",
    .method = "POST",
    .route = "/api/v1/budgets/remove",
    .roles = FOR_ADMINS | 1U << ROLE_TENANT,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_ON_REQUEST,
    .parameters =
        (const Parameter[]){THE_BUDGET,
                            {"set-by", PARAMETER_CHOICE,
                             "who set the budget (default: whoever is asking)", setter_names},
                            {0}},
    .columns = (const Column[]){{"tenant"}, {"label"}, {"window"}, {0}},
    .shown = SHOWN_AS_MESSAGE,
    .handle = remove_budget,
};
