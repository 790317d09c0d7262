#include "invoicing/documents/pdf.h"

#include "format/cell.h"
#include "invoicing/documents/causes.h"
#include "invoicing/documents/page_layout.h"

/* Where the columns start. */
enum {
    HALF = 255,
    FACT_VALUE = 110,
    QUANTITY = 175,
    UNIT = 262,
    PRICE = 330,
    AMOUNT = 405,
    GUTTER = 8,
    END = PAGE_TEXT_WIDTH,
    TOTALS_HEIGHT = 120,
};

typedef struct {
    const Presented *shown;
    const Phrase *catalogue;
    json_t *details;
    GPtrArray *strings; /* freed at the end */
} Pdf;

static const char *keep(const Pdf *pdf, char *text)
{
    g_ptr_array_add(pdf->strings, text);
    return text;
}

static const char *word(const Pdf *pdf, const char *prefix, const char *name)
{
    g_autofree char *code = g_strconcat(prefix, name, NULL);
    const char *found = words_find(pdf->catalogue, code);
    return found ? found : name;
}

#define label(pdf, name) word((pdf), "pdf.", (name))
#define phrase(pdf, code, ...)                                                                     \
    keep((pdf),                                                                                    \
         words_render((pdf)->catalogue, "pdf." code, keep((pdf), words_arguments(__VA_ARGS__))))

static const char *shown_as(const Pdf *pdf, ColumnType type, Cell cell)
{
    ShortText space;
    return keep(pdf, g_strdup(cell_for_people(type, &cell, &space)));
}

static const char *money(const Pdf *pdf, int64_t amount)
{
    return shown_as(pdf, COLUMN_MONEY, MONEY_CELL(amount, &pdf->shown->currency));
}

static const char *detail(const Pdf *pdf, const char *name)
{
    return words_argument(pdf->details, name);
}

/* The address, tax id and email of the issuer or the tenant, without empty lines. */
static const char *party(const Pdf *pdf, const char *address, const char *tax_id, const char *email)
{
    const char *lines[] = {address, *tax_id ? phrase(pdf, "tax_id", "id", tax_id) : "", email};
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        g_string_append_printf(text, "%s%s", text->len && *lines[i] ? "\n" : "", lines[i]);
    return keep(pdf, g_string_free(text, false));
}

static void two_columns(PageLayout *layout, Box like, const char *left, const char *right)
{
    Box boxes[3] = {like, like};
    boxes[0].text = left;
    boxes[1].text = right;
    boxes[1].left = HALF;
    boxes[0].width = boxes[1].width = END - HALF;
    page_layout_row(layout, boxes);
}

static void compose_parties(PageLayout *layout, const Pdf *pdf)
{
    const Document *document = &pdf->shown->document;
    two_columns(layout, (Box){.is_faint = true}, label(pdf, "from"), label(pdf, "to"));
    two_columns(layout, (Box){.size = 10, .is_bold = true}, detail(pdf, "issuer_name"),
                *document->tenant_name ? document->tenant_name : document->tenant);
    two_columns(layout, (Box){0},
                party(pdf, detail(pdf, "issuer_address"), detail(pdf, "issuer_tax_id"),
                      detail(pdf, "issuer_email")),
                party(pdf, detail(pdf, "address"), detail(pdf, "tax_id"), detail(pdf, "email")));
}

static void fact(PageLayout *layout, const Pdf *pdf, const char *name, const char *value)
{
    if (*value)
        page_layout_boxes(layout, {label(pdf, name), 0, FACT_VALUE - GUTTER, .is_faint = true},
                          {value, FACT_VALUE, END - FACT_VALUE});
}

static const char *causes_of(const Pdf *pdf)
{
    g_auto(GStrv) causes = g_strsplit(pdf->shown->document.causes, ",", -1);
    GString *text = g_string_new(NULL);
    for (char **cause = causes; *cause; cause++)
        g_string_append_printf(text, "%s%s", text->len ? label(pdf, "comma") : "",
                               word(pdf, "cause.", *cause));
    return keep(pdf, g_string_free(text, false));
}

