/* A store's settings, which `init` fixes. */
#pragma once

#include "base/currency.h"
#include "base/zone.h"

typedef struct {
    Currency currency;
    const Zone *zone;
    int64_t daily_card_hours;
    int64_t late_tolerance_seconds;
    int64_t fine_window_days;
    bool simulated;
} Settings;

typedef enum {
    SETTING_CURRENCY,
    SETTING_ZONE,
    SETTING_COUNT,
    SETTING_SWITCH,
} SettingType;

typedef struct {
    const char *name;
    SettingType type;
    const char *default_text;
    size_t offset;
    const char *help;
} Setting;

enum {
    SETTINGS_COUNT = 6
};
extern const Setting settings_table[SETTINGS_COUNT];

Settings settings_defaults(void);
bool settings_set(Settings *settings, const char *name, const char *text, GError **error);
ShortText settings_get(const Settings *settings, const Setting *setting);
