#include "platform/kernel/setup_flow.h"

#include "model/billing_start.h"
#include "platform/db/open.h"
#include "platform/db/state.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/credentials_sql.h"
#include "platform/kernel/settings_flow.h"
#include "record/batch.h"

static bool agrees(const Context *context, const Settings *stored, GError **error)
{
    g_autofree char *shown = store_location_shown(context->location);
    for (size_t i = 0; i < SETTINGS_COUNT; i++) {
        SettingText value = settings_get(stored, &settings_table[i]);
        if (!text_equal(value.text, settings_get(&context->settings, &settings_table[i]).text))
            return fail(
                error, ERROR_CONFLICT,
                "there is already a store in %s, whose %s is %s. It was left as it is; change a "
                "setting with `gpumeter settings set`, or name another store with --store",
                shown, settings_table[i].name, value.text);
    }
    return true;
}

static bool set_up(void *data, GError **error)
{
    Context *context = data;
    Context stored = {context->store};
    store_lock(context->store, "settings");
    if (context_load_settings(&stored))
        return agrees(context, &stored.settings, error) && context_read(data, error);
    store_put_counter(context->store, STORE_ID_COUNTER, random_id());
    if (!context_load_key(context, true, error))
        return false;
    const PublicKey *key = &context->signer.public_key;
    store_put_settings(context->store, &context->settings);
    store_put_signing_key(context->store,
                          &(SigningKey){public_key_id(key), SERVER_NODE, *key, context->now_ms});
    audit(context, "store.created", "currency", context->settings.store_currency.code, "timezone",
          zone_name(context->settings.zone));
    if (!text_equal(context->settings.billing_start.text, BILLING_START_NONE))
        setting_add_billing_start(context, "", context->settings.billing_start.text);
    return true;
}

Context *context_create(const char *location, const Settings *settings, const char *actor,
                        int64_t now_ms, GError **error)
{
    g_autoptr(Context) context = g_new(Context, 1);
    *context = (Context){.store = store_open_or_create(location, error),
                         .location = g_strdup(location),
                         .settings = *settings,
                         .actor = actor,
                         .now_ms = now_ms};
    if (!context->store || !store_write(context->store, set_up, context, error))
        return NULL;
    return g_steal_pointer(&context);
}
