/* Message catalogues. Text that is stored for people to read is a code plus arguments, so that it
 * can be shown in any language. Each language has a catalogue of templates, in which:
 *
 *     {name}    is the argument as it is stored;
 *     {@name}   is the phrase whose code is "term." and the argument, or else the argument;
 *     {/name}   is the name of a file, in which "file." stands where {@name} has "term.";
 *     {&name}   is an English message, such as an agent's trouble, which messages.h translates;
 *     {,name}   is a plain number: 1234.5 becomes 1,234.5;
 *     {$name}   is an amount in the argument "currency": 1234.50 becomes $1,234.50;
 *     {#name}   is a figure in the argument "measure": like {$name} for spending, else 1,234.5. */
#pragma once

#include "base/currency.h"
#include "model/messages.h"
#include "model/phrases.h"

#include <jansson.h>

typedef struct {
    const char *code, *tag; /* the tag follows BCP 47 */
    const Phrase *catalogue;
} Language;

/* Takes "en" or "zh", also as people write them: "zh-CN", "English". */
MUST_USE const Language *language_find(const char *name, GError **error);

/* The language that an Accept-Language header prefers, such as "zh-TW, en;q=0.8". NULL if it names
 * none of ours. */
const Language *language_choose(const char *accepted);

/* For messages.h. Takes NULL for a reader who chose no language. */
Wording language_wording(const Language *language);

/* A phrase's template, or NULL if the catalogue lacks it. */
const char *words_find(const Phrase *catalogue, const char *code);

/* Packs names and values as they are stored, in a JSON object of strings. The caller frees it. */
#define words_arguments(...) words_pack((const char *const[]){__VA_ARGS__, NULL})
char *words_pack(const char *const *names_and_values);

/* One of the parsed arguments, or an empty string if it is missing. */
const char *words_argument(const json_t *arguments, const char *name);

/* The caller frees the sentence. A code that the catalogue lacks is shown in English, or else as
 * it is stored. */
char *words_render(const Phrase *catalogue, const char *code, const char *arguments);

/* The same for arguments that may lack a currency, such as those of the audit log. */
char *words_render_in(const Phrase *catalogue, const char *code, const char *arguments,
                      const Currency *default_currency);
