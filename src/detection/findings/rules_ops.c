#include "detection/findings/rules_flow.h"
#include "format/cell.h"
#include "platform/kernel/call.h"
#include "platform/kernel/operation.h"
#include "platform/kernel/parameter.h"
#include "platform/tenants/tenants_call.h"
#include "platform/tenants/tenants_sql.h"

static const Column columns[] = {
    {"rule"},
    {"tenant"},
    {"measure"},
    {"window"},
    {"comparison"},
    {"threshold", COLUMN_DECIMAL},
    {"severity", .choices = severity_names},
    {"action"},
    {"state"},
    {0},
};

static const char *const states[] = {"off", "on", NULL};
static const char *const actions[] = {"review", "block", "freeze", NULL};

static bool give_rule(Call *call, const Rule *rule)
{
    return call_cells(call, TEXT_CELL(rule->name), TEXT_CELL(*rule->tenant ? rule->tenant : "*"),
                      TEXT_CELL(NAME_IN(measure_names, rule->measure)),
                      TEXT_CELL(NAME_IN(rule_window_names, rule->window)),
                      TEXT_CELL(NAME_IN(rule_comparison_names, rule->comparison)),
                      DECIMAL_CELL(rule->threshold, SETTING_PLACES),
                      TEXT_CELL(NAME_IN(severity_names, rule->severity)),
                      TEXT_CELL(NAME_IN(response_names, rule->response)),
                      TEXT_CELL(states[rule->is_on != 0]));
}

static void give_rules(Call *call, const char *tenant, bool only_own)
{
    g_autoptr(GArray) rules = rules_of(call->context, tenant);
    for (guint i = 0; i < rules->len; i++) {
        const Rule *rule = &g_array_index(rules, Rule, i);
        if ((only_own && !*rule->tenant) ||
            !(call_finds(call, rule->name) || call_finds(call, rule->tenant)))
            continue;
        give_rule(call, rule);
        if (rule->yields_to_leases && rule->is_on && rule->threshold > 0 && !only_own)
            call_say(call, "Until you set " RULE_DAILY_LIMIT
                           " yourself, use above it puts an invoice on hold only if the use "
                           "outside leases is above it too. Otherwise it only asks for a review.");
    }
}

static bool list_rules(Call *call, GError **error)
{
    Tenant only = tenant_default("");
    if (call_argument(call, "tenant") && !call_tenant(call, &only, error))
        return false;
    give_rules(call, only.id, false);
    g_autoptr(GArray) tenants = *only.id ? NULL : store_list_tenants(call->context->store, "");
    for (guint i = 0; tenants && i < tenants->len && call_needs_rows(call); i++)
        give_rules(call, g_array_index(tenants, Tenant, i).id, true);
    return true;
}

const Operation rules_list_operation = {
    .command = "rules list",
    .summary = "List the rules: thresholds on use or on invoices that raise a finding",
    .method = "GET",
    .route = "/api/v1/rules",
    .roles = FOR_READERS,
    .parameters = (const Parameter[]){{"tenant", PARAMETER_TENANT,
                                       "only the rules that apply to this tenant"},
                                      SEARCH("name or tenant"),
                                      {0}},
    .columns = columns,
    .handle = list_rules,
};

static int64_t choice_of(const Call *call, const char *name)
{
    const Argument *argument = call_argument(call, name);
    return argument ? argument->choice : RULE_UNSTATED;
}

/* A rule on an invoice's total is evaluated only when the invoice is issued. */
static const FollowUp after_a_change = {.rechecks_blocks = true, .issues_released = true};

static bool edit_rule(Call *call, RuleEdit edit, GError **error)
{
    Rule rule = {
        call_text(call, "rule"),     call_text_or_empty(call, "tenant"), choice_of(call, "measure"),
        choice_of(call, "window"),   choice_of(call, "comparison"),      RULE_UNSTATED,
        choice_of(call, "severity"), choice_of(call, "action"),          choice_of(call, "state")};
    const char *threshold = call_text(call, "threshold");
    g_autoptr(GError) cause = NULL;
    if (threshold && !decimal_parse(threshold, SETTING_PLACES, MONEY_MAX, &rule.threshold, &cause))
        return fail(error, ERROR_USAGE, "threshold: \"%s\" %s; give a number such as 240",
                    text_excerpt(threshold).text, cause->message);
    call->follow_up = after_a_change;
    return rule_edit(call->context, edit, &rule, error) && give_rule(call, &rule);
}

static bool add_rule(Call *call, GError **error)
{
    return edit_rule(call, RULE_ADD, error);
}

static bool change_rule(Call *call, GError **error)
{
    return edit_rule(call, RULE_CHANGE, error);
}

