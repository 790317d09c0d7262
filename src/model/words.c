#include "model/words.h"

#include "base/text.h"

#include <jansson.h>

char *words_pack(const char *const *names_and_values)
{
    json_auto_t *object = json_object();
    for (const char *const *pair = names_and_values; pair[0]; pair += 2)
        json_object_set_new(object, pair[0], json_string(pair[1]));
    return json_dumps(object, JSON_COMPACT);
}

const char *words_argument(const json_t *arguments, const char *name)
{
    const char *text = json_string_value(json_object_get(arguments, name));
    return text ? text : "";
}

char *words_render(const Phrase *catalogue, const char *code, const char *arguments)
{
    while (catalogue->code && !text_equal(catalogue->code, code))
        catalogue++;
    if (!catalogue->code)
        return g_strjoin(" ", code, arguments, NULL);

    json_auto_t *object = json_loads(arguments, 0, NULL);
    g_auto(GStrv) pieces = g_strsplit_set(catalogue->template, "{}", -1);
    GString *sentence = g_string_new(NULL);
    for (size_t i = 0; pieces[i]; i++) {
        const char *text =
            i % 2 ? json_string_value(json_object_get(object, pieces[i])) : pieces[i];
        g_string_append(sentence, text ? text : "?");
    }
    return g_string_free(sentence, false);
}
