#include "format/table_writer.h"

#include <csv.h>

/* A table buffers this many rows to learn its widths, and streams the rest. */
enum {
    ALIGNED_ROWS_MAX = 2000,
    SHOWN_COLUMNS_MAX = 64
};

const char *const format_names[] = {
    [FORMAT_TABLE] = "table", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json", NULL};

struct TableWriter {
    FILE *out;
    Format format;
    const Column *columns;
    int shown[SHOWN_COLUMNS_MAX];
    int widths[SHOWN_COLUMNS_MAX];
    size_t shown_count;
    int64_t row_count;
    GPtrArray *buffered_cells; /* of the table's rows that are not printed yet */
    GString *deferred_remarks; /* NULL while remarks are printed at once */
    bool has_byte_order_mark;
};

TableWriter *table_writer_new(FILE *out, Format format, const Column *columns, const void *request)
{
    TableWriter *writer = g_new(TableWriter, 1);
    *writer = (TableWriter){.out = out,
                            .format = format,
                            .columns = columns,
                            .buffered_cells = g_ptr_array_new_with_free_func(g_free)};
    for (int i = 0; columns[i].name; i++) {
        g_assert(i < SHOWN_COLUMNS_MAX);
        if ((!columns[i].applies || columns[i].applies(request)) &&
            !(columns[i].programs_only && format == FORMAT_TABLE))
            writer->shown[writer->shown_count++] = i;
    }
    return writer;
}

void table_writer_free(TableWriter *writer)
{
    g_ptr_array_unref(writer->buffered_cells);
    if (writer->deferred_remarks)
        g_string_free(writer->deferred_remarks, true);
    g_free(writer);
}

void table_writer_add_byte_order_mark(TableWriter *writer)
{
    writer->has_byte_order_mark = true;
}

static const Column *shown_column(const TableWriter *writer, size_t position)
{
    return &writer->columns[writer->shown[position]];
}

static int terminal_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        width += g_unichar_iswide(character) ? 2 : !g_unichar_iszerowidth(character);
    }
    return width;
}

static void buffer_cell(TableWriter *writer, size_t position, char *text)
{
    writer->widths[position] = MAX(writer->widths[position], terminal_width(text));
    g_ptr_array_add(writer->buffered_cells, text);
}

/* A last column, such as one for comments, needs no heading if the whole table leaves it empty. */
static void drop_unused_heading(TableWriter *writer)
{
    char **cells = (char **)writer->buffered_cells->pdata;
    size_t last = writer->shown_count - 1, count = writer->buffered_cells->len;
    bool is_unused = writer->row_count > 0 && writer->row_count < ALIGNED_ROWS_MAX &&
                     count == (size_t)(writer->row_count + 1) * writer->shown_count;
    for (size_t i = last + writer->shown_count; is_unused && i < count; i += writer->shown_count)
        is_unused = text_is_empty(cells[i]);
    if (is_unused)
        cells[last][0] = '\0';
}

static void print_buffered(TableWriter *writer)
{
    drop_unused_heading(writer);
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < writer->buffered_cells->len;) {
        g_string_truncate(line, 0);
        for (size_t position = 0; position < writer->shown_count; position++) {
            const char *text = writer->buffered_cells->pdata[i++];
            int padding = writer->widths[position] - terminal_width(text);
            int before = column_is_number(shown_column(writer, position)->type) ? padding : 0;
            g_string_append_printf(line, "%*s%s%*s  ", before, "", text, padding - before, "");
        }
        fprintf(writer->out, "%s\n", g_strchomp(line->str));
    }
    g_ptr_array_set_size(writer->buffered_cells, 0);
}

static void write_head(TableWriter *writer)
{
    if (writer->has_byte_order_mark)
        fputs("\uFEFF", writer->out);
    if (writer->format == FORMAT_JSON)
        fputs("{\"data\": [", writer->out);
    for (size_t i = 0; i < writer->shown_count; i++) {
        const char *name = shown_column(writer, i)->name;
        if (writer->format == FORMAT_TABLE)
            buffer_cell(writer, i, g_strdelimit(g_ascii_strup(name, -1), "_", ' '));
        else if (writer->format == FORMAT_CSV)
            fprintf(writer->out, "%s%c", name, i + 1 < writer->shown_count ? ',' : '\n');
    }
}

static void write_table_row(TableWriter *writer, const Cell *cells)
{
    for (size_t i = 0; i < writer->shown_count; i++) {
        ShortText space;
        const char *text =
            cell_for_people(shown_column(writer, i)->type, &cells[writer->shown[i]], &space);
        buffer_cell(writer, i, g_strdup(text ? text : ""));
    }
    if (writer->row_count >= ALIGNED_ROWS_MAX)
        print_buffered(writer);
}

static void write_csv_text(FILE *out, const char *text)
{
    /* A spreadsheet would run text that starts like a formula; an apostrophe keeps it text. */
    g_autofree char *guarded = strchr("=+-@", text[0]) ? g_strconcat("'", text, NULL) : NULL;
    if (guarded)
        text = guarded;
    if (strpbrk(text, ",;\"\r\n\t"))
        csv_fwrite(out, text, strlen(text));
    else
        fputs(text, out);
}

static void write_csv_row(TableWriter *writer, const Cell *cells)
{
    for (size_t i = 0; i < writer->shown_count; i++) {
        ShortText space;
        ColumnType type = shown_column(writer, i)->type;
        const char *text = cell_exact(type, &cells[writer->shown[i]], &space);
        if (text && (type == COLUMN_TEXT || type == COLUMN_UNIT))
            write_csv_text(writer->out, text);
        else if (text)
            fputs(text, writer->out);
        fputc(i + 1 < writer->shown_count ? ',' : '\n', writer->out);
    }
}

static void write_json_row(TableWriter *writer, const Cell *cells)
{
    json_auto_t *row = json_object();
    for (size_t i = 0; i < writer->shown_count; i++) {
        const Column *column = shown_column(writer, i);
        json_object_set_new(row, column->name, cell_json(column->type, &cells[writer->shown[i]]));
    }
    fputs(writer->row_count > 1 ? ",\n  " : "\n  ", writer->out);
    json_dumpf(row, writer->out, 0);
}

void table_writer_row(TableWriter *writer, const Cell *cells)
{
    if (writer->row_count++ == 0)
        write_head(writer);
    if (writer->format == FORMAT_TABLE)
        write_table_row(writer, cells);
    else if (writer->format == FORMAT_CSV)
        write_csv_row(writer, cells);
    else
        write_json_row(writer, cells);
}

void table_writer_remark(TableWriter *writer, const char *format, ...)
{
    if (writer->format != FORMAT_TABLE)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (writer->deferred_remarks) {
        g_string_append_printf(writer->deferred_remarks, "%s\n", line);
        return;
    }
    print_buffered(writer);
    fprintf(writer->out, "%s\n", line);
}

void table_writer_defer_remarks(TableWriter *writer)
{
    if (!writer->deferred_remarks)
        writer->deferred_remarks = g_string_new(NULL);
}

void table_writer_end(TableWriter *writer, json_t *extras)
{
    if (writer->row_count == 0)
        write_head(writer);
    print_buffered(writer);
    if (writer->deferred_remarks)
        fputs(writer->deferred_remarks->str, writer->out);
    if (writer->format != FORMAT_JSON)
        return;
    fputs(writer->row_count ? "\n]" : "]", writer->out);
    if (json_object_size(extras) > 0) {
        fputs(", ", writer->out);
        json_dumpf(extras, writer->out, JSON_EMBED);
    }
    fputs("}\n", writer->out);
}
