/* Finds the catalogue's entry for a line of English, and the values of its arguments.
 *
 * It undoes printf. `there is no tenant "acme"` fits the template `there is no tenant "{tenant}"`,
 * with "acme" as the tenant. An argument that is marked as {@cause} is a message itself, and is
 * parsed in turn. Any other argument is a value, and is never taken for English.
 *
 * Where a line fits in several ways, the one wins whose templates account for most of its bytes.
 * A template with hardly any words, such as `{name}: {@cause}`, would fit almost anything, so it
 * counts only if its nested messages are known, or have no letters. */
#pragma once

#include "model/message_catalogue.h"

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *start, *end;
} Slice;

typedef enum {
    PLACEHOLDER_VALUE = 0,
    PLACEHOLDER_NUMBER = '#',
    PLACEHOLDER_PARAMETER = '-', /* a parameter's name, with or without a flag's dashes */
    PLACEHOLDER_MESSAGE = '@',
    PLACEHOLDER_PLURAL = 's', /* {s} is the ending of an English plural */
} PlaceholderKind;

typedef struct {
    PlaceholderKind kind;
    Slice name;
} Placeholder;

/* Takes a template at its "{", and moves it past the "}". */
Placeholder placeholder_read(const char **template);

typedef struct ParsedMessage ParsedMessage;

typedef struct {
    Placeholder placeholder;
    Slice value;
    const ParsedMessage *nested; /* NULL for a value, or a message that the catalogue lacks */
} MessageArgument;

struct ParsedMessage {
    const MessageEntry *entry;
    size_t own_bytes, known_bytes; /* that its template accounts for; with the nested ones too */
    int count;
    MessageArgument arguments[MESSAGE_ARGUMENTS_MAX];
};

typedef struct MessageParser MessageParser;

MessageParser *message_parser_new(void);
void message_parser_free(MessageParser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MessageParser, message_parser_free)

/* NULL if no entry fits. The result lasts as long as the parser and the line. The parser does a
 * limited amount of work for each line, whatever users' text is in it. */
const ParsedMessage *message_parse(MessageParser *parser, Slice line);

static inline size_t slice_length(Slice slice)
{
    return (size_t)(slice.end - slice.start);
}
