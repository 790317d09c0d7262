#include "accounts/receivables/account_status_flow.h"

#include "accounts/receivables/balance_flow.h"
#include "accounts/receivables/budgets_flow.h"
#include "accounts/receivables/grace_starts.h"
#include "accounts/receivables/hook_events_flow.h"
#include "accounts/receivables/status_report_flow.h"
#include "accounts/receivables/told_status_sql.h"
#include "accounts/receivables/unreadable_usage_flow.h"
#include "accounts/receivables/unused_accounts_sql.h"
#include "accounts/receivables/wallets_sql.h"
#include "base/log.h"
#include "model/name.h"
#include "platform/db/dry_run.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "platform/notify/raise_finding_flow.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenants_sql.h"

enum {
    TENANTS_PER_SNAPSHOT = 100,
    DORMANT_TENANTS_PER_PASS = 200,
};

/* The stored conditions, with the start of a grace period that only this process knows of. */
static Conditions known_conditions(const Context *context, const AccountStatus *status)
{
    const Tenant *tenant = &status->tenant;
    Conditions known = status->stored;
    if (store_is_dry_run(context->store))
        return known;
    if (account_status_is_empty(tenant, &status->balance) && status->balance.was_funded &&
        !known.since_ms[CONDITION_EMPTY])
        known.since_ms[CONDITION_EMPTY] =
            grace_starts_remember(context->location, tenant->id, &status->balance, context->now_ms);
    else
        grace_starts_forget(context->location, tenant->id);
    return known;
}

static bool depends_on_balance(const Tenant *tenant)
{
    return tenant->is_prepaid || tenant->monthly_budget > 0;
}

static void load_balance(Context *context, AccountStatus *status)
{
    g_auto(Account) account = account_load(context, status->tenant.id);
    status->balance = balance_of(context, &account);
}

static void evaluate(Context *context, AccountStatus *status)
{
    status->now = account_status_conditions(known_conditions(context, status), &status->tenant,
                                            status->currency, &status->balance, &context->settings,
                                            context->now_ms);
}

AccountStatus account_status_with_balance(Context *context, const Tenant *tenant)
{
    g_auto(Account) account = account_load(context, tenant->id);
    AccountStatus status = {*tenant, account.currency,
                            store_get_conditions(context->store, tenant->id),
                            .balance = balance_of(context, &account)};
    evaluate(context, &status);
    return status;
}

bool account_status_find(Context *context, const char *tenant, AccountStatus *status)
{
    *status = (AccountStatus){.currency = tenant_currency(context, tenant),
                              .stored = store_get_conditions(context->store, tenant)};
    if (text_equal(tenant, UNATTRIBUTED) ||
        !store_get_tenant(context->store, tenant, &status->tenant))
        return false;
    if (depends_on_balance(&status->tenant))
        load_balance(context, status);
    evaluate(context, status);
    return true;
}

StatusFacts account_status_facts(const Context *context, const AccountStatus *status)
{
    return (StatusFacts){&status->tenant, status->currency,   &status->balance,
                         &status->now,    &context->settings, context->now_ms};
}

/* The arguments of the status messages, which hooks get too. The caller frees them. */
static char *figures_of(const Context *context, const AccountStatus *status)
{
    const Currency *currency = status->currency;
    const Balance *balance = &status->balance;
    int64_t empty_ms = status->now.since_ms[CONDITION_EMPTY];
    return words_arguments(
        "tenant", status->tenant.id, "currency", currency->code, "balance",
        money_format(currency, balance_net(balance)).text, "spent",
        money_format(currency, balance->spent).text, "true_up",
        money_format(currency, balance->commitments[0].amount).text, "budget",
        money_format(currency, status->tenant.monthly_budget).text, "grace_ends",
        empty_ms
            ? instant_format(empty_ms + context->settings.grace_seconds * SECOND_MS, zone_utc())
                  .text
            : "",
        "meter", balance->unpriced_meter ? balance->unpriced_meter : "", "sku",
        balance->unpriced_meter ? balance->unpriced_sku : "");
}

