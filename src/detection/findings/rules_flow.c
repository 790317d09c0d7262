#include "detection/findings/rules_flow.h"

#include "detection/detectors/rules_sql.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/settings_flow.h"
#include "platform/tenants/tenants_sql.h"

typedef struct {
    Context *context;
    Rule stated, *result;
    RuleEdit edit;
    const Burst *burst;
} Work;

GArray *rules_of(Context *context, const char *tenant_id)
{
    Tenant tenant = tenant_default(tenant_id);
    store_get_tenant(context->store, tenant_id, &tenant);
    g_autoptr(GArray) stored = store_list_rules(context->store, tenant_id);
    return rules_in_force(stored, &tenant, &context->settings);
}

static bool find_tenant(Store *store, const char *id, Tenant *tenant, GError **error)
{
    *tenant = tenant_default(id);
    return !*id || store_get_tenant(store, id, tenant) ||
           fail(error, ERROR_NOT_FOUND, "there is no tenant \"%s\"; see `tenants list`", id);
}

static int64_t stated_or(int64_t stated, int64_t otherwise)
{
    return stated == RULE_UNSTATED ? otherwise : stated;
}

static int64_t if_different(int64_t stated, int64_t known)
{
    return stated == known ? RULE_UNSTATED : stated;
}

/* A form sends back the values that it showed. Those are no decision to set them. */
static Rule differences(Rule stated, const Rule *known)
{
    return (Rule){stated.name,
                  stated.tenant,
                  if_different(stated.measure, known->measure),
                  if_different(stated.window, known->window),
                  if_different(stated.comparison, known->comparison),
                  if_different(stated.threshold, known->threshold),
                  if_different(stated.severity, known->severity),
                  if_different(stated.response, known->response),
                  if_different(stated.is_on, known->is_on)};
}

static Rule with_implied_response(Rule stated)
{
    G_STATIC_ASSERT((int)SEVERITY_HIGH == RESPONSE_FREEZE &&
                    (int)SEVERITY_MEDIUM == RESPONSE_BLOCK);
    stated.severity = stated_or(stated.severity, stated.response);
    stated.response = stated_or(stated.response, stated.severity);
    return stated;
}

static Rule completed(Rule stated, Rule known)
{
    int64_t measure = stated_or(stated.measure, known.measure);
    return (Rule){
        stated.name,
        stated.tenant,
        measure,
        stated_or(stated.window, measure == MEASURE_INVOICE_TOTAL ? RULE_MONTH : known.window),
        stated_or(stated.comparison, known.comparison),
        stated_or(stated.threshold, known.threshold),
        stated_or(stated.severity, known.severity),
        stated_or(stated.response, known.response),
        stated_or(stated.is_on, known.is_on)};
}

/* The daily limit is stored once, whether a rule, a tenants file or a setting gives it. */
static bool set_daily_limit(Context *context, Tenant *tenant, int64_t millionths, GError **error)
{
    g_autofree char *text =
        g_strdup(decimal_format(millionths, power_of_ten(SETTING_PLACES), 0).text);
    Settings checked;
    if (!settings_set(&checked, RULE_DAILY_LIMIT, text, error))
        return false;
    if (!*tenant->id)
        return setting_put(context, RULE_DAILY_LIMIT, text, error);
    tenant->daily_gpu_hours = checked.daily_gpu_hours;
    store_put_tenant(context->store, tenant);
    return true;
}

static bool put_rule(Context *context, Tenant *tenant, const Rule *stated, const Rule *rule,
                     GError **error)
{
    bool is_limit = text_equal(stated->name, RULE_DAILY_LIMIT);
    if (!is_limit || stated->severity != RULE_UNSTATED || stated->response != RULE_UNSTATED ||
        stated->is_on != RULE_UNSTATED)
        store_put_rule(context->store, rule);
    return !is_limit || stated->threshold == RULE_UNSTATED ||
           set_daily_limit(context, tenant, stated->threshold, error);
}

static bool check_existence(RuleEdit edit, const Rule *stated, const Rule *known, GError **error)
{
    if (known && edit == RULE_ADD)
        return fail(error, ERROR_CONFLICT,
                    "there is already a rule \"%s\"; change that one, or give yours another name",
                    stated->name);
    if (!known && edit == RULE_CHANGE)
        return fail(error, ERROR_NOT_FOUND, "there is no rule \"%s\"; see `rules list`",
                    stated->name);
    return known || (stated->measure != RULE_UNSTATED && stated->threshold != RULE_UNSTATED) ||
           fail(error, ERROR_USAGE,
                "there is no rule \"%s\"; a new one needs a measure and a threshold: "
                "give --measure and --threshold",
                stated->name);
}