static void compose_facts(PageLayout *layout, const Pdf *pdf)
{
    const Presented *shown = pdf->shown;
    const Document *document = &shown->document;
    bool is_issued = document_is_issued(document);
    fact(layout, pdf, "issued", is_issued ? presented_date(shown, document->made_ms).text : "");
    fact(layout, pdf, "due_date",
         presented_is_payable(shown) ? presented_date(shown, document->due_ms - 1).text : "");
    fact(layout, pdf, "period",
         phrase(pdf, "range", "from", presented_date(shown, document->range.from_ms).text, "to",
                presented_date(shown, document->range.to_ms - 1).text, "zone", document->timezone));
    fact(layout, pdf, "account", document->tenant);
    fact(layout, pdf, "plan", detail(pdf, "plan"));
    fact(layout, pdf, pdf->shown->currency.is_unit ? "own_unit" : "currency", document->currency);
    fact(layout, pdf, "voided_by", shown->voided_by ? shown->voided_by : "");
    fact(layout, pdf, "replaces", shown->replaces ? shown->replaces : "");
    fact(layout, pdf, "corrects", document->corrects);
    fact(layout, pdf, "cause", causes_of(pdf));
    fact(layout, pdf, "evidence", keep(pdf, causes_translate_evidence(document, pdf->catalogue)));
}

static void table_row(PageLayout *layout, const char *const *cells, bool is_heading)
{
    page_layout_boxes(
        layout, {cells[0], 0, QUANTITY - GUTTER, .is_bold = is_heading},
        {cells[1], QUANTITY, UNIT - QUANTITY - GUTTER, 0, is_heading, .is_right = true,
         .shrinks = true},
        {cells[2], UNIT, PRICE - UNIT - GUTTER / 2, .is_bold = is_heading},
        {cells[3], PRICE, AMOUNT - PRICE, 0, is_heading, .is_right = true, .shrinks = true},
        {cells[4], AMOUNT + GUTTER, END - AMOUNT - GUTTER, 0, is_heading, .is_right = true,
         .shrinks = true});
    page_layout_rule(layout, 0, !is_heading);
}

static void compose_heading(PageLayout *layout, void *pdf)
{
    table_row(layout,
              (const char *[]){label(pdf, "description"), label(pdf, "quantity"),
                               label(pdf, "unit"), label(pdf, "price"), label(pdf, "amount")},
              true);
}

/* In the priced unit, so that the quantity times the price is the amount. */
static const char *quantity_of(const Pdf *pdf, const Line *line)
{
    int64_t scale = power_of_ten(6);
    Wide rounded = divide_rounded(line->quantity * scale, line->meter->steps_per_priced_unit);
    return keep(pdf, g_strdup(decimal_group(decimal_format(rounded, scale, 2)).text));
}

static void compose_line(PageLayout *layout, const Pdf *pdf, const Line *line)
{
    const char *title = keep(pdf, presented_line_title(line, pdf->catalogue));
    const char *remark = keep(pdf, presented_line_detail(line, pdf->catalogue));
    const char *cells[] = {*remark ? phrase(pdf, "noted", "title", title, "note", remark) : title,
                           "", "", "", line->price_nanos >= 0 ? money(pdf, line->amount) : ""};
    if (!line_is_amount(line)) {
        cells[1] = quantity_of(pdf, line);
        cells[2] = word(pdf, "unit.", line->meter->priced_unit);
    }
    if (!line_is_amount(line) && line->price_nanos >= 0)
        cells[3] =
            shown_as(pdf, COLUMN_PRICE, PRICE_CELL(line->price_nanos, &pdf->shown->currency));
    table_row(layout, cells, false);
}

static void total_row(PageLayout *layout, const Pdf *pdf, const char *name, int64_t amount,
                      bool is_bold)
{
    page_layout_boxes(layout,
                      {name, QUANTITY, AMOUNT - QUANTITY - 20, 0, is_bold, .is_right = true},
                      {money(pdf, amount), AMOUNT - 12, END - AMOUNT + 12, 0, is_bold,
                       .is_right = true, .shrinks = true});
}

