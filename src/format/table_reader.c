#include "format/table_reader.h"

#include <csv.h>
#include <inttypes.h>

enum {
    HEADER_LINE_MAX = 100,
    ABSENT = -1
};

/* Generated files carry this column, so that no real store takes them by accident. */
#define SIMULATED_COLUMN "simulated"

typedef struct {
    const char *data;
    size_t size;
} Slice;

/* Cuts lines into cells. A row can run over several lines inside quotes. */
typedef struct {
    struct csv_parser parser;
    GString *text;   /* the row's cells, each ending in NUL */
    GArray *offsets; /* of guint: where each cell starts */
    size_t row_bytes;
    bool row_ended;
} Splitter;

typedef struct {
    char separator;
    int positions[TABLE_COLUMNS_MAX]; /* of each column among the cells, or ABSENT */
    int simulated_position;
    guint width;
    guint width_required;
    int found, missing; /* columns; only required ones can be missing */
    const char *repeated;
} Header;

static Slice take_line(Slice *rest)
{
    size_t size = 0;
    while (size < rest->size && rest->data[size] != '\n' && rest->data[size] != '\r')
        size++;
    Slice line = {rest->data, size};
    size += size + 1 < rest->size && rest->data[size] == '\r' && rest->data[size + 1] == '\n';
    size += size < rest->size;
    *rest = (Slice){rest->data + size, rest->size - size};
    return line;
}

static int is_space(unsigned char character)
{
    return character == ' ';
}

static bool is_blank(const char *character)
{
    gunichar code = g_utf8_get_char(character);
    return g_unichar_isspace(code) || code == 0xfeff || code == 0x200b;
}

