#include "model/meters.h"

#include <inttypes.h>

#include "model/line_kind.h"
#include "model/name.h"

#define TIMED_METER(meter_name, base_unit, steps, ...)                                             \
    {                                                                                              \
        .name = (meter_name), .key = (meter_name), .unit = base_unit "-seconds",                   \
        .steps_per_unit = SECOND_MS * (steps), .priced_unit = base_unit "-hour",                   \
        .steps_per_priced_unit = HOUR_MS * (steps), .is_timed = true, __VA_ARGS__                  \
    }

#define TOKEN_METER(meter_name, fallback)                                                          \
    {                                                                                              \
        .name = (meter_name), .key = (meter_name), .unit = "tokens", .steps_per_unit = 1,          \
        .priced_unit = "million tokens", .steps_per_priced_unit = 1000000,                         \
        .priced_like = (fallback),                                                                 \
    }

#define TOKEN_PART_METER(meter_name, kind)                                                         \
    {                                                                                              \
        .name = (meter_name), .key = (meter_name), .unit = "tokens", .steps_per_unit = 1,          \
        .priced_unit = "million tokens", .steps_per_priced_unit = 1000000,                         \
        .part_of = &token_meters[kind],                                                            \
    }

const Meter meter_gpu_time = TIMED_METER("card_time", "GPU", 1000);
const Meter meter_sm_active = TIMED_METER("sm_active", "GPU", 1000);
const Meter meter_gpu_busy = TIMED_METER("gpu_busy", "GPU", 1000);
const Meter meter_memory = TIMED_METER("memory", "GiB", 1024);
const Meter resource_meters[RESOURCE_KINDS] = {
    [RESOURCE_CPU] = TIMED_METER("cpu_time", "core", CPU_STEPS_PER_CORE, .sku = "cpu"),
    [RESOURCE_RAM] = TIMED_METER("ram", "GiB", RAM_STEPS_PER_GIB, .sku = "ram"),
    [RESOURCE_STORAGE] = TIMED_METER("storage", "GiB", STORAGE_STEPS_PER_GIB, .sku = "storage"),
};

const Meter token_meters[TOKEN_KINDS] = {
    [TOKENS_INPUT] = TOKEN_METER("input_tokens", NULL),
    [TOKENS_OUTPUT] = TOKEN_METER("output_tokens", NULL),
    [TOKENS_CACHE_READ] = TOKEN_METER("cache_read_tokens", &token_meters[TOKENS_INPUT]),
    [TOKENS_CACHE_WRITE] = TOKEN_METER("cache_write_tokens", &token_meters[TOKENS_INPUT]),
};
const Meter token_part_meters[TOKEN_PARTS] = {
    [PART_REASONING] = TOKEN_PART_METER("reasoning_tokens", TOKENS_OUTPUT),
    [PART_AUDIO_INPUT] = TOKEN_PART_METER("audio_input_tokens", TOKENS_INPUT),
    [PART_AUDIO_OUTPUT] = TOKEN_PART_METER("audio_output_tokens", TOKENS_OUTPUT),
    [PART_CACHE_WRITE_1H] = TOKEN_PART_METER("cache_write_1h_tokens", TOKENS_CACHE_WRITE),
};

const Meter meter_unknown_requests = {
    "unknown_requests", "unknown_requests", "requests", 1, "request", 1};

static const Meter *const built_in_meters[] = {
    &meter_gpu_time,
    &meter_memory,
    &meter_sm_active,
    &meter_gpu_busy,
    &token_meters[TOKENS_INPUT],
    &token_meters[TOKENS_OUTPUT],
    &token_meters[TOKENS_CACHE_READ],
    &token_meters[TOKENS_CACHE_WRITE],
    &meter_unknown_requests,
    /* The first release had none of these names, so an operator's meter may have them. */
    &token_part_meters[PART_REASONING],
    &token_part_meters[PART_AUDIO_INPUT],
    &token_part_meters[PART_AUDIO_OUTPUT],
    &token_part_meters[PART_CACHE_WRITE_1H],
    &resource_meters[RESOURCE_CPU],
    &resource_meters[RESOURCE_RAM],
    &resource_meters[RESOURCE_STORAGE],
};

enum {
    BUILT_IN_COUNT = G_N_ELEMENTS(built_in_meters),
    RESERVED_COUNT = 9,
    STEPS_PER_PRICED_UNIT_MIN = 1000000,
    UNIT_BYTES_MAX = 32,
};

static GHashTable *defined; /* by key */
G_LOCK_DEFINE_STATIC(defined);

/* Looks among the first `count`. */
static const Meter *find_built_in(const char *key, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(built_in_meters[i]->key, key))
            return built_in_meters[i];
    return NULL;
}

static const Meter *find_defined(const char *key)
{
    G_LOCK(defined);
    const Meter *meter = defined ? g_hash_table_lookup(defined, key) : NULL;
    G_UNLOCK(defined);
    return meter;
}

