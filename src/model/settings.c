#include "model/settings.h"

#include "model/billing_start.h"
#include "model/name.h"
#include "model/tenant.h"

enum {
    SETTING_COUNT_MAX = 1000000000
};

/* Each help text is shown alone, in `settings list`, in `init --help` and in docs/settings.md. */
const Setting settings_table[SETTINGS_COUNT] = {
    {"currency", SETTING_CURRENCY, "USD", offsetof(Settings, store_currency),
     "the currency of prices and invoices, as an ISO 4217 code, or a unit of your own such as "
     "unit:SU; it cannot change once an invoice, "
     "a payment or another amount is stored"},
    {"timezone", SETTING_ZONE, "UTC", offsetof(Settings, zone),
     "the time zone of tenants that have none of their own, and of times written without an offset",
     .is_fixed = true},
    {BILLING_START, SETTING_BILLING_START, BILLING_START_NONE, offsetof(Settings, billing_start),
     "the date or time before which usage is shown but never billed, for tenants that have none of "
     "their own; a date means each tenant's midnight; none to bill all usage"},
    {"daily_card_hours", SETTING_COUNT, "240", offsetof(Settings, daily_gpu_hours),
     "the GPU-hours that a tenant may use in a day before its invoice is put on hold, unless it "
     "has a limit of its own; 0 for no limit"},
    {"daily_limit_is_firm", SETTING_SWITCH, "false", offsetof(Settings, daily_limit_is_firm),
     "whether usage above daily_card_hours puts an invoice on hold even when leases confirm it; "
     "setting daily_card_hours switches this on"},
    {"late_tolerance_seconds", SETTING_COUNT, "300", offsetof(Settings, late_tolerance_seconds),
     "the seconds by which usage may arrive late and still be counted at once; a month can be "
     "closed only this long after its end"},
    {"fine_window_days", SETTING_COUNT, "95", offsetof(Settings, fine_window_days),
     "the least number of days for which 5-minute usage sums are kept; older ones are computed "
     "from evidence when asked for"},
    {"seal_after_days", SETTING_COUNT, "7", offsetof(Settings, archive_after_days),
     "the days after which the server archives a day's evidence into segment files; 0 for never"},
    {"archive", SETTING_TEXT, "none", offsetof(Settings, archive),
     "where archived evidence is kept: a folder or s3://BUCKET/PREFIX; none for the store's own "
     "folder"},
    {"evidence_months", SETTING_COUNT, "0", offsetof(Settings, evidence_months),
     "the whole months for which an invoiced month's readings and events are kept; 0 for ever",
     .maximum = 1200},
    {"duplicate_key_months", SETTING_COUNT, "0", offsetof(Settings, duplicate_key_months),
     "the whole months for which the ids of an invoiced month's events are kept, to detect "
     "duplicates; 0 for as long as the evidence",
     .maximum = 1200},
    {"drift_alert_percent", SETTING_LIMIT, "0.1", offsetof(Settings, drift_alert_percent),
     "the percentage by which a live usage sum may differ from its recount before an alert is "
     "raised; none for no alerts"},
    {"approval_amount", SETTING_LIMIT, "none", offsetof(Settings, approval_amount),
     "the amount, in the store's currency, above which a credit note or debit note is on hold "
     "until approved; none for no limit"},
    {"approval_factor", SETTING_LIMIT, "5", offsetof(Settings, approval_factor),
     "the factor by which a load of prices or contracts must multiply or divide an invoiced month "
     "to wait for approval; none for no such wait, as in a store from the first release"},
    {"require_mapping", SETTING_SWITCH, "false", offsetof(Settings, require_mapping),
     "whether an event whose subject is not a known tenant stays unattributed until it is mapped, "
     "instead of creating a tenant"},
    {"prices_include_tax", SETTING_SWITCH, "false", offsetof(Settings, prices_include_tax),
     "whether prices, commitments and adjustments already include each tenant's tax"},
    {"close_after_hours", SETTING_LIMIT, "none", offsetof(Settings, close_after_hours),
     "the hours after a month has ended for every tenant at which the server closes it and issues "
     "its invoices; none to close months by hand"},
    {"payment_days", SETTING_COUNT, "30", offsetof(Settings, payment_days),
     "the days that a tenant has to pay an invoice, unless it has payment terms of its own",
     .maximum = PAYMENT_DAYS_MAX},
    {"grace_seconds", SETTING_COUNT, "600", offsetof(Settings, grace_seconds),
     "the seconds for which a prepaid tenant may keep running after its balance reaches zero"},
    {"grace_amount", SETTING_LIMIT, "1000", offsetof(Settings, grace_amount),
     "the amount, in the store's currency, by which a prepaid tenant may be overdrawn before its "
     "grace period ends early; none for no limit"},
    {"low_balance_hours", SETTING_COUNT, "24", offsetof(Settings, low_balance_hours),
     "a prepaid tenant is warned when its balance will last fewer than this many hours at its "
     "current rate of spending"},
    {"budget_warning_percent", SETTING_COUNT, "80", offsetof(Settings, budget_warning_percent),
     "the percentage of its monthly budget that a tenant can spend before it is warned",
     .maximum = 100},
    {"language", SETTING_LANGUAGE, "en", offsetof(Settings, language),
     "the language of invoices and notices for tenants that have none of their own: en or zh"},
    {"issuer_name", SETTING_TEXT, "none", offsetof(Settings, issuer_name),
     "your organisation's name, as printed on invoices and corrections"},
    {"issuer_address", SETTING_TEXT, "none", offsetof(Settings, issuer_address),
     "your postal address, as printed on invoices and corrections"},
    {"issuer_tax_id", SETTING_TEXT, "none", offsetof(Settings, issuer_tax_id),
     "your tax or VAT number, as printed on invoices and corrections"},
    {"issuer_email", SETTING_TEXT, "none", offsetof(Settings, issuer_email),
     "your email address for billing questions, as printed on invoices and corrections"},
    {"payment_instructions", SETTING_TEXT, "none", offsetof(Settings, payment_instructions),
     "how to pay you, such as a bank account, as printed on invoices and corrections and as told "
     "to a tenant that has to pay"},
    {"payment_url", SETTING_TEXT, "none", offsetof(Settings, payment_url),
     "the page at which a tenant pays or tops up online, in which {tenant} stands for its id"},
    {"support_contact", SETTING_TEXT, "none", offsetof(Settings, support_contact),
     "whom a tenant should ask about its account, such as an address and a phone number; none for "
     "issuer_email"},
    {"console_url", SETTING_TEXT, "none", offsetof(Settings, console_url),
     "the URL at which browsers reach the server, for login links and in emails to tenants"},
    {"link_requests_per_hour", SETTING_COUNT, "300", offsetof(Settings, link_requests_per_hour),
     "the most requests for a login link by email that all clients together may make in an hour; 0 "
     "to send no such links",
     .maximum = 10000},
    {"proxy_count", SETTING_COUNT, "0", offsetof(Settings, proxy_count),
     "the number of proxies in front of the server that each add an address to X-Forwarded-For, by "
     "which one client's requests for a login link are counted",
     .maximum = 10},
    {"answer_link_hours", SETTING_COUNT, "72", offsetof(Settings, answer_link_hours),
     "the hours for which the links work with which a tenant answers a question about a surge; 0 "
     "to send no links",
     .maximum = 720},
    {"mine_answer_days", SETTING_COUNT, "7", offsetof(Settings, mine_answer_days),
     "the days for which a surge counts as expected once the tenant has answered that it is its "
     "own",
     .maximum = 90},
    {"detect_seconds", SETTING_COUNT, "30", offsetof(Settings, detect_seconds),
     "the seconds between the server's checks for spikes in live usage; the other detectors run a "
     "tenth as often; 0 for never",
     .maximum = 3600},
    {"spike_factor", SETTING_LIMIT, "10", offsetof(Settings, spike_factor),
     "the multiple of a tenant's mean daily usage above which usage is a spike; none to detect no "
     "spikes"},
    {"baseline_deviations", SETTING_LIMIT, "3", offsetof(Settings, baseline_deviations),
     "the standard deviations by which a day's usage may differ from the tenant's mean before it "
     "raises a finding; none for no such findings"},
    {"zero_days", SETTING_COUNT, "3", offsetof(Settings, zero_days),
     "the days without usage after which a tenant that is normally active raises a finding; 0 for "
     "never",
     .maximum = 7},
    {"finding_floor_card_hours", SETTING_COUNT, "1",
     offsetof(Settings, finding_floors[MEASURE_GPU_HOURS]),
     "the smallest difference in GPU-hours that can raise a finding"},
    {"finding_floor_tokens", SETTING_COUNT, "100000",
     offsetof(Settings, finding_floors[MEASURE_TOKENS]),
     "the smallest difference in tokens that can raise a finding"},
    {"finding_floor_amount", SETTING_COUNT, "20",
     offsetof(Settings, finding_floors[MEASURE_AMOUNT]),
     "the smallest difference in spending, in the store's currency, that can raise a finding"},
    {"finding_expiry_days", SETTING_COUNT, "14", offsetof(Settings, finding_expiry_days),
     "the days after which an unresolved finding of low severity expires; 0 for never"},
    {"gap_block_amount", SETTING_LIMIT, "10", offsetof(Settings, gap_block_amount),
     "the amount, in the store's currency, that a gap in a node's data may leave unbilled before "
     "the invoice is put on hold; none for no limit"},
    {"expect_agents", SETTING_SWITCH, "false", offsetof(Settings, expect_agents),
     "whether a node that appears in the scheduler's jobs, but has no agent, raises a finding"},
    {"detect_surges", SETTING_SWITCH, "true", offsetof(Settings, detect_surges),
     "whether priced usage is judged by its cost, with questions and exposure limits; false to "
     "freeze for spikes in its volume instead, as in a store from the first release"},
    {"surge_floor_amount", SETTING_AMOUNT, "auto", offsetof(Settings, surge_floor_amount),
     "the least spending above the expected, in the store's currency, that a tenant is asked "
     "about; auto for the equivalent of about 25 US dollars"},
    {"exposure_floor_amount", SETTING_AMOUNT, "auto", offsetof(Settings, exposure_floor_amount),
     "the lowest exposure limit, in the store's currency, that a tenant's history can give it; "
     "auto for the equivalent of about 450 US dollars"},
    {"freeze_floor_card_hours", SETTING_LIMIT, "48",
     offsetof(Settings, freeze_floors[MEASURE_GPU_HOURS]),
     "the fewest GPU-hours in one hour at which a spike can freeze a tenant; none to never freeze "
     "for GPU time"},
    {"freeze_floor_tokens", SETTING_LIMIT, "5000000",
     offsetof(Settings, freeze_floors[MEASURE_TOKENS]),
     "the fewest tokens in one hour at which a spike can freeze a tenant; none to never freeze for "
     "tokens"},
    {"freeze_floor_amount", SETTING_LIMIT, "none",
     offsetof(Settings, freeze_floors[MEASURE_AMOUNT]),
     "the least spending in one hour, in the store's currency, at which a spike can freeze a "
     "tenant; none to never freeze for spending"},
    {"freeze_mean_factor", SETTING_LIMIT, "15", offsetof(Settings, freeze_mean_factor),
     "the multiple of a tenant's mean hourly usage that a spike must exceed to freeze it; none to "
     "never freeze"},
    {"freeze_peak_factor", SETTING_LIMIT, "1.5", offsetof(Settings, freeze_peak_factor),
     "the multiple of a tenant's busiest hour in 30 days that a spike must exceed to freeze it; "
     "none to never freeze"},
    {"freeze_after_days", SETTING_COUNT, "28", offsetof(Settings, freeze_after_days),
     "the days since its first usage before a spike can freeze a tenant; a newer tenant's spike "
     "only sends a notification",
     .maximum = 30},
    {"freeze_on_any_spike", SETTING_SWITCH, "false", offsetof(Settings, freeze_on_any_spike),
     "whether every spike in live usage freezes the tenant, regardless of the freeze floors, the "
     "freeze factors and freeze_after_days"},
    {"freeze_breaker_tenants", SETTING_COUNT, "3", offsetof(Settings, freeze_breaker_tenants),
     "the most tenants that may be frozen automatically in one hour; beyond that, freezing stops "
     "and an alert is raised; 0 for no limit"},
    {"notify_only", SETTING_SWITCH, "false", offsetof(Settings, notify_only),
     "whether findings of high severity only send notifications, and never freeze a tenant"},
    {"simulated", SETTING_SWITCH, "false", offsetof(Settings, simulated),
     "whether the store is for simulated data, and refuses data from real agents",
     .is_fixed = true},
};

