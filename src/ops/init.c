#include "ops/call.h"

static bool read_settings(const Call *call, Settings *settings, GError **error)
{
    for (size_t i = 0; i < SETTINGS_COUNT; i++) {
        g_autofree char *flag = g_strdelimit(g_strdup(settings_table[i].name), "_", '-');
        g_autoptr(GError) cause = NULL;
        if (!settings_set(settings, settings_table[i].name, call_text(call, flag), &cause))
            return fail(error, ERROR_USAGE, "%s", cause->message);
    }
    return true;
}

static bool init(Call *call, GError **error)
{
    Settings settings = {0};
    if (!read_settings(call, &settings, error))
        return false;
    g_autoptr(Context) context =
        context_create(call->location, &settings, call->actor, call->now_ms, error);
    if (!context)
        return false;
    for (const Setting *setting = settings_table; setting < settings_table + SETTINGS_COUNT;
         setting++)
        call_cells(call, TEXT_CELL(setting->name), TEXT_CELL(settings_get(&settings, setting).text),
                   TEXT_CELL(setting->help));
    g_autofree char *folder = g_filename_display_name(call->location);
    call_say(call, "The store is in %s", folder);
    return true;
}

const Operation init_operation = {
    .command = "init",
    .summary = "Make a store, and print its settings",
    .store_use = STORE_MADE,
    .columns = (const Column[]){{"setting"}, {"value"}, {"meaning"}, {0}},
    .handle = init,
};
