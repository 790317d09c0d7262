#include "platform/kernel/settings_flow.h"

#include "model/finding.h"
#include "platform/db/dry_run.h"
#include "platform/db/state.h"
#include "platform/db/transaction.h"
#include "platform/kernel/amounts_sql.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/billing_starts_sql.h"
#include "platform/kernel/epochs_sql.h"

typedef struct {
    Context *context;
    const char *name, *text;
} Work;

static bool put(Context *context, const Setting *setting, const char *text, GError **error)
{
    Settings settings;
    store_lock(context->store, "settings");
    store_get_settings(context->store, &settings);
    SettingText before = settings_get(&settings, setting);
    if (!settings_set(&settings, setting->name, text, error))
        return false;
    SettingText after = settings_get(&settings, setting);
    if (text_equal(before.text, after.text))
        return true;
    if (setting->is_fixed)
        return fail(
            error, ERROR_CONFLICT,
            "%s is fixed at %s, because only `init` can set it; to use %s, create a new store",
            setting->name, before.text, after.text);
    if (setting->type == SETTING_CURRENCY && store_has_amounts(context->store))
        return fail(error, ERROR_CONFLICT,
                    "the currency cannot change, because there are invoices or other amounts in "
                    "%s; create a new store for another currency",
                    before.text);
    if (setting->type != SETTING_TEXT && setting->type != SETTING_LANGUAGE)
        store_touch(context->store, "", ALL_TIME);
    store_put_settings(context->store, &settings);
    audit(context, "setting.changed", "setting", setting->name, "before", before.text, "after",
          after.text);
    return true;
}

bool setting_put(Context *context, const char *name, const char *text, GError **error)
{
    const Setting *setting = setting_find(name, error);
    if (!setting)
        return false;
    if (text_equal(name, RULE_DAILY_LIMIT) &&
        !put(context, setting_find("daily_limit_is_firm", NULL), "true", error))
        return false;
    return put(context, setting, text, error);
}

static bool store_setting(void *data, GError **error)
{
    const Work *work = data;
    return setting_put(work->context, work->name, work->text, error);
}

bool setting_change(Context *context, const char *name, const char *text, GError **error)
{
    return store_write(context->store, store_setting, &(Work){context, name, text}, error) &&
           context_refresh(context, error);
}

void setting_add_billing_start(Context *context, const char *tenant, const char *start)
{
    const char *before = store_get_own_billing_start(context->store, tenant, EPOCH_LATEST);
    store_add_billing_start(
        context->store, &(BillingStart){tenant, start, context->change ? context->change->id : 0});
    if (*tenant)
        audit(context, "tenant.changed", "tenant", tenant, "field", BILLING_START, "before", before,
              "after", start);
    else
        audit(context, "setting.changed", "setting", BILLING_START, "before", before, "after",
              start);
}
