/* Errors, remarks and help as codes with arguments, and in the reader's language.
 *
 * Code writes a message in English, where it happens: fail(), call_say(), faults_add(). It travels
 * and is stored as that text. At the edge, the catalogue in model/messages gives it a stable code,
 * names its arguments, and renders it in Chinese. So one mechanism also serves the text that an
 * agent sends or that an earlier release stored, and nothing stored depends on who asked.
 *
 * .ci/check_messages.py fails if the source and the catalogue disagree. */
#pragma once

#include <jansson.h>

#define UNKNOWN_MESSAGE_CODE "unknown"

/* The last two are for a page: parameters are in backticks as flags, and the request's body is
 * called the file. */
typedef enum {
    WORDING_AS_WRITTEN,
    WORDING_ENGLISH,
    WORDING_CHINESE,
} Wording;

/* Also takes the summary of an operation, and the help of a parameter or a setting. Text that the
 * catalogue lacks stays as it is. The caller frees the result. */
char *message_translate(const char *english_text, Wording wording);

/* Gives {"text", "code", "arguments"}. An argument is a string, or {"code", "arguments"} if it is
 * a message itself. If further lines list the faults of a file, there is also "faults", in which
 * each has "line", "column", "text", "code" and "arguments". */
json_t *message_describe(const char *english_text, Wording wording);
