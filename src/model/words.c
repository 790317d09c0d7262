#include "model/words.h"

#include "base/text.h"
#include "model/measure.h"

#include <jansson.h>

enum {
    NUMBER_LENGTH_MAX = 40,
    LANGUAGE_RANGES_MAX = 32,
};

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

const Language *language_choose(const char *accepted)
{
    const Language *chosen = NULL;
    double chosen_weight = 0;
    g_auto(GStrv) ranges = g_strsplit(accepted, ",", LANGUAGE_RANGES_MAX);
    for (char **range = ranges; *range; range++) {
        const char *quality = strstr(g_strstrip(*range), "q=");
        double weight = quality ? g_ascii_strtod(quality + strlen("q="), NULL) : 1;
        g_autofree char *primary_tag = g_strndup(*range, strcspn(*range, "-_; "));
        const Language *language = language_find(primary_tag, NULL);
        if (language && weight > chosen_weight) {
            chosen = language;
            chosen_weight = weight;
        }
    }
    return chosen;
}

Wording language_wording(const Language *language)
{
    return !language                        ? WORDING_AS_WRITTEN
           : language->catalogue == chinese ? WORDING_CHINESE
                                            : WORDING_ENGLISH;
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

/* Whether the text is a number as decimal_format() writes it, with room for a sign and commas. */
static bool is_number(const char *text)
{
    const char *digits = text + (*text == '-');
    return g_ascii_isdigit(*digits) && digits[strspn(digits, "0123456789.")] == '\0' &&
           strlen(text) <= NUMBER_LENGTH_MAX;
}

static ShortText format_number(const char *text, const Currency *currency)
{
    ShortText number;
    g_strlcpy(number.text, text, sizeof number.text);
    return currency ? money_for_people(currency, number) : decimal_group(number);
}

static void fill(GString *sentence, const Phrase *catalogue, const json_t *arguments,
                 const char *placeholder, const Currency *currency)
{
    char form = g_ascii_ispunct(*placeholder) ? *placeholder++ : '\0';
    const char *text = json_string_value(json_object_get(arguments, placeholder));
    if (text && (form == '@' || form == '/')) {
        g_autofree char *code = g_strconcat(form == '@' ? "term." : "file.", text, NULL);
        const char *term = find_or_english(catalogue, code);
        g_string_append(sentence, term ? term : text);
    } else if (text && form == '&') {
        g_autofree char *message =
            message_translate(text, catalogue == chinese ? WORDING_CHINESE : WORDING_AS_WRITTEN);
        g_string_append(sentence, message);
    } else if (text && form && is_number(text)) {
        bool is_money =
            form == '$' || (form == '#' && text_equal(words_argument(arguments, "measure"),
                                                      measure_names[MEASURE_AMOUNT]));
        g_string_append(sentence, format_number(text, is_money ? currency : NULL).text);
    } else {
        g_string_append(sentence, text ? text : "?");
    }
}

char *words_render_in(const Phrase *catalogue, const char *code, const char *arguments,
                      const Currency *default_currency)
{
    const char *template = find_or_english(catalogue, code);
    if (!template)
        return g_strjoin(" ", code, arguments, NULL);

    json_auto_t *object = json_loads(arguments, 0, NULL);
    const char *currency_code = words_argument(object, "currency");
    Currency own;
    const Currency *currency =
        *currency_code && currency_find(currency_code, &own, NULL) ? &own : default_currency;
    g_auto(GStrv) pieces = g_strsplit_set(template, "{}", -1);
    GString *sentence = g_string_new(NULL);
    for (size_t i = 0; pieces[i]; i++) {
        if (i % 2)
            fill(sentence, catalogue, object, pieces[i], currency);
        else
            g_string_append(sentence, pieces[i]);
    }
    return g_string_free(sentence, false);
}

char *words_render(const Phrase *catalogue, const char *code, const char *arguments)
{
    return words_render_in(catalogue, code, arguments, NULL);
}
