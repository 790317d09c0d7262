#include "invoicing/documents/presented.h"

#include "model/price.h"
#include "model/tenant.h"

void presented_clear(Presented *shown)
{
    g_clear_pointer(&shown->lines, g_array_unref);
}

ShortText presented_date(const Presented *shown, int64_t instant_ms)
{
    ShortText date = instant_format(instant_ms, shown->zone);
    date.text[strlen("2026-03-04")] = '\0';
    return date;
}

ShortText presented_tax_rate(const Presented *shown)
{
    ShortText rate =
        decimal_format(shown->document.tax_terms.millionths, power_of_ten(TAX_RATE_PLACES - 2), 0);
    g_strlcat(rate.text, "%", sizeof rate.text);
    return rate;
}

char *presented_line_title(const Line *line, const Phrase *catalogue)
{
    g_autofree char *code = g_strconcat(
        "line.", line->kind == LINE_USAGE ? meter_hourly(line->meter)->key : line_name(line), NULL);
    g_autofree char *arguments = words_arguments("meter", line_name(line), "sku", line->sku);
    return words_render(catalogue, words_find(catalogue, code) ? code : "line.", arguments);
}

char *presented_line_detail(const Line *line, const Phrase *catalogue)
{
    if (line->price_nanos < 0)
        return g_strdup(words_find(
            catalogue, line->price_nanos == PRICE_MISSING ? "note.no_price" : "note.not_billed"));
    g_autofree char *code = g_strconcat("class.", class_name(line->price_class), NULL);
    GString *detail = g_string_new(words_find(catalogue, code));
    if (!text_is_empty(line->labels)) {
        g_autofree char *arguments = words_arguments("labels", line->labels);
        g_autofree char *labels = words_render(catalogue, "note.labels", arguments);
        g_string_append_printf(detail, "%s%s", detail->len ? ", " : "", labels);
    }
    if (line->above > 0) {
        g_autofree char *arguments = words_arguments(
            "above", decimal_group(decimal_format(line->above, power_of_ten(TIER_PLACES), 0)).text);
        g_autofree char *tier = words_render(catalogue, "note.tier", arguments);
        g_string_append_printf(detail, "%s%s", detail->len ? ", " : "", tier);
    }
    return g_string_free(detail, false);
}
