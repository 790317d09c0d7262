/* A store's settings, and the table that declares each one's name, type, default and help. */
#pragma once

#include "base/currency.h"
#include "base/zone.h"
#include "model/measure.h"
#include "model/words.h"

enum {
    SETTING_TEXT_BYTES_MAX = 1000
};

typedef struct {
    char text[SETTING_TEXT_BYTES_MAX + 1];
} SettingText;

typedef struct {
    /* For amounts that belong to no one tenant. A tenant's money takes its currency from
     * tenant_currency() or Account.currency. .ci/check_includes.py lists who may read this. */
    Currency store_currency;
    const Zone *zone;
    ShortText billing_start; /* A bill takes its own from the tariff, which knows the tenant. */
    int64_t daily_gpu_hours;
    int64_t late_tolerance_seconds;
    int64_t fine_window_days, archive_after_days, evidence_months, duplicate_key_months;
    SettingText archive;
    int64_t drift_alert_percent; /* in millionths of a percent, or SETTING_NONE */
    int64_t approval_amount;     /* in millionths of the currency's unit, or SETTING_NONE */
    int64_t approval_factor;     /* in millionths, or SETTING_NONE */
    bool require_mapping;
    bool prices_include_tax;
    int64_t close_after_hours; /* in millionths, or SETTING_NONE */
    int64_t payment_days;
    int64_t grace_seconds, low_balance_hours, budget_warning_percent;
    int64_t grace_amount; /* in millionths of the currency's unit, or SETTING_NONE */
    const Language *language;
    SettingText issuer_name, issuer_address, issuer_tax_id, issuer_email, payment_instructions;
    SettingText payment_url, support_contact, console_url;
    int64_t link_requests_per_hour, proxy_count;
    int64_t answer_link_hours, mine_answer_days;
    bool simulated;

    bool daily_limit_is_firm, expect_agents, freeze_on_any_spike, notify_only;
    int64_t detect_seconds, zero_days, finding_expiry_days, freeze_after_days,
        freeze_breaker_tenants;
    int64_t finding_floors[MEASURES_OF_USE];
    /* Each is in millionths, or SETTING_NONE. */
    int64_t spike_factor, baseline_deviations, freeze_mean_factor, freeze_peak_factor,
        gap_block_amount;
    int64_t freeze_floors[MEASURES_OF_USE];

    bool detect_surges;
    int64_t surge_floor_amount, exposure_floor_amount; /* in millionths, or SETTING_AUTO */
} Settings;

typedef enum {
    SETTING_CURRENCY,
    SETTING_ZONE,
    SETTING_COUNT,
    SETTING_LIMIT, /* a decimal, or none */
    SETTING_SWITCH,
    SETTING_LANGUAGE,
    SETTING_TEXT,          /* or none */
    SETTING_AMOUNT,        /* a decimal, or auto for a default that suits the currency */
    SETTING_BILLING_START, /* stored with the terms, because bills depend on it */
} SettingType;

typedef struct {
    const char *name;
    SettingType type;
    const char *default_text;
    size_t offset;
    const char *help;
    bool is_fixed;   /* only `init` can set it */
    int64_t maximum; /* of a count; 0 for a billion */
} Setting;

enum {
    SETTINGS_COUNT = 58,
    SETTING_PLACES = 6,
    SETTING_NONE = -1,
    SETTING_AUTO = -2,
};
extern const Setting settings_table[SETTINGS_COUNT];

MUST_USE const Setting *setting_find(const char *name, GError **error);

Settings settings_defaults(void);

/* Both set one value from text. The first finds the setting by name, and names it in an error. The
 * second's error has no subject, as in "is not a number". */
MUST_USE bool settings_set(Settings *settings, const char *name, const char *text, GError **error);
MUST_USE bool settings_parse(Settings *settings, const Setting *setting, const char *text,
                             GError **error);

SettingText settings_get(const Settings *settings, const Setting *setting);

/* The value of the SETTING_COUNT with this name, which must exist. */
int64_t settings_count(const Settings *settings, const char *name);

/* Whether a record is late data, which is counted only at the next reconciliation. */
static inline bool is_late(const Settings *settings, int64_t end_ms, int64_t arrived_ms)
{
    return arrived_ms - end_ms > settings->late_tolerance_seconds * SECOND_MS;
}