static char *describe(const Context *context, const AccountStatus *status, ConditionKind kind)
{
    bool is_true_up = kind == CONDITION_LOW_BALANCE && balance_ends_with_true_up(&status->balance);
    g_autofree char *code =
        g_strconcat("standing.", is_true_up ? "true_up" : condition_stored_name(kind), NULL);
    g_autofree char *arguments = figures_of(context, status);
    return words_render(english, code, arguments);
}

char *account_status_reason(const Context *context, const AccountStatus *status)
{
    return describe(context, status, conditions_most_severe(&status->now));
}

AccountStatus account_status_seen(AccountStatus status, bool tells_keys_apart)
{
    status.stored = conditions_seen(status.stored, tells_keys_apart);
    status.now = conditions_seen(status.now, tells_keys_apart);
    return status;
}

static void send_to(Context *context, const Hook *hook, const char *type,
                    const AccountStatus *status, ConditionKind kind)
{
    AccountStatus with_balance = *status;
    if (!depends_on_balance(&status->tenant))
        load_balance(context, &with_balance);
    g_autofree char *figures = figures_of(context, &with_balance),
                    *reason = describe(context, status, kind);
    json_auto_t *data = json_loads(figures, 0, NULL);
    json_object_update_new(data,
                           json_pack("{ss ss}", "state", condition_name(kind), "reason", reason));
    hook_event_send(context, hook, type, status->tenant.id, data);
}

/* The audit log has what the hooks that take no key messages are told. */
static void announce(Context *context, bool takes_keys, const char *type,
                     const AccountStatus *status, ConditionKind kind)
{
    g_autoptr(GArray) hooks = hook_event_list_hooks(context->store, takes_keys);
    for (guint i = 0; i < hooks->len; i++)
        send_to(context, &g_array_index(hooks, Hook, i), type, status, kind);
    g_autofree char *reason = describe(context, status, kind);
    if (!takes_keys)
        audit(context, type, "tenant", status->tenant.id, "before",
              condition_name(conditions_most_severe(&status->stored)), "after",
              condition_name(kind), "why", reason);
}

static bool has_changed(const AccountStatus *status)
{
    return memcmp(&status->stored, &status->now, sizeof status->now) != 0;
}

/* An array of Hook: those that are yet to hear of a suspension that was stored earlier. */
static GArray *untold_hooks(const Context *context, const AccountStatus *status)
{
    GArray *untold = g_array_new(false, false, sizeof(Hook));
    for (int takes_keys = false; takes_keys <= true; takes_keys++) {
        AccountStatus seen = account_status_seen(*status, takes_keys);
        if (!conditions_suspend(&seen.stored) || !conditions_suspend(&seen.now))
            continue;
        g_autoptr(GArray) hooks = hook_event_list_hooks(context->store, takes_keys);
        for (guint i = 0; i < hooks->len; i++)
            if (hook_event_is_untold(context->store, &g_array_index(hooks, Hook, i),
                                     status->tenant.id))
                g_array_append_val(untold, g_array_index(hooks, Hook, i));
    }
    return untold;
}

static bool needs_update(const Context *context, const AccountStatus *status)
{
    g_autoptr(GArray) untold = untold_hooks(context, status);
    ToldStatus told = store_get_told_status(context->store, status->tenant.id, &status->stored);
    return has_changed(status) || untold->len > 0 ||
           told_status_advance(&told, &status->now, context->now_ms);
}

static bool has_begun(const AccountStatus *status, ConditionKind kind)
{
    return status->now.since_ms[kind] && !status->stored.since_ms[kind];
}

static void tell_change(Context *context, const AccountStatus *status, bool takes_keys,
                        bool warns_of_low_balance)
{
    AccountStatus seen = account_status_seen(*status, takes_keys);
    bool is_suspended = conditions_suspend(&seen.now);
    if (is_suspended != conditions_suspend(&seen.stored))
        announce(context, takes_keys, is_suspended ? EVENT_SUSPENDED : EVENT_RESUMED, &seen,
                 conditions_most_severe(&seen.now));
    for (ConditionKind kind = CONDITION_EMPTY; kind < CONDITION_KINDS; kind++)
        if (has_begun(&seen, kind) && (kind != CONDITION_LOW_BALANCE || warns_of_low_balance) &&
            (!is_suspended || kind == CONDITION_UNPRICED))
            announce(context, takes_keys, "tenant.warned", &seen, kind);
}

