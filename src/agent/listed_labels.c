#include "agent/listed_labels.h"

#include "base/log.h"
#include "base/text.h"
#include "model/labels.h"

static void listed_label_clear(gpointer data)
{
    g_free(((ListedLabel *)data)->name);
    g_free(((ListedLabel *)data)->key);
}

static bool add_item(GArray *listed, const char *item, GError **error)
{
    g_auto(GStrv) halves = g_strsplit(item, "=", 2);
    const char *key = g_strstrip(halves[1] ? halves[1] : halves[0]);
    if (!*key)
        return fail(error, ERROR_USAGE, "--labels has \"%s\", with no key; write KEY or NAME=KEY",
                    text_excerpt(item).text);
    g_autoptr(GError) cause = NULL;
    char *name = label_name_parse(halves[0], &cause);
    if (!name)
        return fail(error, ERROR_USAGE, "--labels: \"%s\" %s; write NAME=KEY to give it a name",
                    text_excerpt(halves[0]).text, cause->message);
    g_array_append_vals(listed, &(ListedLabel){name, g_strdup(key)}, 1);
    return listed->len <= LABELS_MAX ||
           fail(error, ERROR_USAGE, "--labels has more than the limit of %d; list fewer",
                LABELS_MAX);
}

GArray *listed_labels_parse(const char *text, GError **error)
{
    g_autoptr(GArray) listed = g_array_new(false, false, sizeof(ListedLabel));
    g_array_set_clear_func(listed, listed_label_clear);
    g_auto(GStrv) items = g_strsplit(text ? text : "", ",", -1);
    for (char **item = items; *item; item++)
        if (*g_strstrip(*item) && !add_item(listed, *item, error))
            return NULL;
    return g_steal_pointer(&listed);
}

char *listed_labels_pick(const GArray *listed, const json_t *object, const char *holder)
{
    GString *labels = g_string_new(NULL);
    for (guint i = 0; i < listed->len; i++) {
        const ListedLabel *label = &g_array_index(listed, ListedLabel, i);
        const json_t *found = json_object_get(object, label->key);
        if (json_string_length(found) == 0 || labels_have_name(labels->str, label->name))
            continue;
        const char *value = json_string_value(found);
        if (strlen(value) != json_string_length(found) ||
            !labels_put(labels, label->name, value, NULL))
            log_line("the label %s of %s is left out, because it is too long or has a control "
                     "character; the usage is billed as usual",
                     label->name, holder);
    }
    return g_string_free(labels, false);
}
