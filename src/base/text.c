#include "base/text.h"

#include <glib.h>

enum {
    EXCERPT_BYTES_MAX = 60
};

ShortText text_excerpt(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    ShortText excerpt = {{0}};
    int length = 0;
    const char *next = valid;
    for (; *next && length < EXCERPT_BYTES_MAX; next = g_utf8_next_char(next)) {
        gunichar character = g_utf8_get_char(next);
        length += g_unichar_to_utf8(g_unichar_iscntrl(character) ? '?' : character,
                                    excerpt.text + length);
    }
    if (*next)
        g_strlcat(excerpt.text, "...", sizeof excerpt.text);
    return excerpt;
}
