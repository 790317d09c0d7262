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

const Language *language_find(const char *name, GError **error)
{
    static const Language languages[] = {{"en", "en", english}, {"zh", "zh-CN", chinese}};
    static const char *const spellings[][9] = {
        {"en", "en-us", "en-gb", "english", "英文"},
        {"zh", "zh-cn", "zh-hans", "zh-hans-cn", "zh-sg", "chinese", "中文", "简体中文"}};
    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++)
        if (text_choose(name, spellings[i]) >= 0)
            return &languages[i];
    g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "is neither en nor zh");
    return NULL;
}

const char *words_find(const Phrase *catalogue, const char *code)
{
    while (catalogue->code && !text_equal(catalogue->code, code))
        catalogue++;
    return catalogue->template;
}

static const char *find_or_english(const Phrase *catalogue, const char *code)
{
    const char *template = words_find(catalogue, code);
    return template ? template : words_find(english, code);
}

static const char *fill(const Phrase *catalogue, const json_t *arguments, const char *name)
{
    const char *text = json_string_value(json_object_get(arguments, name + (*name == '@')));
    if (!text || *name != '@')
        return text ? text : "?";
    g_autofree char *code = g_strconcat("term.", text, NULL);
    const char *term = find_or_english(catalogue, code);
    return term ? term : text;
}

char *words_render(const Phrase *catalogue, const char *code, const char *arguments)
{
    const char *template = find_or_english(catalogue, code);
    if (!template)
        return g_strjoin(" ", code, arguments, NULL);

    json_auto_t *object = json_loads(arguments, 0, NULL);
    g_auto(GStrv) pieces = g_strsplit_set(template, "{}", -1);
    GString *sentence = g_string_new(NULL);
    for (size_t i = 0; pieces[i]; i++)
        g_string_append(sentence, i % 2 ? fill(catalogue, object, pieces[i]) : pieces[i]);
    return g_string_free(sentence, false);
}