static void tell_hooks(Context *context, const AccountStatus *status, ToldStatus *told)
{
    g_autoptr(GArray) untold = untold_hooks(context, status);
    for (guint i = 0; i < untold->len; i++) {
        const Hook *hook = &g_array_index(untold, Hook, i);
        Conditions now = conditions_seen(status->now, hook->takes_keys);
        send_to(context, hook, EVENT_SUSPENDED, status, conditions_most_severe(&now));
    }
    bool warns_of_low_balance =
        has_begun(status, CONDITION_LOW_BALANCE) && told_status_warn_hooks(told, context->now_ms);
    tell_change(context, status, false, warns_of_low_balance);
    tell_change(context, status, true, warns_of_low_balance);
}

static void store_and_announce(Context *context, const AccountStatus *status, ToldStatus told,
                               int64_t finding)
{
    const char *tenant = status->tenant.id;
    store_put_conditions(context->store, tenant, &status->now);
    tell_hooks(context, status, &told);
    ToldStatus before = told;
    const char *title = told_status_advance(&told, &status->now, context->now_ms);
    store_put_told_status(context->store, tenant, &told);
    if (title)
        status_report_send(context, account_status_facts(context, status), &before, title, finding);
    if (has_begun(status, CONDITION_UNPRICED)) {
        raise_review(context, "standing.unpriced", "tenant", tenant, "meter",
                     status->balance.unpriced_meter, "sku", status->balance.unpriced_sku);
        g_autofree char *alert = describe(context, status, CONDITION_UNPRICED);
        if (!store_is_dry_run(context->store))
            log_alert("%s", alert);
    }
}

void account_status_update(Context *context, const char *tenant, bool was_topped_up)
{
    account_lock_months(context->store, tenant);
    AccountStatus status;
    if (!account_status_find(context, tenant, &status) ||
        !(needs_update(context, &status) || was_topped_up))
        return;
    ToldStatus told = store_get_told_status(context->store, tenant, &status.stored);
    if (was_topped_up) {
        status.stored.since_ms[CONDITION_LOW_BALANCE] = told.hooks_warned_ms = 0;
        evaluate(context, &status);
    }
    store_and_announce(context, &status, told, 0);
}

bool account_status_freeze(Context *context, const char *tenant, bool is_frozen, int64_t finding)
{
    account_lock_months(context->store, tenant);
    AccountStatus status;
    if (!account_status_find(context, tenant, &status) ||
        (status.stored.since_ms[CONDITION_FROZEN] != 0) == is_frozen)
        return false;
    status.now.since_ms[CONDITION_FROZEN] = is_frozen ? context->now_ms : 0;
    audit(context, is_frozen ? "tenant.frozen" : "tenant.unfrozen", "tenant", tenant);
    store_and_announce(context, &status,
                       store_get_told_status(context->store, tenant, &status.stored), finding);
    return true;
}

bool account_status_suspend_for_leak(Context *context, const char *tenant, bool is_suspended)
{
    account_lock_months(context->store, tenant);
    AccountStatus status;
    if (!account_status_find(context, tenant, &status) ||
        (status.stored.since_ms[CONDITION_LEAKED_KEY] != 0) == is_suspended)
        return false;
    status.now.since_ms[CONDITION_LEAKED_KEY] = is_suspended ? context->now_ms : 0;
    store_and_announce(context, &status,
                       store_get_told_status(context->store, tenant, &status.stored), 0);
    return true;
}

typedef struct {
    const char *tenant;
    int64_t day_ms;
} DamagedDay;

typedef struct {
    Context *context;
    GPtrArray *tenants, *changed;
    const int64_t *number; /* NULL for a pass that leaves nobody out */
    GArray *damaged;       /* of DamagedDay: those that have no finding yet */
    guint first;
} StatusPass;

/* A set of the dormant tenants whose turn is not in this pass. */
static GHashTable *find_resting(const StatusPass *pass)
{
    GHashTable *resting = g_hash_table_new(g_str_hash, g_str_equal);
    if (!pass->number)
        return resting;
    g_autoptr(GArray) dormant = store_list_dormant_tenants(pass->context->store);
    guint turns = dormant->len / DORMANT_TENANTS_PER_PASS + 1;
    for (guint i = 0; i < dormant->len; i++)
        if (g_str_hash(g_array_index(dormant, char *, i)) % turns != *pass->number % turns)
            g_hash_table_add(resting, g_array_index(dormant, char *, i));
    return resting;
}

