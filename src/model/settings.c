#include "model/settings.h"

enum {
    SETTING_COUNT_MAX = 1000000000
};

const Setting settings_table[SETTINGS_COUNT] = {
    {"currency", SETTING_CURRENCY, "USD", offsetof(Settings, currency),
     "ISO 4217 code of all prices and invoices"},
    {"timezone", SETTING_ZONE, "UTC", offsetof(Settings, zone),
     "zone of tenants that have none, and of times in files that have no offset"},
    {"daily_card_hours", SETTING_COUNT, "240", offsetof(Settings, daily_card_hours),
     "daily limit recorded for tenants that have none; 0 for no limit"},
    {"late_tolerance_seconds", SETTING_COUNT, "300", offsetof(Settings, late_tolerance_seconds),
     "how long after its end a month waits for late data before it can close"},
    {"fine_window_days", SETTING_COUNT, "95", offsetof(Settings, fine_window_days),
     "how long 5-minute windows stay stored; older ones are counted from evidence"},
    {"simulated", SETTING_SWITCH, "false", offsetof(Settings, simulated),
     "take simulated data, and no real agent's"},
};

static bool parse(const Setting *setting, const char *text, void *value, GError **error)
{
    switch (setting->type) {
    case SETTING_CURRENCY:
        return currency_find(text, value, error);
    case SETTING_ZONE:
        *(const Zone **)value = zone_find(text, error);
        return *(const Zone **)value != NULL;
    case SETTING_COUNT:
        return decimal_parse(text, 0, SETTING_COUNT_MAX, value, error);
    case SETTING_SWITCH:
        *(bool *)value = text_equal(text, "true");
        return *(bool *)value || text_equal(text, "false") ||
               fail(error, ERROR_INPUT, "is neither true nor false");
    }
    g_assert_not_reached();
}

bool settings_set(Settings *settings, const char *name, const char *text, GError **error)
{
    for (const Setting *setting = settings_table; setting < settings_table + SETTINGS_COUNT;
         setting++)
        if (text_equal(setting->name, name))
            return parse(setting, text, (char *)settings + setting->offset, error) ||
                   fail_within(error, "%s: \"%s\" ", name, text_excerpt(text).text);
    return fail(error, ERROR_INPUT, "there is no setting \"%s\"", text_excerpt(name).text);
}

Settings settings_defaults(void)
{
    Settings settings = {0};
    for (size_t i = 0; i < SETTINGS_COUNT; i++) {
        bool valid =
            settings_set(&settings, settings_table[i].name, settings_table[i].default_text, NULL);
        g_assert(valid);
    }
    return settings;
}

ShortText settings_get(const Settings *settings, const Setting *setting)
{
    const void *value = (const char *)settings + setting->offset;
    switch (setting->type) {
    case SETTING_CURRENCY:
        return text_excerpt(((const Currency *)value)->code);
    case SETTING_ZONE:
        return text_excerpt(zone_name(*(const Zone *const *)value));
    case SETTING_COUNT:
        return decimal_format(*(const int64_t *)value, 1, 0);
    case SETTING_SWITCH:
        return text_excerpt(*(const bool *)value ? "true" : "false");
    }
    g_assert_not_reached();
}
