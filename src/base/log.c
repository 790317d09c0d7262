#include "base/log.h"

#include "base/zone.h"

#include <jansson.h>
#include <stdatomic.h>
#include <stdio.h>

static LogFormat chosen_format;

void log_set_format(LogFormat format)
{
    chosen_format = format;
}

static json_t *json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

static char *line_as_json(LogLevel level, const char *message, const char *const *fields)
{
    static const char *const levels[] = {"info", "alert", "error"};
    json_auto_t *line =
        json_pack("{ss ss so}", "time", instant_format(clock_now_ms(), zone_utc()).text, "level",
                  levels[level], "message", json_text(message));
    for (; fields[0]; fields += 2)
        json_object_set_new(line, fields[0], json_text(fields[1]));
    return json_dumps(line, JSON_COMPACT);
}

static char *line_as_text(LogLevel level, const char *message, const char *const *fields)
{
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%s: %s%s", g_get_prgname(), level == LOG_ALERT ? "alert: " : "",
                    message);
    for (; fields[0]; fields += 2) {
        json_auto_t *value = json_text(fields[1]);
        g_autofree char *quoted = json_dumps(value, JSON_ENCODE_ANY);
        g_string_append_printf(line, " %s=%s", fields[0], quoted);
    }
    return g_string_free(line, false);
}

void log_fields(LogLevel level, const char *message, const char *const *names_and_values)
{
    g_autofree char *line =
        (chosen_format == LOG_JSON ? line_as_json : line_as_text)(level, message, names_and_values);
    fprintf(stderr, "%s\n", line);
}

void log_write(LogLevel level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    log_fields(level, message, (const char *const[]){NULL});
}

void log_outage(const char *message)
{
    static _Atomic int64_t quiet_until_ms;
    int64_t now_ms = clock_monotonic_ms(), until_ms = quiet_until_ms;
    if (now_ms >= until_ms &&
        atomic_compare_exchange_strong(&quiet_until_ms, &until_ms, now_ms + 5 * SECOND_MS))
        log_error("%s", message);
}