static void on_cell(void *data, size_t size, void *context)
{
    Splitter *splitter = context;
    const char *start = size ? data : "", *end = start + size;
    while (start < end && is_blank(start))
        start = g_utf8_next_char(start);
    while (start < end && is_blank(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    guint offset = (guint)splitter->text->len;
    g_array_append_val(splitter->offsets, offset);
    g_string_append_len(splitter->text, start, end - start);
    g_string_append_c(splitter->text, '\0');
}

static void on_row_end(int terminator G_GNUC_UNUSED, void *context)
{
    ((Splitter *)context)->row_ended = true;
}

static void splitter_start(Splitter *splitter, char separator)
{
    *splitter =
        (Splitter){.text = g_string_new(NULL), .offsets = g_array_new(false, false, sizeof(guint))};
    csv_init(&splitter->parser, CSV_STRICT | CSV_REPALL_NL);
    csv_set_delim(&splitter->parser, (unsigned char)separator);
    csv_set_space_func(&splitter->parser, is_space);
}

static void splitter_clear(Splitter *splitter)
{
    csv_free(&splitter->parser);
    g_string_free(splitter->text, true);
    g_array_unref(splitter->offsets);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Splitter, splitter_clear)

/* Returns NULL, or what is wrong with the line. */
static const char *splitter_feed(Splitter *splitter, Slice line)
{
    if (splitter->row_ended) {
        g_string_truncate(splitter->text, 0);
        g_array_set_size(splitter->offsets, 0);
        splitter->row_bytes = 0;
        splitter->row_ended = false;
    }
    splitter->row_bytes += line.size + 1;
    if (splitter->row_bytes > TABLE_ROW_BYTES_MAX)
        return "the row is longer than the limit of 1 MiB";
    if (csv_parse(&splitter->parser, line.data, line.size, on_cell, on_row_end, splitter) !=
        line.size)
        return "a quotation mark is out of place; inside a cell, double it and quote the cell";
    csv_parse(&splitter->parser, "\n", 1, on_cell, on_row_end, splitter);
    return NULL;
}

static const char *cell_at(const Splitter *splitter, int position)
{
    if (position == ABSENT || (guint)position >= splitter->offsets->len)
        return "";
    return splitter->text->str + g_array_index(splitter->offsets, guint, position);
}

/* "GPU Model", "gpuModel" and "gpu-model" all name gpu_model. */
static bool names_column(const char *cell, const char *name)
{
    for (;; cell++, name++) {
        cell += strspn(cell, " _-#");
        name += strspn(name, "_");
        if (g_ascii_tolower(*cell) != *name || !*name)
            return !*cell && !*name;
    }
}

static Header match_header(const Splitter *splitter, const TableColumn *columns, char separator)
{
    Header header = {
        .separator = separator, .simulated_position = ABSENT, .width = splitter->offsets->len};
    for (int column = 0; columns[column].name; column++) {
        g_assert(column < TABLE_COLUMNS_MAX);
        int *found = &header.positions[column];
        *found = ABSENT;
        for (int position = 0; position < (int)header.width; position++) {
            if (names_column(cell_at(splitter, position), SIMULATED_COLUMN))
                header.simulated_position = position;
            if (!names_column(cell_at(splitter, position), columns[column].name))
                continue;
            if (*found != ABSENT)
                header.repeated = columns[column].name;
            *found = position;
        }
        header.found += *found != ABSENT;
        header.missing += *found == ABSENT && columns[column].required;
        if (columns[column].required)
            header.width_required = MAX(header.width_required, (guint)(*found + 1));
    }
    return header;
}

static Header try_header(Slice line, const TableColumn *columns, char separator)
{
    g_auto(Splitter) splitter;
    splitter_start(&splitter, separator);
    if (splitter_feed(&splitter, line))
        g_array_set_size(splitter.offsets, 0);
    return match_header(&splitter, columns, separator);
}

static void list_ignored(Slice line, const Header *header, const TableReading *reading)
{
    g_auto(Splitter) splitter;
    splitter_start(&splitter, header->separator);
    splitter_feed(&splitter, line);
    GString *list = reading->ignored_columns;
    for (int position = 0; position < (int)header->width && list->len < 200; position++) {
        bool known = position == header->simulated_position || !*cell_at(&splitter, position);
        for (int column = 0; reading->columns[column].name; column++)
            known |= header->positions[column] == position;
        if (!known)
            g_string_append_printf(list, "%s%s", list->len ? ", " : "",
                                   text_excerpt(cell_at(&splitter, position)).text);
    }
}

static bool refuse_header(const Header *best, int64_t line, const TableReading *reading,
                          GError **error)
{
    g_autoptr(GString) missing = g_string_new(NULL);
    for (int column = 0; reading->columns[column].name; column++)
        if (reading->columns[column].required &&
            (!best->found || best->positions[column] == ABSENT))
            g_string_append_printf(missing, "%s%s", missing->len ? ", " : "",
                                   reading->columns[column].name);
    if (!best->found)
        return fail(error, ERROR_INPUT,
                    "%s: no header in the first %d lines; it needs the column names %s, separated "
                    "by commas, semicolons or tabs",
                    reading->file->name, HEADER_LINE_MAX, missing->str);
    return fail(error, ERROR_INPUT, "%s: line %" PRId64 ": the header lacks the column%s %s",
                reading->file->name, line, plural(best->missing), missing->str);
}

#define SEPARATORS ",;\t|"

/* A title of one word can spell the only column that a table must have. */
static bool header_follows(Slice rest, const TableColumn *columns)
{
    Slice line = {0};
    while (rest.size > 0 && line.size == 0)
        line = take_line(&rest);
    for (const char *separator = SEPARATORS; *separator; separator++)
        if (try_header(line, columns, *separator).missing == 0)
            return true;
    return false;
}

/* The header is the first line that has every required column under some separator.
 * What stands above it is a title. */
static bool find_header(Slice *rest, int64_t *line_number, Header *header,
                        const TableReading *reading, GError **error)
{
    Header nearest = {0};
    int64_t nearest_line = 0;
    while (rest->size > 0 && *line_number < HEADER_LINE_MAX) {
        Slice line = take_line(rest);
        ++*line_number;
        for (const char *separator = SEPARATORS; *separator; separator++) {
            *header = try_header(line, reading->columns, *separator);
            if (header->missing == 0 && header->repeated)
                return fail(error, ERROR_INPUT, "%s: line %" PRId64 ": the header has %s twice",
                            reading->file->name, *line_number, header->repeated);
            if (header->missing == 0 && header->found == 1 &&
                header_follows(*rest, reading->columns))
                break;
            if (header->missing == 0) {
                list_ignored(line, header, reading);
                return true;
            }
            if (header->found > nearest.found) {
                nearest = *header;
                nearest_line = *line_number;
            }
        }
    }
    return refuse_header(&nearest, nearest_line, reading, error);
}

static void deliver_row(const Splitter *splitter, const Header *header, TableRow *row,
                        const TableReading *reading)
{
    guint width = splitter->offsets->len, filled_width = width;
    while (filled_width > 0 && !*cell_at(splitter, (int)filled_width - 1))
        filled_width--;
    bool repeats_header = true; /* as where files were joined */
    for (int column = 0; row->columns[column].name; column++) {
        row->in_file[column] = header->positions[column] != ABSENT;
        row->cells[column] = cell_at(splitter, header->positions[column]);
        repeats_header =
            repeats_header &&
            (!row->in_file[column] || names_column(row->cells[column], row->columns[column].name));
    }
    if (filled_width == 0 || repeats_header)
        return;

    /* Where the last column may be empty, a stray separator looks just like padding. */
    bool may_be_padded = header->width_required == header->width;
    if ((may_be_padded ? filled_width : width) > header->width || width < header->width_required) {
        faults_add(row->faults, row->line, NULL, "it has %u cell%s where the header has %u%s",
                   width, plural(width), header->width,
                   width > header->width ? "; quote any cell that contains the separator" : "");
    } else if (*cell_at(splitter, header->simulated_position) && !reading->takes_simulated) {
        faults_add(row->faults, row->line, SIMULATED_COLUMN,
                   "the row is marked as simulated, and this store is for real data");
    } else {
        row->sound = true;
        reading->take_row(row, reading->context);
    }
}

bool table_read(const TableReading *reading, GError **error)
{
    g_autoptr(GBytes) text = input_text(reading->file, error);
    if (!text)
        return false;
    Slice rest = {g_bytes_get_data(text, NULL), g_bytes_get_size(text)};
    size_t total = rest.size;
    int64_t line_number = 0;
    Header header = {0};
    if (!find_header(&rest, &line_number, &header, reading, error))
        return false;

    g_auto(Faults) faults = FAULTS_OF(reading->file->name);
    TableRow row = {.line = line_number + 1,
                    .decimal_mark = header.separator == ';' ? ',' : '.',
                    .columns = reading->columns,
                    .file = reading->file,
                    .faults = &faults};
    g_auto(Splitter) splitter;
    splitter_start(&splitter, header.separator);
    const char *fault = NULL;
    while (rest.size > 0 && !fault) {
        fault = splitter_feed(&splitter, take_line(&rest));
        if (++line_number % 8192 == 0)
            progress_report(reading->progress, "reading", total - rest.size, total);
        if (!fault && splitter.row_ended) {
            deliver_row(&splitter, &header, &row, reading);
            row.line = line_number + 1;
        }
    }
    if (fault || row.line <= line_number)
        faults_add(&faults, row.line, NULL, "%s", fault ? fault : "a quotation is never closed");
    return faults_none(&faults, ERROR_INPUT, error);
}