static bool list_limited(void *data, GError **error G_GNUC_UNUSED)
{
    const StatusPass *pass = data;
    g_autoptr(GArray) tenants = store_list_limited_tenants(pass->context->store);
    g_autoptr(GHashTable) resting = find_resting(pass);
    for (guint i = 0; i < tenants->len; i++)
        if (!g_hash_table_contains(resting, g_array_index(tenants, const char *, i)))
            g_ptr_array_add(pass->tenants, g_strdup(g_array_index(tenants, const char *, i)));
    return true;
}

static bool find_changed(void *data, GError **error G_GNUC_UNUSED)
{
    const StatusPass *pass = data;
    g_ptr_array_set_size(pass->changed, 0);
    for (guint i = pass->first; i < MIN(pass->first + TENANTS_PER_SNAPSHOT, pass->tenants->len);
         i++) {
        AccountStatus status;
        const char *tenant = pass->tenants->pdata[i];
        if (!account_status_find(pass->context, tenant, &status))
            continue;
        if (needs_update(pass->context, &status))
            g_ptr_array_add(pass->changed, pass->tenants->pdata[i]);
        int64_t day_ms = status.balance.damaged_day_ms;
        if (day_ms && !unreadable_usage_is_reported(pass->context->store, tenant, day_ms))
            g_array_append_vals(pass->damaged, &(DamagedDay){tenant, day_ms}, 1);
    }
    return true;
}

static bool update_changed(void *data, GError **error G_GNUC_UNUSED)
{
    const StatusPass *pass = data;
    for (guint i = 0; i < pass->changed->len; i++)
        account_status_update(pass->context, pass->changed->pdata[i], false);
    return true;
}

static bool report_damaged(void *data, GError **error G_GNUC_UNUSED)
{
    const StatusPass *pass = data;
    for (guint i = 0; i < pass->damaged->len; i++) {
        const DamagedDay *day = &g_array_index(pass->damaged, DamagedDay, i);
        unreadable_usage_report(pass->context, day->tenant, day->day_ms, i == 0);
    }
    return true;
}

static bool run_pass(Context *context, const int64_t *number, GError **error)
{
    g_autoptr(GPtrArray) tenants = g_ptr_array_new_with_free_func(g_free),
                         changed = g_ptr_array_new();
    g_autoptr(GArray) damaged = g_array_new(false, false, sizeof(DamagedDay));
    StatusPass pass = {context, tenants, changed, number, damaged};
    if (!store_read(context->store, list_limited, &pass, error))
        return false;
    bool is_done = true;
    for (; pass.first < tenants->len; pass.first += TENANTS_PER_SNAPSHOT) {
        GError **first_error = is_done ? error : NULL;
        if (!store_read(context->store, find_changed, &pass, first_error) ||
            (changed->len > 0 && !store_write(context->store, update_changed, &pass, first_error)))
            is_done = false;
    }
    is_done &= budgets_update_all(context, is_done ? error : NULL);
    return is_done &&
           (damaged->len == 0 || store_write(context->store, report_damaged, &pass, error));
}

bool account_status_update_all(Context *context, GError **error)
{
    return run_pass(context, NULL, error);
}

bool account_status_update_active(Context *context, int64_t pass_number, GError **error)
{
    return run_pass(context, &pass_number, error);
}

void account_status_send_suspensions(Context *context, const Hook *hook)
{
    g_autoptr(GArray) tenants = store_list_limited_tenants(context->store);
    for (guint i = 0; i < tenants->len; i++) {
        const char *tenant = g_array_index(tenants, const char *, i);
        Conditions all = store_get_conditions(context->store, tenant),
                   seen = conditions_seen(all, hook->takes_keys);
        bool is_suspended = conditions_suspend(&seen);
        AccountStatus status;
        if (conditions_suspend(&all) &&
            (!is_suspended || hook_event_is_untold(context->store, hook, tenant)) &&
            account_status_find(context, tenant, &status))
            send_to(context, hook, is_suspended ? EVENT_SUSPENDED : EVENT_RESUMED, &status,
                    conditions_most_severe(&seen));
    }
}
