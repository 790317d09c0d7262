#include "accounts/pricing/price_row.h"

#include "accounts/pricing/price_file.h"

const Parameter price_row[] = {
    {"meter", PARAMETER_NAME, "what is measured", .required = true},
    {"sku", PARAMETER_NAME, "a GPU model or a language model, or * for any other",
     .required = true},
    {"price", PARAMETER_MONEY, "for each hour, or for each million tokens", .required = true},
    {"per", PARAMETER_CHOICE, "month makes the price of a timed meter one for 730 hours",
     (const char *const[]){"hour", "month", NULL}},
    {"from", PARAMETER_TEXT,
     "a date, or a month such as 2026-12 (default: always, including the past)"},
    {"until", PARAMETER_TEXT, "the first date or month without this price (default: no end)"},
    {"tenant", PARAMETER_TENANT, "the one tenant that it is for (default: all)"},
    {"plan", PARAMETER_NAME, "the one plan that it is for (default: all)"},
    {"class", PARAMETER_CHOICE, "the class of sessions that it is for", class_names},
    {"labels", PARAMETER_LONG_NAME, "the labels of the usage that it is for, such as qos=high"},
    {"minimum_seconds", PARAMETER_COUNT, "a shorter session is billed for this long"},
    {"increment_seconds", PARAMETER_COUNT,
     "a session's length is rounded up to a multiple of this"},
    {"tier_mode", PARAMETER_CHOICE,
     "graduated prices each tier's part, and volume prices all at the highest tier reached",
     tier_mode_names},
    {0},
};
