/* Small helpers for text. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* Returned by value, so that `format(x).text` can be an argument of printf. */
typedef struct {
    char text[80];
} ShortText;

/* Someone's text as a message may quote it: valid UTF-8, cut short, with no control codes. */
ShortText text_excerpt(const char *text);

static inline bool text_equal(const char *left, const char *right)
{
    return strcmp(left, right) == 0;
}

static inline bool text_is_empty(const char *text)
{
    return text == NULL || text[0] == '\0';
}

/* The ending of a regular English plural. */
static inline const char *plural(long long count)
{
    return count == 1 ? "" : "s";
}