static bool set_rule(Call *call, GError **error)
{
    return edit_rule(call, RULE_SET, error);
}

// clang-format off
#define RULE_AND_TENANT                                                                            \
    {"rule", PARAMETER_NAME, "the rule's name", .required = true, .positional = true},             \
    {"tenant", PARAMETER_TENANT, "this tenant's own rule, which replaces a global one of that name"}
#define MEASURE(is_required)                                                                       \
    {"measure", PARAMETER_CHOICE,                                                                  \
     "what to measure: card_hours (GPU-hours), tokens, amount (spending), lost_days (days with "   \
     "no use but signs of running) or invoice_total",                                              \
     measure_names, .placeholder = "MEASURE", .required = (is_required)}
#define THRESHOLD(is_required)                                                                     \
    {"threshold", PARAMETER_TEXT, "the limit, in GPU-hours, tokens, days or the currency",         \
     .placeholder = "N", .required = (is_required)}
#define ACTION_HELP "ask for a review, put the invoice on hold, or also freeze the tenant"
#define SEVERITY_HELP "the finding's severity, which decides who is notified"
// clang-format on

static const Parameter add_parameters[] = {
    {"rule", PARAMETER_NAME, "a name that no rule has yet", .required = true, .positional = true},
    {"tenant", PARAMETER_TENANT, "the only tenant that it applies to (default: all)"},
    MEASURE(true),
    {"window", PARAMETER_CHOICE,
     "the time that use is added up over (default: day, or month for invoice_total)",
     rule_window_names},
    {"comparison", PARAMETER_CHOICE, "which side of the threshold breaks the rule",
     rule_comparison_names, .default_text = "above"},
    THRESHOLD(true),
    {"action", PARAMETER_CHOICE, ACTION_HELP " (default: block)", actions},
    {"severity", PARAMETER_CHOICE, SEVERITY_HELP "; by default it follows the action",
     severity_names},
    {0},
};

const Operation rules_add_operation = {
    .command = "rules add",
    .summary = "Add a rule, unless one of that name exists",
    .method = "POST",
    .route = "/api/v1/rules/{rule}/add",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = add_parameters,
    .columns = columns,
    .handle = add_rule,
};

static const Parameter change_parameters[] = {
    RULE_AND_TENANT,
    MEASURE(false),
    {"window", PARAMETER_CHOICE, "the time that use is added up over", rule_window_names},
    {"comparison", PARAMETER_CHOICE, "which side of the threshold breaks the rule",
     rule_comparison_names},
    THRESHOLD(false),
    {"action", PARAMETER_CHOICE, ACTION_HELP, actions},
    {"severity", PARAMETER_CHOICE, SEVERITY_HELP, severity_names},
    {"state", PARAMETER_CHOICE, "switch the rule off or on", states},
    {0},
};

const Operation rules_change_operation = {
    .command = "rules change",
    .summary = "Change some parts of a rule, for all tenants or for one, and keep the rest",
    .method = "POST",
    .route = "/api/v1/rules/{rule}/change",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = change_parameters,
    .columns = columns,
    .handle = change_rule,
};

static const Parameter set_parameters[] = {
    RULE_AND_TENANT,
    MEASURE(false),
    {"window", PARAMETER_CHOICE, "the time that use is added up over; day for a new rule",
     rule_window_names},
    {"comparison", PARAMETER_CHOICE,
     "which side of the threshold breaks the rule; above for a new rule", rule_comparison_names},
    THRESHOLD(false),
    {"severity", PARAMETER_CHOICE, SEVERITY_HELP "; by default it follows the action",
     severity_names},
    {"action", PARAMETER_CHOICE, ACTION_HELP "; block for a new rule", actions},
    {"state", PARAMETER_CHOICE, "switch the rule off or on", states},
    {0},
};

const Operation rules_set_operation = {
    .command = "rules set",
    .summary = "Add a rule or change it, whichever is needed",
    .method = "POST",
    .route = "/api/v1/rules",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = set_parameters,
    .columns = columns,
    .handle = set_rule,
};

static bool remove_rule(Call *call, GError **error)
{
    const char *name = call_text(call, "rule");
    call->follow_up = after_a_change;
    return rule_remove(call->context, call_text_or_empty(call, "tenant"), name, error) &&
           call_cells(call, TEXT_CELL(name));
}

const Operation rules_remove_operation = {
    .command = "rules remove",
    .summary = "Remove a rule that you added, or undo your change to a built-in rule",
    .method = "POST",
    .route = "/api/v1/rules/{rule}/remove",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = (const Parameter[]){RULE_AND_TENANT, {0}},
    .columns = (const Column[]){{"removed"}, {0}},
    .handle = remove_rule,
};
