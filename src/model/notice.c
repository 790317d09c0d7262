#include "model/notice.h"

#include "model/meters.h"

#include <jansson.h>

NoticeCodes notice_general_codes(const Finding *finding)
{
    return (NoticeCodes){*finding->tenant ? "notice.about_tenant" : "notice.general",
                         "remedy.review"};
}

static void merge(json_t *all, const char *arguments)
{
    json_object_update_new(all, json_loads(arguments, 0, NULL));
}

char *notice_arguments(const Finding *finding, const char *name, const char *remedy,
                       const Currency *currency)
{
    json_auto_t *all = json_object();
    merge(all, finding->details);
    merge(all, finding->arguments);
    /* The first release stored a meter's figures without their unit. */
    if (json_object_get(all, "meter") && !json_object_get(all, "unit")) {
        const Meter *meter = meter_find(words_argument(all, "meter"), NULL, NULL);
        json_object_set_new(all, "unit", json_string(meter ? meter->unit : ""));
    }
    g_autofree char *word = text_as_shell_word(finding->tenant);
    g_autofree char *own =
        words_arguments("finding", decimal_format(finding->id, 1, 0).text, "kind", finding->kind,
                        "tenant", finding->tenant, "tenant_word", word, "name",
                        *name ? name : finding->tenant, "message", finding->code, "cause",
                        finding->cause, "spared", finding->spared, "remedy", remedy, "stake",
                        finding->amount_at_risk == AT_RISK_UNKNOWN
                            ? ""
                            : money_format(currency, finding->amount_at_risk).text,
                        "currency", currency->code, "api_key", finding->api_key);
    merge(all, own);
    return json_dumps(all, JSON_COMPACT);
}

static void add_line(GString *text, const Phrase *catalogue, const char *code,
                     const char *arguments)
{
    g_autofree char *line = words_render(catalogue, code, arguments);
    g_string_append_printf(text, "%s%s", text->len ? "\n" : "", line);
}

char *notice_text(const Phrase *catalogue, const char *arguments)
{
    static const char *const details[] = {"stake", "hours", "clue", "sessions",
                                          "nodes", "keys",  "skus", "spared"};
    json_auto_t *all = json_loads(arguments, 0, NULL);
    GString *text = g_string_new(NULL);
    add_line(text, catalogue, words_argument(all, "message"), arguments);
    for (size_t i = 0; i < G_N_ELEMENTS(details); i++) {
        g_autofree char *code = g_strconcat("detail.", details[i], NULL);
        if (*words_argument(all, details[i]))
            add_line(text, catalogue, code, arguments);
    }
    const char *remedy = words_argument(all, "remedy");
    if (*remedy)
        add_line(text, catalogue, remedy, arguments);
    return g_string_free(text, false);
}
