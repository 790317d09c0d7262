#include "accounts/customers/billing_start_flow.h"
#include "metering/evidence/archive.h"
#include "model/billing_start.h"
#include "platform/db/open.h"
#include "platform/kernel/call.h"
#include "platform/kernel/loading_call.h"
#include "platform/kernel/operation.h"
#include "platform/kernel/settings_flow.h"
#include "platform/kernel/setup_flow.h"

static const Column columns[] = {
    {"setting"},
    {"value"},
    {"meaning", .is_message = true},
    {"type", .programs_only = true},
    {"default", .programs_only = true},
    {"fixed", .programs_only = true},
    {0},
};

static const char *const type_names[] = {
    [SETTING_CURRENCY] = "currency", [SETTING_ZONE] = "zone",     [SETTING_COUNT] = "count",
    [SETTING_LIMIT] = "limit",       [SETTING_SWITCH] = "switch", [SETTING_LANGUAGE] = "language",
    [SETTING_TEXT] = "text",         [SETTING_AMOUNT] = "amount", [SETTING_BILLING_START] = "text"};

static bool give_row(Call *call, const Settings *settings, const Setting *setting)
{
    return call_cells(call, TEXT_CELL(setting->name),
                      TEXT_CELL(settings_get(settings, setting).text), TEXT_CELL(setting->help),
                      TEXT_CELL(type_names[setting->type]), TEXT_CELL(setting->default_text),
                      TEXT_CELL(setting->is_fixed ? "yes" : "no"));
}

static void give_rows(Call *call, const Settings *settings)
{
    for (size_t i = 0; i < SETTINGS_COUNT; i++)
        give_row(call, settings, &settings_table[i]);
}

/* An error calls the setting by `label`. */
static bool set_from_text(Settings *settings, const Setting *setting, const char *label,
                          const char *text, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return (settings_parse(settings, setting, text, &cause) &&
            (!*settings->archive.text || archive_check_place(settings->archive.text, &cause))) ||
           fail(error, ERROR_USAGE, "%s: \"%s\" %s", label, text_excerpt(text).text,
                cause->message);
}

static bool init(Call *call, GError **error)
{
    Settings settings = {0};
    for (size_t i = 0; i < SETTINGS_COUNT; i++) {
        g_autofree char *flag = g_strdelimit(g_strdup(settings_table[i].name), "_", '-');
        if (!set_from_text(&settings, &settings_table[i], call_label(call, flag).text,
                           call_text(call, flag), error))
            return false;
    }
    settings.daily_limit_is_firm |= !call_argument(call, "daily-card-hours")->is_default;
    g_autoptr(Context) context =
        context_create(call->location, &settings, call->actor, call->now_ms, error);
    if (!context)
        return false;
    give_rows(call, &settings);
    g_autofree char *shown = store_location_shown(call->location);
    call_say(call, "The store is in %s", shown);
    if (call_argument(call, "timezone")->is_default)
        call_say(call, "The store's time zone is UTC, and cannot be changed. For another, create a "
                       "new store with --timezone.");
    if (store_is_remote(call->location))
        call_say(call, KEY_ADVICE, store_folder(context->store));
    return true;
}

const Operation init_operation = {
    .command = "init",
    .summary = "Create a store, and print its settings",
    .store_use = STORE_MADE,
    .columns = columns,
    .handle = init,
};

static bool list_settings(Call *call, GError **error G_GNUC_UNUSED)
{
    give_rows(call, &call->context->settings);
    return true;
}

const Operation settings_list_operation = {
    .command = "settings list",
    .summary = "List the store's settings",
    .method = "GET",
    .route = "/api/v1/settings",
    .roles = FOR_READERS,
    .columns = columns,
    .handle = list_settings,
};

/* The caller frees it. */
static char *setting_name(const Call *call)
{
    return g_strdelimit(g_ascii_strdown(call_text(call, "setting"), -1), "-", '_');
}

static bool sets_billing_start(const Call *call)
{
    g_autofree char *name = setting_name(call);
    return text_equal(name, BILLING_START);
}

static bool set_billing_start(Call *call, const char *start, GError **error)
{
    BillingStartChange change;
    if (!billing_start_change(call->context, start, &change, error))
        return false;
    if (change.reaches_back && !change_must_wait(call->context)) {
        call_say(call, "This may change a month that is invoiced. Run `reconcile` to issue any "
                       "correction.");
        loading_say_change(call, &(ImportSummary){change.change_id});
    }
    return true;
}

static bool set_setting(Call *call, GError **error)
{
    g_autofree char *name = setting_name(call);
    const char *text = call_text(call, "value");
    if (call->caller && text_equal(name, "archive"))
        return fail(error, ERROR_DENIED,
                    "the API cannot change where the server writes files; run `gpumeter settings "
                    "set archive` on the server's machine");
    if (text_equal(name, "currency"))
        call_warn(call, "Prices and limits are not converted, and keep their numbers. Load them "
                        "again if they were in "
                        "another currency.");
    call->follow_up.rechecks_blocks = true;
    g_autoptr(GError) unknown = NULL;
    const Setting *setting = setting_find(name, &unknown);
    if (!setting)
        return fail(error, ERROR_USAGE, "%s", unknown->message);
    Settings parsed = {.zone = call->context->settings.zone};
    return (set_from_text(&parsed, setting, name, text, error) || call_blame(call, "value")) &&
           (sets_billing_start(call) ? set_billing_start(call, parsed.billing_start.text, error)
                                     : setting_change(call->context, name, text, error)) &&
           give_row(call, &call->context->settings, setting);
}

static const Parameter set_parameters[] = {
    {"setting", PARAMETER_NAME, "the setting's name, as `settings list` shows it", .required = true,
     .positional = true},
    {"value", PARAMETER_TEXT, "the setting's new value, which a running server uses at once",
     .required = true, .positional = true},
    {0},
};

const Operation settings_set_operation = {
    .command = "settings set",
    .summary = "Change a setting",
    .method = "POST",
    .route = "/api/v1/settings",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .is_guarded = true,
    .needs_guard = sets_billing_start,
    .parameters = set_parameters,
    .columns = columns,
    .handle = set_setting,
};
