#include "platform/kernel/sheet.h"

#include "format/written_number.h"
#include "model/name.h"
#include "record/record.h"

#include <inttypes.h>

const char *const sheet_usual_labels[] = {LABEL_PROJECT, LABEL_USER, NULL};

void sheet_start(Sheet *sheet, size_t value_size)
{
    sheet->values = g_array_new(false, false, (guint)value_size);
    sheet->lines = g_array_new(false, false, sizeof(int64_t));
    sheet->classes = g_byte_array_new();
    sheet->nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    sheet->traits.ignored_columns = g_string_new(NULL);
    sheet->remarks = sheet->unreadable_resources = FAULTS_OF(sheet->file->name);
    sheet->traits.refused_labels = sheet->traits.left_out_labels = FAULTS_OF(sheet->file->name);
    sheet->strings = g_string_chunk_new(65536);
}

bool sheet_read(Sheet *sheet, const TableColumn *columns, size_t value_size,
                void (*take_row)(TableRow *row, void *sheet), GError **error)
{
    sheet_start(sheet, value_size);
    g_autoptr(GHashTable) positions = g_hash_table_new(g_str_hash, g_str_equal);
    sheet->positions = positions;
    bool sound = table_read(&(TableReading){.file = sheet->file,
                                            .kind = sheet->kind,
                                            .currency_code = sheet_currency(sheet)->code,
                                            .columns = columns,
                                            .free_text = sheet->free_text,
                                            .label_names = sheet->label_names,
                                            .take_row = take_row,
                                            .context = sheet,
                                            .takes_simulated = sheet->settings->simulated,
                                            .progress = sheet->progress,
                                            .traits = &sheet->traits},
                            error);
    sheet->positions = NULL;
    return sound;
}

void sheet_clear(Sheet *sheet)
{
    if (!sheet->values)
        return;
    g_clear_pointer(&sheet->values, g_array_unref);
    g_array_unref(sheet->lines);
    g_byte_array_unref(sheet->classes);
    g_hash_table_unref(sheet->nodes);
    g_string_free(sheet->traits.ignored_columns, true);
    faults_clear(&sheet->traits.refused_labels);
    faults_clear(&sheet->traits.left_out_labels);
    faults_clear(&sheet->remarks);
    faults_clear(&sheet->unreadable_resources);
    g_string_chunk_free(sheet->strings);
}

const char *sheet_keep(Sheet *sheet, const char *text)
{
    return g_string_chunk_insert(sheet->strings, text);
}

const char *sheet_intern(Sheet *sheet, const char *text)
{
    return g_string_chunk_insert_const(sheet->strings, text);
}

void sheet_add(Sheet *sheet, const TableRow *row, const char *key, const void *value)
{
    g_array_append_vals(sheet->values, value, 1);
    g_array_append_val(sheet->lines, row->line);
    if (key)
        g_hash_table_insert(sheet->positions, (char *)key, GUINT_TO_POINTER(sheet->values->len));
}

void *sheet_find(const Sheet *sheet, const char *key, int64_t *line)
{
    size_t number = GPOINTER_TO_UINT(g_hash_table_lookup(sheet->positions, key));
    if (number == 0)
        return NULL;
    *line = g_array_index(sheet->lines, int64_t, number - 1);
    return sheet->values->data + (number - 1) * g_array_get_element_size(sheet->values);
}

void sheet_add_repeat(Sheet *sheet, const TableRow *row, const char *earlier_labels)
{
    sheet->repeats++;
    if (!text_equal(row->labels->str, earlier_labels))
        faults_add(&sheet->traits.left_out_labels, row->line, NULL,
                   "it repeats an earlier row with other labels, and that row's are kept");
}

void sheet_fault_repeat(TableRow *row, int column, int64_t earlier_line)
{
    g_autofree char *cause =
        g_strdup_printf("is also on line %" PRId64 ", with other content; %s", earlier_line,
                        name_is_rounded_number(row->cells[column]) ? "it " ROUNDED_NUMBER_CAUSE
                                                                   : "keep one of the two rows");
    row_fault(row, column, cause);
}

const Currency *sheet_currency(const Sheet *sheet)
{
    return &sheet->settings->store_currency;
}

/* Whether the text has any currency's sign, or starts or ends with any currency's code. */
static bool names_a_currency(const char *text)
{
    for (const char *next = text; *next; next = g_utf8_next_char(next))
        if (g_unichar_type(g_utf8_get_char(next)) == G_UNICODE_CURRENCY_SYMBOL)
            return true;
    Currency found;
    size_t size = strlen(text), code_size = ISO_CODE_BYTES;
    g_autofree char *start = g_strndup(text, code_size);
    return size > code_size && (currency_find_iso(start, &found, NULL) ||
                                currency_find_iso(text + size - code_size, &found, NULL));
}

/* `is_certain` says that something other than the currency's mark rules out a decimal comma. */
static bool has_grouping_comma(const Currency *currency, const char *amount, const char *mark,
                               bool is_in_heading, bool is_certain)
{
    bool is_marked = text_equal(currency->code, "CNY") ? mark || is_in_heading
                                                       : mark && !text_equal(mark, currency->code);
    return (is_marked || is_certain) && written_money_has_grouping_comma(currency, amount);
}

int64_t sheet_money(const Sheet *sheet, TableRow *row, int column, int places, int64_t maximum)
{
    const Currency *currency = sheet_currency(sheet);
    g_autofree char *text = text_narrow(row->cells[column]);
    const char *unit = currency_mark_in(currency, text);
    if (has_grouping_comma(currency, text, unit, row->units[column],
                           places < 3 && row->decimal_mark == '.')) {
        /* Between semicolons, "2,490 $" is how a place with decimal commas writes 2.49. */
        if (row->decimal_mark == '.')
            memmove(strchr(text, ','), strchr(text, ',') + 1, strlen(strchr(text, ',')));
        else if (!g_ascii_isdigit(*text) || text_equal(currency->code, "CNY"))
            row_fault(row, column,
                      "is ambiguous: in a file with semicolons, \",\" marks decimals; write the "
                      "amount with no comma");
    }
    if (unit || !names_a_currency(text))
        return row_decimal_in(row, column, text, unit ? unit : currency->code, places, maximum);
    g_autofree char *cause = g_strdup_printf(
        "is not written in the store's currency; give the amount in %s, as a plain number",
        currency->code);
    row_fault(row, column, cause);
    return 0;
}

int64_t sheet_past_instant_ms(const Sheet *sheet, TableRow *row, int column)
{
    int64_t instant_ms = row_instant_ms(row, column);
    if (instant_ms > sheet->now_ms + FUTURE_MAX_MS)
        row_fault(row, column,
                  "is more than a day in the future; check the date and its time zone");
    return instant_ms;
}
