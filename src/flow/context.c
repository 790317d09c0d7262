#include "flow/context.h"

#include "flow/journal.h"
#include "record/batch.h"
#include "store/credentials.h"
#include "store/state.h"

typedef struct {
    Context *context;
    const char *location;
} Opening;

static bool load_key(const Opening *opening, bool create, GError **error)
{
    g_autofree char *path = g_build_filename(opening->location, KEY_FILE, NULL);
    return (!create || signer_create(path, error)) &&
           signer_load(path, &opening->context->signer, error);
}

static bool read_context(void *data, GError **error)
{
    const Opening *opening = data;
    Context *context = opening->context;
    if (!store_get_settings(context->store, &context->settings))
        return fail(error, ERROR_NOT_FOUND, "the store in %s is not set up; run `gpumeter init`",
                    opening->location);
    SigningKey key;
    return load_key(opening, false, error) &&
           (store_get_signing_key(context->store, public_key_id(&context->signer.public_key),
                                  &key) ||
            fail(error, ERROR_SYSTEM, "%s in %s is another store's key", KEY_FILE,
                 opening->location));
}

Context *context_open(const char *location, GError **error)
{
    g_autoptr(Context) context = g_new0(Context, 1);
    context->location = g_strdup(location);
    context->store = store_open(location, error);
    if (!context->store ||
        !store_read(context->store, read_context, &(Opening){context, location}, error))
        return NULL;
    return g_steal_pointer(&context);
}

static bool read_settings(void *data, GError **error G_GNUC_UNUSED)
{
    Context *context = data;
    store_get_settings(context->store, &context->settings);
    return true;
}

bool context_refresh(Context *context, GError **error)
{
    Context fresh = {context->store};
    if (!store_read(context->store, read_settings, &fresh, error))
        return false;
    context->settings = fresh.settings;
    return true;
}

static bool agrees(const Opening *opening, const Settings *stored, GError **error)
{
    for (size_t i = 0; i < SETTINGS_COUNT; i++) {
        SettingText value = settings_get(stored, &settings_table[i]);
        if (!text_equal(value.text,
                        settings_get(&opening->context->settings, &settings_table[i]).text))
            return fail(error, ERROR_CONFLICT,
                        "there is already a store in %s, whose %s is %s; it was left as it is",
                        opening->location, settings_table[i].name, value.text);
    }
    return true;
}

static bool set_up(void *data, GError **error)
{
    const Opening *opening = data;
    Context *context = opening->context;
    Settings stored;
    store_lock(context->store, "settings");
    if (store_get_settings(context->store, &stored))
        return agrees(opening, &stored, error) && read_context(data, error);
    if (!load_key(opening, true, error))
        return false;
    const PublicKey *key = &context->signer.public_key;
    store_put_settings(context->store, &context->settings);
    store_put_signing_key(context->store,
                          &(SigningKey){public_key_id(key), SERVER_NODE, *key, context->now_ms});
    audit(context, "store.created", "currency", context->settings.currency.code, "timezone",
          zone_name(context->settings.zone));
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
    if (!context->store ||
        !store_write(context->store, set_up, &(Opening){context, location}, error))
        return NULL;
    return g_steal_pointer(&context);
}

void context_close(Context *context)
{
    g_clear_pointer(&context->store, store_close);
    g_free(context->location);
    g_free(context);
}
