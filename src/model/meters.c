#include "model/meters.h"

#define TIMED_METER(meter_name, base_unit, steps)                                                  \
    {                                                                                              \
        .name = (meter_name), .unit = base_unit "-seconds", .steps_per_unit = SECOND_MS * (steps), \
        .priced_unit = base_unit "-hour", .steps_per_priced_unit = HOUR_MS * (steps),              \
        .is_timed = true,                                                                          \
    }

#define TOKEN_METER(meter_name, fallback)                                                          \
    {                                                                                              \
        .name = (meter_name), .unit = "tokens", .steps_per_unit = 1,                               \
        .priced_unit = "million tokens", .steps_per_priced_unit = 1000000,                         \
        .priced_like = (fallback),                                                                 \
    }

const Meter meter_card_time = TIMED_METER("card_time", "GPU", 1000);
const Meter meter_sm_active = TIMED_METER("sm_active", "GPU", 1000);
const Meter meter_gpu_busy = TIMED_METER("gpu_busy", "GPU", 1000);
const Meter meter_memory = TIMED_METER("memory", "GiB", 1024);
const Meter token_meters[TOKEN_KINDS] = {
    [TOKENS_INPUT] = TOKEN_METER("input_tokens", NULL),
    [TOKENS_OUTPUT] = TOKEN_METER("output_tokens", NULL),
    [TOKENS_CACHE_READ] = TOKEN_METER("cache_read_tokens", &token_meters[TOKENS_INPUT]),
    [TOKENS_CACHE_WRITE] = TOKEN_METER("cache_write_tokens", &token_meters[TOKENS_INPUT]),
};

static const Meter *const meters[] = {
    &meter_card_time,
    &meter_memory,
    &meter_sm_active,
    &meter_gpu_busy,
    &token_meters[TOKENS_INPUT],
    &token_meters[TOKENS_OUTPUT],
    &token_meters[TOKENS_CACHE_READ],
    &token_meters[TOKENS_CACHE_WRITE],
};

const Meter *meter_find(const char *name, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(meters); i++)
        if (g_ascii_strcasecmp(meters[i]->name, name) == 0)
            return meters[i];
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(meters); i++)
        g_string_append_printf(known, "%s%s", i ? ", " : "", meters[i]->name);
    g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "is not a meter; they are %s", known->str);
    return NULL;
}
