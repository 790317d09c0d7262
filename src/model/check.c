#include "model/check.h"

#include "base/text.h"

static void check_clear(gpointer data)
{
    Check *check = data;
    g_free(check->item);
    g_free(check->detail);
}

GArray *checks_new(void)
{
    GArray *checks = g_array_new(false, false, sizeof(Check));
    g_array_set_clear_func(checks, check_clear);
    return checks;
}

void checks_add(GArray *checks, const char *part, bool is_sound, const char *item,
                const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Check check = {part, is_sound, g_strdup(item), g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_array_append_val(checks, check);
}

int64_t checks_count_flaws(const GArray *checks, const char *part)
{
    int64_t count = 0;
    for (guint i = 0; i < checks->len; i++) {
        const Check *check = &g_array_index(checks, Check, i);
        count += !check->is_sound && (!part || text_equal(check->part, part));
    }
    return count;
}