static bool parse_limit(const char *text, int64_t *value, GError **error)
{
    g_autoptr(GError) cause = NULL;
    *value = SETTING_NONE;
    return g_ascii_strcasecmp(text, "none") == 0 ||
           decimal_parse(text, SETTING_PLACES, MONEY_MAX, value, &cause) ||
           fail(error, ERROR_INPUT, "%s. This setting also takes the word none", cause->message);
}

static bool parse_amount(const char *text, int64_t *value, GError **error)
{
    g_autoptr(GError) cause = NULL;
    *value = SETTING_AUTO;
    return g_ascii_strcasecmp(text, "auto") == 0 ||
           decimal_parse(text, SETTING_PLACES, MONEY_MAX, value, &cause) ||
           fail(error, ERROR_INPUT, "%s. This setting also takes the word auto", cause->message);
}

bool settings_parse(Settings *settings, const Setting *setting, const char *text, GError **error)
{
    void *value = (char *)settings + setting->offset;
    switch (setting->type) {
    case SETTING_CURRENCY:
        return currency_parse(text, value, error);
    case SETTING_ZONE:
        *(const Zone **)value = zone_find(text, error);
        return *(const Zone **)value != NULL;
    case SETTING_COUNT:
        return decimal_parse(text, 0, setting->maximum ? setting->maximum : SETTING_COUNT_MAX,
                             value, error);
    case SETTING_LIMIT:
        return parse_limit(text, value, error);
    case SETTING_AMOUNT:
        return parse_amount(text, value, error);
    case SETTING_SWITCH:
        *(bool *)value = text_equal(text, "true");
        return *(bool *)value || text_equal(text, "false") ||
               fail(error, ERROR_INPUT, "is neither true nor false");
    case SETTING_LANGUAGE:
        *(const Language **)value = language_find(text, error);
        return *(const Language **)value != NULL;
    case SETTING_BILLING_START:
        return billing_start_parse(text, DATE_ORDER_UNSTATED, settings->zone, value, error);
    case SETTING_TEXT: {
        g_autofree char *line = text_on_one_line(text_equal(text, "none") ? "" : text);
        g_strlcpy(value, line, sizeof(SettingText));
        return long_name_check(line, SETTING_TEXT_BYTES_MAX, error);
    }
    }
    g_assert_not_reached();
}