static const Meter *intern(Meter meter)
{
    G_LOCK(defined);
    if (!defined)
        defined = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(defined, meter.key))
        g_hash_table_insert(defined, (char *)meter.key, g_memdup2(&meter, sizeof meter));
    G_UNLOCK(defined);
    return find_defined(meter.key);
}

const Meter *meter_monthly(const Meter *hourly)
{
    g_assert(hourly->is_timed && !hourly->hourly);
    g_autofree char *key = g_strconcat(hourly->key, MONTHLY_KEY_ENDING, NULL);
    g_autofree char *unit =
        g_strdup_printf("%.*s-month", (int)strcspn(hourly->unit, "-"), hourly->unit);
    Meter twin = *hourly;
    twin.key = g_intern_string(key);
    twin.priced_unit = g_intern_string(unit);
    twin.steps_per_priced_unit *= MONTH_HOURS;
    twin.hourly = hourly;
    return intern(twin);
}

static bool check_definition(const char *name, const char *unit, int64_t per, GError **error)
{
    if (!g_regex_match_simple("^[a-z][a-z0-9_]{0,39}\\z", name, 0, 0))
        return fail(error, ERROR_INPUT,
                    "\"%s\" cannot name a meter; give up to 40 lower-case letters, digits and _, "
                    "starting with a letter, such as disk_time",
                    text_excerpt(name).text);
    if (find_built_in(name, RESERVED_COUNT) || line_kind_named(name) != LINE_USAGE)
        return fail(error, ERROR_INPUT, "the meter %s is built in; choose another name", name);
    if (!*unit || !long_name_check(unit, UNIT_BYTES_MAX, NULL))
        return fail(error, ERROR_INPUT,
                    "\"%s\" cannot be a unit; give 1 to %d bytes of text, such as GB-hours",
                    text_excerpt(unit).text, UNIT_BYTES_MAX);
    return (per >= 1 && per <= METER_PER_MAX) ||
           fail(error, ERROR_INPUT,
                "a price cannot be per %" PRId64 " units; give a number from 1 to 10^15", per);
}

const Meter *meter_define(const char *name, const char *unit, int64_t per, GError **error)
{
    if (!check_definition(name, unit, per, error))
        return NULL;
    int64_t steps = 1;
    while (per * steps < STEPS_PER_PRICED_UNIT_MIN)
        steps *= 10;
    g_autofree char *key = g_strdup_printf("%s:%" PRId64 ":%s", name, per, unit);
    g_autofree char *many =
        g_strjoin(" ", decimal_group(decimal_format(per, 1, 0)).text, unit, NULL);
    return intern((Meter){g_intern_string(name), g_intern_string(key), g_intern_string(unit), steps,
                          g_intern_string(per == 1 ? unit : many), per * steps});
}

const Meter *meter_hidden_by(const Meter *own)
{
    return find_built_in(own->name, BUILT_IN_COUNT);
}

const Meter *meter_of_key(const char *key)
{
    const Meter *meter = find_built_in(key, BUILT_IN_COUNT);
    meter = meter ? meter : find_defined(key);
    if (meter)
        return meter;
    if (!strchr(key, ':') && g_str_has_suffix(key, MONTHLY_KEY_ENDING)) {
        g_autofree char *name = g_strndup(key, strlen(key) - strlen(MONTHLY_KEY_ENDING));
        meter = find_built_in(name, BUILT_IN_COUNT);
        return meter && meter->is_timed ? meter_monthly(meter) : NULL;
    }
    g_auto(GStrv) parts = g_strsplit(key, ":", 3);
    int64_t per = 0;
    return g_strv_length(parts) == 3 && decimal_parse(parts[1], 0, METER_PER_MAX, &per, NULL)
               ? meter_define(parts[0], parts[2], per, NULL)
               : NULL;
}

GArray *meters_offered(const GArray *feeds)
{
    GArray *offered = g_array_new(false, false, sizeof(MeterFeed));
    for (size_t i = 0; i < BUILT_IN_COUNT; i++) {
        bool is_hidden = false;
        for (guint j = 0; feeds && j < feeds->len; j++)
            is_hidden |=
                meter_hidden_by(g_array_index(feeds, MeterFeed, j).meter) == built_in_meters[i];
        if (!is_hidden)
            g_array_append_vals(offered, &(MeterFeed){built_in_meters[i]}, 1);
    }
    return feeds ? g_array_append_vals(offered, feeds->data, feeds->len) : offered;
}

const Meter *meter_find(const char *name, const GArray *feeds, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    g_autoptr(GArray) offered = meters_offered(feeds);
    for (guint i = 0; i < offered->len; i++) {
        const Meter *meter = g_array_index(offered, MeterFeed, i).meter;
        if (g_ascii_strcasecmp(meter->name, name) == 0)
            return meter;
        g_string_append_printf(known, "%s%s", i ? ", " : "", meter->name);
    }
    g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "is not a meter; the meters are %s", known->str);
    return NULL;
}

const Meter *const sample_meters[SAMPLE_METERS] = {&meter_memory, &meter_sm_active,
                                                   &meter_gpu_busy};