static void compose_totals(PageLayout *layout, const Pdf *pdf)
{
    const Presented *shown = pdf->shown;
    const Document *document = &shown->document;
    page_layout_keep(layout, TOTALS_HEIGHT);
    page_layout_skip(layout, 4);
    total_row(layout, pdf, label(pdf, "subtotal"), document->subtotal, false);
    total_row(layout, pdf, phrase(pdf, "tax", "rate", presented_tax_rate(shown).text),
              document->tax, false);
    page_layout_rule(layout, UNIT, false);
    total_row(layout, pdf, phrase(pdf, "total", "currency", document->currency), document->total,
              true);
    int64_t credited = presented_credited(shown);
    if (!document_is_issued(document) || document->total <= 0 ||
        (shown->paid == 0 && credited == 0))
        return;
    if (shown->paid != 0)
        total_row(layout, pdf, label(pdf, "paid"), -shown->paid, false);
    if (credited != 0)
        total_row(layout, pdf, label(pdf, "credited"), -credited, false);
    total_row(layout, pdf, phrase(pdf, "due", "date", presented_date(shown, shown->now_ms).text),
              shown->due, true);
    if (shown->reserved != 0)
        total_row(layout, pdf, label(pdf, "reserved"), shown->reserved, false);
}

static void footnote(PageLayout *layout, const char *text)
{
    page_layout_boxes(layout, {text, 0, END, 8, .is_faint = true});
}

static void compose(PageLayout *layout, void *data)
{
    const Pdf *pdf = data;
    const Presented *shown = pdf->shown;
    const Document *document = &shown->document;
    const char *kind = label(pdf, document->kind);
    page_layout_boxes(
        layout, {shown->voided_by ? phrase(pdf, "void", "kind", kind) : kind, 0, HALF, 22, true},
        {document_is_issued(document) ? document->number : label(pdf, shown->status), HALF,
         END - HALF, 13, true, .is_right = true});
    page_layout_rule(layout, 0, false);
    page_layout_skip(layout, 10);
    compose_parties(layout, pdf);
    page_layout_skip(layout, 14);
    compose_facts(layout, pdf);
    page_layout_skip(layout, 16);
    page_layout_keep(layout, TOTALS_HEIGHT);
    compose_heading(layout, data);
    page_layout_repeat(layout, compose_heading);
    for (guint i = 0; i < shown->lines->len; i++)
        compose_line(layout, pdf, &g_array_index(shown->lines, Line, i));
    page_layout_repeat(layout, NULL);
    compose_totals(layout, pdf);
    page_layout_skip(layout, 16);
    fact(layout, pdf, "payment",
         document->total > 0 && !text_equal(shown->status, STATUS_VOID)
             ? detail(pdf, "payment_instructions")
             : "");
    page_layout_skip(layout, 8);
    if (document_is_void_note(document))
        footnote(layout, phrase(pdf, "voids", "invoice", document->corrects));
    else if (document_is_correction(document))
        footnote(layout, phrase(pdf, "differences", "invoice", document->corrects));
    if (document->tax_terms.is_included)
        footnote(layout, label(pdf, "includes_tax"));
    footnote(layout, label(pdf, "rounding"));
}

static char *footer(int page, int pages, void *data)
{
    const Pdf *pdf = data;
    const Document *document = &pdf->shown->document;
    return g_strdup(
        phrase(pdf, "footer", "number",
               document_is_issued(document) ? document->number : label(pdf, pdf->shown->status),
               "page", decimal_format(page, 1, 0).text, "pages", decimal_format(pages, 1, 0).text));
}

bool pdf_write(const Presented *shown, const Language *language, FILE *out, bool *lacks_glyphs,
               GError **error)
{
    json_auto_t *details = json_loads(shown->document.details, 0, NULL);
    language = language ? language : language_find(words_argument(details, "language"), error);
    if (!language)
        return fail_within(error, "the document's language ");
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    Printing printing = {shown->document.number, language->tag, compose, footer,
                         &(Pdf){shown, language->catalogue, details, strings}};
    bool printed = page_layout_print(&printing, out, error);
    *lacks_glyphs = printing.missing_glyphs > 0;
    return printed;
}