const Setting *setting_find(const char *name, GError **error)
{
    for (size_t i = 0; i < SETTINGS_COUNT; i++)
        if (text_equal(settings_table[i].name, name))
            return &settings_table[i];
    g_set_error(error, ERROR_DOMAIN, ERROR_NOT_FOUND,
                "there is no setting \"%s\"; `gpumeter settings list` shows them all",
                text_excerpt(name).text);
    return NULL;
}

bool settings_set(Settings *settings, const char *name, const char *text, GError **error)
{
    const Setting *setting = setting_find(name, error);
    return setting && (settings_parse(settings, setting, text, error) ||
                       fail_within(error, "%s: \"%s\" ", name, text_excerpt(text).text));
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

int64_t settings_count(const Settings *settings, const char *name)
{
    const Setting *setting = setting_find(name, NULL);
    g_assert(setting && setting->type == SETTING_COUNT);
    return G_STRUCT_MEMBER(int64_t, settings, setting->offset);
}

static SettingText spelled(const char *text)
{
    SettingText copy;
    g_strlcpy(copy.text, *text ? text : "none", sizeof copy.text);
    return copy;
}

SettingText settings_get(const Settings *settings, const Setting *setting)
{
    const void *value = (const char *)settings + setting->offset;
    switch (setting->type) {
    case SETTING_CURRENCY:
        return spelled(currency_format(value).text);
    case SETTING_ZONE:
        return spelled(zone_name(*(const Zone *const *)value));
    case SETTING_COUNT:
        return spelled(decimal_format(*(const int64_t *)value, 1, 0).text);
    case SETTING_LIMIT:
    case SETTING_AMOUNT:
        return *(const int64_t *)value < 0
                   ? spelled(*(const int64_t *)value == SETTING_AUTO ? "auto" : "")
                   : spelled(
                         decimal_format(*(const int64_t *)value, power_of_ten(SETTING_PLACES), 0)
                             .text);
    case SETTING_SWITCH:
        return spelled(*(const bool *)value ? "true" : "false");
    case SETTING_LANGUAGE:
        return spelled((*(const Language *const *)value)->code);
    case SETTING_TEXT:
    case SETTING_BILLING_START:
        return spelled(value);
    }
    g_assert_not_reached();
}
