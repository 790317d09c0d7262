#include "format/table_reader.h"

#include "format/table_header.h"
#include "model/name.h"

/* How many of an unquoted row's separators were part of free text, if only one place can have them.
 * One empty cell at the end is that of sacct -p. */
static guint count_stray_separators(const Splitter *splitter, const Header *header,
                                    const TableColumn *columns)
{
    guint width = splitter->offsets->len;
    if (!header->layout.is_unquoted || width <= header->width || splitter->was_broken ||
        header->first_free == ABSENT ||
        (width == header->width + 1 && !*splitter_cell(splitter, (int)width - 1)))
        return 0;
    for (int column = 0; columns[column].name; column++)
        if (header->positions[column] > header->first_free &&
            header->positions[column] < header->last_free)
            return 0;
    return width - header->width;
}

static void check_unread(const Splitter *splitter, const Header *header, TableRow *row,
                         const TableReading *reading)
{
    row->has_unread_usage = false;
    for (guint i = 0; i < header->unread->len; i++) {
        const UnreadColumn *unread = &g_array_index(header->unread, UnreadColumn, i);
        const char *cell = splitter_cell(splitter, unread->position);
        g_autofree char *cause = NULL;
        if (unread->guard)
            cause = column_guard_check(unread->guard, cell, reading->currency_code);
        else if (*cell && !*row->cells[unread->column])
            cause = g_strdup_printf("is not read, because the file also has the column %s, which "
                                    "is empty here; keep one of the two columns",
                                    text_excerpt(row->headings[unread->column]).text);
        row->has_unread_usage |= cause && unread->is_tolerated;
        if (!cause || unread->is_tolerated)
            continue;
        row->sound = false;
        faults_add(row->faults, row->line,
                   text_excerpt(header->headings->pdata[unread->position]).text, "\"%s\" %s",
                   text_excerpt(cell).text, cause);
    }
}

static const char *cell_at(const Splitter *splitter, const Header *header, int position,
                           guint strays)
{
    const char *cell =
        splitter_cell(splitter, position + (position > header->last_free ? (int)strays : 0));
    /* Our own CSV puts an apostrophe before text that a spreadsheet would run as a formula. */
    return cell +
           (!header->layout.is_unquoted && cell[0] == '\'' && cell[1] && strchr("=+-@", cell[1]));
}

static void read_labels(const Splitter *splitter, const Header *header, guint strays, TableRow *row,
                        const TableReading *reading)
{
    g_string_truncate(row->labels, 0);
    row->has_all_labels = false;
    for (guint i = 0; i < header->labels->len; i++) {
        const LabelColumn *column = &g_array_index(header->labels, LabelColumn, i);
        if (strays > 0 && column->position > header->first_free &&
            column->position < header->last_free)
            faults_add(&row->traits->left_out_labels, row->line, text_excerpt(column->heading).text,
                       "it lies between columns of free text that contain the separator");
        else
            label_column_read(column, cell_at(splitter, header, column->position, strays), row,
                              reading);
    }
}

static void explain_totals(const Splitter *splitter, TableRow *row)
{
    int first = 0;
    while (first < (int)splitter->offsets->len && !*splitter_cell(splitter, first))
        first++;
    if (name_is_of_totals(splitter_cell(splitter, first)))
        faults_add(row->faults, row->line, NULL, "it looks like a row of totals; delete it");
}

static void deliver_row(const Splitter *splitter, const Header *header, TableRow *row,
                        const TableReading *reading)
{
    guint strays = count_stray_separators(splitter, header, row->columns);
    guint width = splitter->offsets->len - strays, filled_width = width;
    while (filled_width > 0 && !*splitter_cell(splitter, (int)filled_width - 1))
        filled_width--;
    bool repeats_header = true; /* as happens where files were concatenated */
    for (int column = 0; row->columns[column].name; column++) {
        row->cells[column] = cell_at(splitter, header, header->positions[column], strays);
        repeats_header = repeats_header &&
                         (!row->in_file[column] ||
                          header_has_heading(header, row->columns, column, row->cells[column]));
    }
    bool is_fence = filled_width == 1 && g_str_has_prefix(splitter_cell(splitter, 0), "```");
    if (filled_width == 0 || repeats_header || is_fence)
        return;

    int64_t earlier_faults = row->faults->count;
    /* Where the last column may be empty, a stray separator looks just like padding. */
    bool may_be_padded = header->width_required == header->width || header->layout.is_unquoted;
    if ((may_be_padded ? filled_width : width) > header->width || width < header->width_required) {
        faults_add(row->faults, row->line, NULL, "it has %u cell%s where the header has %u%s",
                   width, plural(width), header->width,
                   reading->file->columns ? "; --columns must have a name, or a blank, for each"
                   : header->layout.is_unquoted
                       ? "; leave out columns of free text, such as JobName"
                   : width > header->width ? "; quote any cell that contains the separator"
                                           : "");
    } else if (*splitter_cell(splitter, header->simulated_position) && !reading->takes_simulated) {
        faults_add(row->faults, row->line, SIMULATED_COLUMN,
                   "the row is marked as simulated, and this store is for real data; load it into "
                   "a store made by `gpumeter init --simulated`");
    } else {
        row->sound = true;
        check_unread(splitter, header, row, reading);
        read_labels(splitter, header, strays, row, reading);
        reading->take_row(row, reading->context);
    }
    if (row->faults->count > earlier_faults)
        explain_totals(splitter, row);
}

bool table_read(const TableReading *reading, GError **error)
{
    g_autoptr(GBytes) text = input_text(reading->file, error);
    if (!text)
        return false;
    Slice rest = {g_bytes_get_data(text, NULL), g_bytes_get_size(text)};
    size_t total = rest.size;
    int64_t line_number = 0;
    g_auto(Header) header = {.layout.separator = ""};
    if (!header_find(&rest, &line_number, &header, reading, error))
        return false;

    if (header.layout.is_unquoted && header.first_free != ABSENT)
        reading->traits->can_be_forged = true;
    g_auto(Faults) faults = FAULTS_OF(reading->file->name);
    g_autoptr(GString) labels = g_string_new(NULL);
    TableRow row = {.line = line_number + 1,
                    .labels = labels,
                    .decimal_mark = *header.layout.separator == ';' ? ',' : '.',
                    .columns = reading->columns,
                    .file = reading->file,
                    .faults = &faults,
                    .traits = reading->traits};
    for (int column = 0; reading->columns[column].name; column++) {
        row.in_file[column] = header.positions[column] != ABSENT;
        row.units[column] = header.units[column];
        row.headings[column] =
            row.in_file[column] ? header.headings->pdata[header.positions[column]] : "";
    }
    g_auto(Splitter) splitter;
    splitter_start(&splitter, header.layout);
    const char *fault = NULL;
    while (rest.size > 0 && !fault) {
        fault = splitter_feed(&splitter, slice_take_line(&rest));
        if (++line_number % 8192 == 0)
            progress_report(reading->progress, "reading", total - rest.size, total);
        if (!fault && splitter.row_ended) {
            deliver_row(&splitter, &header, &row, reading);
            row.line = line_number + 1;
        }
    }
    if (fault || row.line <= line_number)
        faults_add(&faults, row.line, NULL, "%s",
                   fault                       ? fault
                   : header.layout.is_unquoted ? "the row is cut short"
                                               : "a quotation is never closed");
    return faults_none(&faults, ERROR_INPUT, error);
}
