#include "platform/kernel/context.h"

#include <inttypes.h>

#include "base/file.h"
#include "platform/db/open.h"
#include "platform/db/state.h"
#include "platform/db/transaction.h"
#include "platform/kernel/billing_starts_sql.h"
#include "platform/kernel/credentials_sql.h"
#include "platform/kernel/epochs_sql.h"
#include "record/batch.h"

char *context_folder_for(const char *location, int64_t store_id)
{
    const char *stated = store_is_remote(location) ? g_getenv("GPUMETER_FOLDER") : location;
    return text_is_empty(stated) ? g_strdup_printf("%s/gpumeter/postgres-%016" PRIx64,
                                                   g_get_user_data_dir(), (uint64_t)store_id)
                                 : g_strdup(stated);
}

bool context_load_key(Context *context, bool create, GError **error)
{
    g_autofree char *folder =
        context_folder_for(context->location, store_get_counter(context->store, STORE_ID_COUNTER));
    g_autofree char *path = g_build_filename(folder, KEY_FILE, NULL);
    store_use_folder(context->store, folder);
    if (create && !(folder_make(folder, error) && signer_create(path, error)))
        return false;
    return signer_load(path, &context->signer, error) ||
           (store_is_remote(context->location) &&
            fail_within(error, "every machine needs the " KEY_FILE
                               " that `init` made; copy it to this path, or name its folder in "
                               "$GPUMETER_FOLDER: "));
}

bool context_load_settings(Context *context)
{
    bool is_set_up = store_get_settings(context->store, &context->settings);
    context->settings.billing_start =
        text_excerpt(store_get_own_billing_start(context->store, "", EPOCH_LATEST));
    return is_set_up;
}

bool context_read(void *data, GError **error)
{
    Context *context = data;
    g_autofree char *shown = store_location_shown(context->location);
    if (!context_load_settings(context))
        return fail(error, ERROR_NOT_FOUND, "the store in %s is not set up; run `gpumeter init`",
                    shown);
    SigningKey key;
    return context_load_key(context, false, error) &&
           (store_get_signing_key(context->store, public_key_id(&context->signer.public_key),
                                  &key) ||
            fail(error, ERROR_SYSTEM,
                 "%s in %s is another store's key; replace it with this store's signing key",
                 KEY_FILE, store_folder(context->store)));
}

Context *context_open(const char *location, GError **error)
{
    g_autoptr(Context) context = g_new0(Context, 1);
    context->location = g_strdup(location);
    context->store = store_open(location, error);
    if (!context->store || !store_read(context->store, context_read, context, error))
        return NULL;
    return g_steal_pointer(&context);
}

static bool read_settings(void *data, GError **error G_GNUC_UNUSED)
{
    Context *context = data;
    context_load_settings(context);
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

void context_close(Context *context)
{
    g_clear_pointer(&context->store, store_close);
    g_clear_pointer(&context->node_keys, g_hash_table_unref);
    g_free(context->location);
    g_free(context);
}

const Zone *context_zone(Context *context, const char *name)
{
    g_autoptr(GError) error = NULL;
    const Zone *zone = text_is_empty(name) ? context->settings.zone : zone_find(name, &error);
    if (zone)
        return zone;
    g_prefix_error(&error, "%s ", name);
    store_abort(context->store, error);
    return context->settings.zone;
}
