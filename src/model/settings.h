/* A store's settings. */
#pragma once

#include "base/currency.h"
#include "base/zone.h"

typedef struct {
    Currency currency;
    const Zone *zone;
    int64_t daily_card_hours;
    int64_t late_tolerance_seconds;
    int64_t fine_window_days;
    int64_t drift_alert_percent; /* in millionths of a percent, or SETTING_NONE */
    int64_t approval_amount;     /* in millionths of the currency's unit, or SETTING_NONE */
    bool require_mapping;
    bool simulated;
} Settings;

typedef enum {
    SETTING_CURRENCY,
    SETTING_ZONE,
    SETTING_COUNT,
    SETTING_LIMIT, /* a decimal, or none */
    SETTING_SWITCH,
} SettingType;

typedef struct {
    const char *name;
    SettingType type;
    const char *default_text;
    size_t offset;
    const char *help;
    bool is_fixed; /* by `init` */
} Setting;

enum {
    SETTINGS_COUNT = 9,
    SETTING_PLACES = 6,
    SETTING_NONE = -1,
};
extern const Setting settings_table[SETTINGS_COUNT];

const Setting *setting_find(const char *name, GError **error);

Settings settings_defaults(void);
bool settings_set(Settings *settings, const char *name, const char *text, GError **error);
ShortText settings_get(const Settings *settings, const Setting *setting);

/* Whether a record that ends then, and arrives then, waits for reconciliation. */
static inline bool is_overdue(const Settings *settings, int64_t end_ms, int64_t arrived_ms)
{
    return arrived_ms - end_ms > settings->late_tolerance_seconds * SECOND_MS;
}