static bool store_rule(void *data, GError **error)
{
    const Work *work = data;
    Context *context = work->context;
    Rule stated = work->stated, *rule = work->result;
    Tenant tenant;
    store_lock(context->store, "tenants");
    if (!find_tenant(context->store, stated.tenant, &tenant, error))
        return false;
    g_autoptr(GArray) rules = rules_of(context, stated.tenant);
    const Rule *known = rules_find(rules, stated.name);
    if (!check_existence(work->edit, &stated, known, error))
        return false;
    stated = known && work->edit == RULE_CHANGE ? differences(stated, known)
                                                : with_implied_response(stated);
    *rule = completed(stated,
                      known ? *known : (Rule){.severity = SEVERITY_MEDIUM, RESPONSE_BLOCK, true});
    if (known && rule_is_built_in(stated.name) &&
        (rule->measure != known->measure || rule->window != known->window ||
         rule->comparison != known->comparison))
        return fail(error, ERROR_INPUT,
                    "\"%s\" is built in, so it keeps its measure, window and comparison; "
                    "give your rule another name",
                    stated.name);
    if (!rule_check(rule, error))
        return false;

    g_autofree char *before = known ? rule_describe(known) : g_strdup(""),
                    *after = rule_describe(rule);
    bool is_same = text_equal(before, after);
    if (is_same && known && work->edit == RULE_CHANGE) {
        rule->tenant = *known->tenant ? stated.tenant : "";
        return true;
    }
    if (!put_rule(context, &tenant, &stated, rule, error))
        return false;
    bool replaces = known && text_equal(known->tenant, stated.tenant);
    if (!is_same || !replaces)
        audit(context, "rule.changed", "rule", rule->name, "tenant", *tenant.id ? tenant.id : "*",
              "before", before, "after", after, "replaces", replaces ? "yes" : "no");
    return true;
}

bool rule_edit(Context *context, RuleEdit edit, Rule *rule, GError **error)
{
    return store_write(context->store, store_rule, &(Work){context, *rule, rule, edit}, error) &&
           context_refresh(context, error);
}

static bool drop_rule(void *data, GError **error)
{
    Context *context = ((Work *)data)->context;
    Rule named = ((Work *)data)->stated;
    Tenant tenant;
    store_lock(context->store, "tenants");
    if (!find_tenant(context->store, named.tenant, &tenant, error))
        return false;
    g_autoptr(GArray) rules = rules_of(context, named.tenant);
    const Rule *known = rules_find(rules, named.name);
    bool has_limit =
        text_equal(named.name, RULE_DAILY_LIMIT) && tenant.daily_gpu_hours != LIMIT_OF_STORE;
    if (has_limit) {
        tenant.daily_gpu_hours = LIMIT_OF_STORE;
        store_put_tenant(context->store, &tenant);
    }
    if (!known || !(store_drop_rule(context->store, named.tenant, named.name) || has_limit))
        return known ? fail(error, ERROR_CONFLICT,
                            "the rule \"%s\" is %s, so it cannot be removed; switch it off with "
                            "`rules set --state off`",
                            named.name, *named.tenant ? "not the tenant's own" : "built in")
                     : fail(error, ERROR_NOT_FOUND, "there is no rule \"%s\"; see `rules list`",
                            named.name);
    g_autofree char *before = rule_describe(known);
    audit(context, "rule.removed", "rule", named.name, "tenant", *tenant.id ? tenant.id : "*",
          "before", before);
    return true;
}

bool rule_remove(Context *context, const char *tenant, const char *name, GError **error)
{
    return store_write(context->store, drop_rule, &(Work){context, {name, tenant}}, error);
}

static void audit_burst(Context *context, const char *code, const Burst *burst, bool replaces)
{
    audit(context, code, "tenant", burst->tenant, "from",
          instant_format(burst->span.from_ms, zone_utc()).text, "to",
          instant_format(MAX(burst->span.from_ms, burst->span.to_ms), zone_utc()).text, "replaces",
          replaces ? "yes" : "no");
}

static bool store_burst(void *data, GError **error G_GNUC_UNUSED)
{
    const Work *work = data;
    bool replaces =
        store_drop_burst(work->context->store, work->burst->tenant, work->burst->span.from_ms);
    store_put_burst(work->context->store, work->burst);
    audit_burst(work->context, "burst.added", work->burst, replaces);
    return true;
}

bool burst_add(Context *context, const Burst *burst, GError **error)
{
    if (range_is_empty(burst->span))
        return fail(error, ERROR_USAGE,
                    "the burst would start at %s and end at %s; to must be after from",
                    instant_format(burst->span.from_ms, context->settings.zone).text,
                    instant_format(burst->span.to_ms, context->settings.zone).text);
    return store_write(context->store, store_burst, &(Work){context, .burst = burst}, error);
}

static bool drop_burst(void *data, GError **error)
{
    const Work *work = data;
    audit_burst(work->context, "burst.removed", work->burst, true);
    return store_drop_burst(work->context->store, work->burst->tenant, work->burst->span.from_ms) ||
           fail(error, ERROR_NOT_FOUND, "no burst of %s starts at %s; see `bursts list`",
                work->burst->tenant,
                instant_format(work->burst->span.from_ms, work->context->settings.zone).text);
}

bool burst_remove(Context *context, const Burst *burst, GError **error)
{
    return store_write(context->store, drop_burst, &(Work){context, .burst = burst}, error);
}
