#include "model/name.h"

#include "base/text.h"

bool name_check(const char *name, GError **error)
{
    return long_name_check(name, NAME_BYTES_MAX, error);
}

bool long_name_check(const char *name, size_t bytes_max, GError **error)
{
    if (strlen(name) > bytes_max)
        return fail(error, ERROR_INPUT, "is longer than the limit of %zu bytes", bytes_max);
    if (!g_utf8_validate(name, -1, NULL))
        return fail(error, ERROR_INPUT, "is not UTF-8");
    for (const char *next = name; *next; next = g_utf8_next_char(next))
        if (g_unichar_iscntrl(g_utf8_get_char(next)))
            return fail(error, ERROR_INPUT, "contains a line break or another control character");
    if (text_equal(name, UNATTRIBUTED))
        return fail(error, ERROR_INPUT, "is reserved for use that has no owner");
    return true;
}
