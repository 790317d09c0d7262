#include "model/message_catalogue.h"

#include "model/phrases.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define TERM_PREFIX "term."

enum {
    PHRASE_LETTERS_MIN = 5
};

static const MessageEntry listed[] = {
#include <messages.inc>
};

/* A phrase's template as a message's. In a sentence, its amounts are text like any other. */
static const char *convert(const char *template)
{
    GString *converted = g_string_new(template);
    for (const char *form = "$#,/"; *form; form++)
        g_string_replace(converted, (char[]){'{', *form, '\0'}, "{", 0);
    g_string_replace(converted, "{&", "{@", 0);
    return g_string_free(converted, false);
}

static bool has_words(const char *template)
{
    int letters = 0, arguments = 0;
    for (const char *next = template; *next; next++) {
        if (*next == '{') {
            next = strchr(next, '}');
            arguments++;
        } else {
            letters += g_ascii_isalpha(*next);
        }
    }
    return letters >= PHRASE_LETTERS_MIN && arguments <= MESSAGE_ARGUMENTS_MAX;
}

static void add_phrases(GArray *entries)
{
    g_autoptr(GHashTable) in_english = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Phrase *phrase = english; phrase->code; phrase++)
        g_hash_table_insert(in_english, (char *)phrase->code, (char *)phrase->template);
    for (const Phrase *phrase = chinese; phrase->code; phrase++) {
        const char *template = g_hash_table_lookup(in_english, phrase->code);
        MessageEntry entry;
        if (g_str_has_prefix(phrase->code, TERM_PREFIX))
            entry =
                (MessageEntry){NO_CODE, template ? template : phrase->code + strlen(TERM_PREFIX),
                               phrase->template};
        else if (template && has_words(template))
            entry = (MessageEntry){phrase->code, convert(template), phrase->template};
        else
            continue;
        g_array_append_val(entries, entry);
    }
}

static gpointer gather(gpointer data G_GNUC_UNUSED)
{
    GArray *entries = g_array_new(true, false, sizeof(MessageEntry));
    for (size_t i = 0; i < G_N_ELEMENTS(listed); i++)
        if (*listed[i].chinese)
            g_array_append_vals(entries, &listed[i], 1);
    add_phrases(entries);
    return g_array_free(entries, false);
}

const MessageEntry *message_catalogue(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, gather, NULL);
}

static gpointer index_fixed(gpointer data G_GNUC_UNUSED)
{
    GHashTable *fixed = g_hash_table_new(g_str_hash, g_str_equal);
    for (const MessageEntry *entry = message_catalogue(); entry->code; entry++)
        if (!strchr(entry->english, '{') && !g_hash_table_contains(fixed, entry->english))
            g_hash_table_insert(fixed, (char *)entry->english, (MessageEntry *)entry);
    return fixed;
}

const MessageEntry *message_catalogue_find(const char *english_text)
{
    static GOnce once = G_ONCE_INIT;
    return g_hash_table_lookup(g_once(&once, index_fixed, NULL), english_text);
}
