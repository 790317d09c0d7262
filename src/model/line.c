#include "model/line.h"

const char *line_name(const Line *line)
{
    return line->kind == LINE_USAGE ? line->meter->name : line_kinds[line->kind].name;
}

const char *line_key(const Line *line)
{
    if (line->kind == LINE_USAGE)
        return line->meter->key;
    bool is_monthly = line->meter && line->meter->hourly;
    g_autofree char *key = g_strconcat(line_name(line), is_monthly ? MONTHLY_KEY_ENDING : "", NULL);
    return g_intern_string(key);
}

bool line_read_key(Line *line, const char *key)
{
    bool is_monthly = g_str_has_suffix(key, MONTHLY_KEY_ENDING);
    g_autofree char *name =
        g_strndup(key, strlen(key) - (is_monthly ? strlen(MONTHLY_KEY_ENDING) : 0));
    line->kind = line_kind_named(name);
    LineBasis basis = line_kinds[line->kind].basis;
    line->meter = basis == BASIS_ANY_METER  ? meter_of_key(key)
                  : basis == BASIS_GPU_TIME ? &meter_gpu_time
                                            : NULL;
    if (is_monthly && basis == BASIS_GPU_TIME)
        line->meter = meter_monthly(&meter_gpu_time);
    return line->meter || (basis == BASIS_AMOUNT && !is_monthly);
}
