/* The templates of all messages, in both languages. docs/extending.md describes them. */
#pragma once

/* In place of a code, for text that is no message by itself: a part of one, or a line of help. */
#define NO_CODE "part"

enum {
    MESSAGE_ARGUMENTS_MAX = 10
};

typedef struct {
    const char *code;
    const char *english, *chinese;
} MessageEntry;

/* The translated entries of the files in model/messages. Then come the sentences and terms of
 * phrases.h, since a message may quote one, such as the reason for a hold. Ends with a NULL code.
 */
const MessageEntry *message_catalogue(void);

/* The entry that is exactly this text and has no arguments, or NULL. It takes no search. */
const MessageEntry *message_catalogue_find(const char *english_text);
